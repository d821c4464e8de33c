//! A dialog with a short list of items, of which the player chooses one.

use crossterm::event::{KeyCode, KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;
use sweepers_core::text::columns::Column;

use super::buttons::Buttons;
use super::frames::{PANEL_MARGIN, centred, last_row, panel};
use super::scrolling::rows_moved;
use super::table::TextTable;
use super::text::{lines, wrap};
use crate::keys::Control;
use crate::theme::Theme;
use crate::ui::{Dialog, DialogStep, Input, LookAndFeel, Screen};

const MIN_WIDTH: u16 = 44;
/// Keeps the content's width within a `u16`. It is wider than any real window.
const MAX_CONTENT_WIDTH: usize = 500;
/// The pointer, the label and the detail.
const COLUMNS: [Column; 3] = [Column::left(1), Column::left(0).gap(3), Column::left(0)];
/// The rows that the frame, a blank line and the buttons take.
const FIXED_ROWS: usize = 4;
/// The heading is hidden if it would leave room for fewer items than this.
const MIN_VISIBLE_ITEMS: usize = 3;

struct MenuItem<T> {
    label: String,
    detail: String,
    answer: T,
}

/// A menu that answers with the `T` of the chosen item.
pub struct Menu<T> {
    title: String,
    /// Text above the items.
    pub heading: Vec<Line<'static>>,
    /// A message below the items, which the next key clears.
    pub error: Option<String>,
    /// Whether leaving this menu ends the program. Esc then does nothing, because a slow link can
    /// turn the start of an arrow key into an Esc.
    pub is_top_level: bool,
    items: Vec<MenuItem<T>>,
    selected: usize,
    /// The index of the top item in view.
    first_shown: usize,
    area: Rect,
    items_area: Rect,
}

impl<T> Menu<T> {
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            heading: Vec::new(),
            error: None,
            is_top_level: false,
            items: Vec::new(),
            selected: 0,
            first_shown: 0,
            area: Rect::ZERO,
            items_area: Rect::ZERO,
        }
    }

    /// Adds an item, with a dimmed `detail` beside its label.
    pub fn add(&mut self, label: impl Into<String>, detail: impl Into<String>, answer: T) {
        self.items.push(MenuItem {
            label: label.into(),
            detail: detail.into(),
            answer,
        });
    }

    pub fn select(&mut self, index: usize) {
        self.selected = index.min(self.items.len().saturating_sub(1));
    }

    /// Takes over the selection and the error from an earlier version of this menu.
    pub fn with_state_of(self, earlier: Self) -> Self {
        Self {
            selected: earlier.selected.min(self.items.len().saturating_sub(1)),
            error: earlier.error,
            ..self
        }
    }

    fn table(&self, theme: &Theme) -> TextTable<'_> {
        let mut rows = Vec::new();
        for (index, item) in self.items.iter().enumerate() {
            let (pointer, style) = if index == self.selected {
                (theme.glyphs.pointer, theme.accent().bold())
            } else {
                (' ', theme.base())
            };
            rows.push(vec![
                Line::styled(pointer.to_string(), style),
                Line::styled(&item.label, style),
                Line::styled(&item.detail, theme.dim()),
            ]);
        }
        TextTable::new(COLUMNS, rows)
    }

    pub fn selected(&self) -> Option<&T> {
        self.items.get(self.selected).map(|item| &item.answer)
    }

    /// Where the menu is on the screen, once it has been arranged.
    pub fn area(&self) -> Rect {
        self.area
    }

    fn buttons(&self) -> Buttons<KeyCode> {
        let enter_label = (!self.items.is_empty()).then_some("choose");
        if self.is_top_level {
            Buttons::new([
                ("Enter", "choose", KeyCode::Enter),
                ("arrows", "move", KeyCode::Down),
                ("q", "quit", KeyCode::Char('q')),
            ])
        } else {
            Buttons::of_dialog(enter_label)
        }
    }

    fn error_rows(&self, menu_width: u16) -> Vec<String> {
        match &self.error {
            Some(error) => wrap(
                error,
                menu_width.saturating_sub(2 * PANEL_MARGIN.horizontal),
            ),
            None => Vec::new(),
        }
    }

    /// The width that the heading and the items need, with the frame.
    fn wanted_width(&self, theme: &Theme) -> u16 {
        let mut width = self.table(theme).width();
        for line in &self.heading {
            width = width.max(line.width());
        }
        width.min(MAX_CONTENT_WIDTH) as u16 + 2 * PANEL_MARGIN.horizontal
    }

    /// Moves the selection by `offset` items, stopping at either end.
    fn move_selection(&mut self, offset: isize) {
        let last = self.items.len().saturating_sub(1);
        self.selected = self.selected.saturating_add_signed(offset).min(last);
    }
}

impl<T> Screen for Menu<T> {
    fn arrange(&mut self, window: Rect, look: &LookAndFeel) {
        let width = self
            .wanted_width(&look.theme)
            .max(MIN_WIDTH)
            .min(window.width);
        let fixed_rows = FIXED_ROWS + self.error_rows(width).len();
        let free_rows = usize::from(window.height).saturating_sub(fixed_rows);
        let heading_fits =
            self.heading.len() + self.items.len().min(MIN_VISIBLE_ITEMS) <= free_rows;
        let heading_rows = if heading_fits { self.heading.len() } else { 0 };
        let item_rows = self.items.len().min(free_rows - heading_rows);
        self.area = centred(
            window,
            width,
            (fixed_rows + heading_rows + item_rows) as u16,
        );
        let inside = self.area.inner(PANEL_MARGIN);
        self.items_area = Rect {
            y: inside.y + heading_rows as u16,
            height: item_rows as u16,
            ..inside
        };

        // Scroll just far enough to keep the selected item in view.
        let min_first = (self.selected + 1).saturating_sub(item_rows.max(1));
        self.first_shown = self.first_shown.clamp(min_first, self.selected);
    }

    fn draw(&self, look: &LookAndFeel, buffer: &mut Buffer) {
        let theme = &look.theme;
        let items_area = self.items_area;
        let inside = panel(theme, &self.title, self.area, buffer);
        let heading_area = Rect {
            height: items_area.y.saturating_sub(inside.y),
            ..inside
        };
        lines(self.heading.iter().cloned(), heading_area, buffer);

        self.table(theme).draw(self.first_shown, items_area, buffer);

        let mut footer = vec![Line::default()];
        for row in self.error_rows(self.area.width) {
            footer.push(Line::styled(row, theme.bad().bold()));
        }
        footer.push(self.buttons().line(theme, inside.width));
        let footer_area = Rect {
            y: items_area.bottom(),
            ..inside
        };
        lines(footer, footer_area.intersection(inside), buffer);
    }
}

impl<T: Clone> Menu<T> {
    fn choose_selected(&self) -> DialogStep<T> {
        match self.selected() {
            Some(answer) => DialogStep::Done(answer.clone()),
            None => DialogStep::Stay,
        }
    }

    fn on_key(&mut self, key: KeyEvent, look: &LookAndFeel) -> DialogStep<T> {
        self.error = None;
        match (key.code, look.keys.control(key)) {
            (KeyCode::Enter | KeyCode::Char(' '), _) => return self.choose_selected(),
            (KeyCode::Esc, _) if !self.is_top_level => return DialogStep::Back,
            (KeyCode::Char('q'), _) | (_, Some(Control::Quit | Control::Leave)) => {
                return DialogStep::Back;
            }
            (KeyCode::BackTab, _) => self.move_selection(-1),
            (KeyCode::Tab, _) => self.move_selection(1),
            _ => {}
        }
        DialogStep::Stay
    }

    /// The pointer moves the selection, and a click chooses an item.
    fn on_mouse(&mut self, mouse: MouseEvent) -> DialogStep<T> {
        let is_over_item = self
            .items_area
            .contains(Position::new(mouse.column, mouse.row));
        match mouse.kind {
            MouseEventKind::Moved if is_over_item => self.select_screen_row(mouse.row),
            MouseEventKind::Down(MouseButton::Left) if is_over_item => {
                self.select_screen_row(mouse.row);
                return self.choose_selected();
            }
            _ => {}
        }
        DialogStep::Stay
    }

    fn select_screen_row(&mut self, row: u16) {
        let index = self.first_shown + usize::from(row - self.items_area.y);
        self.select(index);
    }
}

impl<T: Clone> Dialog for Menu<T> {
    type Answer = T;

    fn input(&mut self, input: Input, look: &LookAndFeel) -> DialogStep<T> {
        if let Some(rows) = rows_moved(&input, &look.keys, self.items_area.height) {
            self.error = None;
            self.move_selection(rows);
            return DialogStep::Stay;
        }
        let buttons_row = last_row(self.area.inner(PANEL_MARGIN));
        match self.buttons().translate(buttons_row, input) {
            Input::Key(key) => self.on_key(key, look),
            Input::Mouse(mouse) => self.on_mouse(mouse),
            Input::Paste(_) | Input::Interrupt | Input::Redraw => DialogStep::Stay,
        }
    }
}
