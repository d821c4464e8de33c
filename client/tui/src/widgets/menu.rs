//! A dialog with a list or a table of items, of which the player chooses one.

use crossterm::event::{KeyCode, KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use sweepers_core::records::lists::Entry;
use sweepers_core::text::columns::Column;

use super::buttons::Buttons;
use super::frames::{PANEL_MARGIN, centred, last_row, panel};
use super::table::TextTable;
use super::text::{lines, wrap};
use crate::keys::Control;
use crate::theme::Theme;
use crate::ui::{Dialog, DialogStep, Input, LookAndFeel, Screen};

const MIN_WIDTH: u16 = 44;
/// Keeps the content's width within a `u16`. It is wider than any real window.
const MAX_CONTENT_WIDTH: usize = 500;
/// The column at which a label starts, after the pointer.
const LABEL_START: u16 = 2;
/// The gap between an item's label and its detail.
const DETAIL_GAP: usize = 3;
/// The rows that the frame, a blank line and the buttons take.
const FIXED_ROWS: usize = 4;
/// The heading is hidden if it would leave room for fewer items than this.
const MIN_VISIBLE_ITEMS: usize = 3;
/// How many items Page Up and Page Down move by.
const PAGE_ITEMS: isize = 10;

struct MenuItem<T> {
    /// The label's cells, and then any detail. A lone cell spans all the columns.
    cells: Vec<String>,
    answer: T,
}

impl<T> MenuItem<T> {
    fn spans_columns(&self) -> bool {
        self.cells.len() == 1
    }
}

/// A menu that answers with the `T` of the chosen item.
pub struct Menu<T> {
    title: String,
    /// Text above the items.
    pub heading: Vec<Line<'static>>,
    /// A message below the items, which the next key clears.
    pub error: Option<String>,
    /// The columns of an item's label. One more column, for the detail, follows them.
    columns: &'static [Column],
    items: Vec<MenuItem<T>>,
    /// A second key that chooses an item, for another purpose than Enter, and its button's label.
    alternate_key: Option<(char, &'static str)>,
    used_alternate_key: bool,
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
            columns: const { &[Column::left(0)] },
            items: Vec::new(),
            alternate_key: None,
            used_alternate_key: false,
            selected: 0,
            first_shown: 0,
            area: Rect::ZERO,
            items_area: Rect::ZERO,
        }
    }

    /// Makes a table with a row for each entry. `answer` gives the value that choosing it returns.
    pub fn of<E: Entry>(title: impl Into<String>, entries: &[E], answer: impl Fn(&E) -> T) -> Self {
        let items = entries
            .iter()
            .map(|entry| MenuItem {
                cells: entry.cells(),
                answer: answer(entry),
            })
            .collect();
        Self {
            columns: E::COLUMNS,
            items,
            ..Self::new(title)
        }
    }

    /// Adds an item, with a dimmed `detail` beside its label.
    pub fn add(&mut self, label: impl Into<String>, detail: impl Into<String>, answer: T) {
        let cells = vec![label.into(), detail.into()];
        self.items.push(MenuItem { cells, answer });
    }

    /// Lets `key` choose an item too. [`Menu::used_alternate_key`] tells it from Enter.
    pub fn with_alternate_key(self, key: char, label: &'static str) -> Self {
        Self {
            alternate_key: Some((key, label)),
            ..self
        }
    }

    /// Whether the last answer was chosen with the alternate key.
    pub fn used_alternate_key(&self) -> bool {
        self.used_alternate_key
    }

    /// Puts an item before the others. Its label spans the columns of a table.
    pub fn prepend(&mut self, label: impl Into<String>, answer: T) {
        let cells = vec![label.into()];
        self.items.insert(0, MenuItem { cells, answer });
    }

    /// Puts an item after the others. Its label spans the columns of a table.
    pub fn append(&mut self, label: impl Into<String>, answer: T) {
        let cells = vec![label.into()];
        self.items.push(MenuItem { cells, answer });
    }

    /// Takes over the selection and the error from an earlier version of this menu.
    pub fn with_state_of(self, earlier: Self) -> Self {
        Self {
            selected: earlier.selected.min(self.items.len().saturating_sub(1)),
            error: earlier.error,
            ..self
        }
    }

    /// The columns of the pointer, the label and the detail.
    fn all_columns(&self) -> Vec<Column> {
        let mut columns = [&[Column::left(1)], self.columns].concat();
        if let Some(last) = columns.last_mut() {
            *last = last.gap(DETAIL_GAP);
        }
        columns.push(Column::left(0));
        columns
    }

    fn item_style(&self, index: usize, theme: &Theme) -> Style {
        if index == self.selected {
            theme.accent().bold()
        } else {
            theme.base()
        }
    }

    /// The items as a table. An item that spans the columns gets only its pointer here, so that its
    /// label does not widen the first column.
    fn table(&self, theme: &Theme) -> TextTable<'_> {
        let mut rows = Vec::new();
        for (index, item) in self.items.iter().enumerate() {
            let style = self.item_style(index, theme);
            let pointer = if index == self.selected {
                theme.glyphs.pointer
            } else {
                ' '
            };
            let mut row = vec![Line::styled(pointer.to_string(), style)];
            if !item.spans_columns() {
                for (column, cell) in item.cells.iter().enumerate() {
                    let is_detail = column >= self.columns.len();
                    row.push(Line::styled(
                        cell,
                        if is_detail { theme.dim() } else { style },
                    ));
                }
            }
            rows.push(row);
        }
        TextTable::new(self.all_columns(), rows)
    }

    /// The index and the label of each item that spans the columns.
    fn spanning_labels(&self) -> impl Iterator<Item = (usize, &str)> {
        self.items
            .iter()
            .enumerate()
            .filter(|(_, item)| item.spans_columns())
            .map(|(index, item)| (index, item.cells[0].as_str()))
    }

    pub fn selected(&self) -> Option<&T> {
        self.items.get(self.selected).map(|item| &item.answer)
    }

    /// Where the menu is on the screen, once it has been arranged.
    pub fn area(&self) -> Rect {
        self.area
    }

    fn buttons(&self) -> Buttons<KeyCode> {
        let enter_label = (!self.items.is_empty()).then_some("chooses");
        let buttons = Buttons::of_dialog(enter_label);
        match self.alternate_key {
            Some((key, label)) => buttons.and(key, label, KeyCode::Char(key)),
            None => buttons,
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
        for (_, label) in self.spanning_labels() {
            width = width.max(usize::from(LABEL_START) + Line::raw(label).width());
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
        for (index, label) in self.spanning_labels() {
            if let Some(offset) = index.checked_sub(self.first_shown)
                && let Some(row) = items_area.rows().nth(offset)
            {
                let label_area = Rect {
                    x: row.x + LABEL_START,
                    ..row
                };
                let label = Line::styled(label, self.item_style(index, theme));
                lines([label], label_area.intersection(row), buffer);
            }
        }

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

    fn is_alternate_key(&self, typed: char) -> bool {
        self.alternate_key
            .is_some_and(|(key, _)| key.eq_ignore_ascii_case(&typed))
    }

    fn on_key(&mut self, key: KeyEvent, look: &LookAndFeel) -> DialogStep<T> {
        self.error = None;
        match (key.code, look.keys.control(key)) {
            (KeyCode::Enter | KeyCode::Char(' '), _) => return self.choose_selected(),
            (KeyCode::Char(typed), _) if self.is_alternate_key(typed) => {
                self.used_alternate_key = true;
                return self.choose_selected();
            }
            (KeyCode::Esc, _) | (_, Some(Control::Quit | Control::Leave)) => {
                return DialogStep::Back;
            }
            (KeyCode::PageUp, _) => self.move_selection(-PAGE_ITEMS),
            (KeyCode::PageDown, _) => self.move_selection(PAGE_ITEMS),
            (KeyCode::Up | KeyCode::BackTab, _) | (_, Some(Control::Up | Control::JumpUp)) => {
                self.move_selection(-1)
            }
            (KeyCode::Down | KeyCode::Tab, _) | (_, Some(Control::Down | Control::JumpDown)) => {
                self.move_selection(1)
            }
            _ => {}
        }
        DialogStep::Stay
    }

    /// The wheel and the pointer move the selection, and a click chooses an item.
    fn on_mouse(&mut self, mouse: MouseEvent) -> DialogStep<T> {
        let is_over_item = self
            .items_area
            .contains(Position::new(mouse.column, mouse.row));
        match mouse.kind {
            MouseEventKind::ScrollUp => self.move_selection(-1),
            MouseEventKind::ScrollDown => self.move_selection(1),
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
        self.selected = index.min(self.items.len().saturating_sub(1));
    }
}

impl<T: Clone> Dialog for Menu<T> {
    type Answer = T;

    fn input(&mut self, input: Input, look: &LookAndFeel) -> DialogStep<T> {
        self.used_alternate_key = false;
        let buttons_row = last_row(self.area.inner(PANEL_MARGIN));
        match self.buttons().translate(buttons_row, input) {
            Input::Key(key) => self.on_key(key, look),
            Input::Mouse(mouse) => self.on_mouse(mouse),
            Input::Paste(_) | Input::Interrupt | Input::Redraw => DialogStep::Stay,
        }
    }
}
