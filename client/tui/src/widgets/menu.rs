//! A list to choose from.

use crossterm::event::{KeyCode, MouseButton, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::text::Line;
use sweepers_core::records::lists::Entry;
use sweepers_core::text::columns::Column;

use super::buttons::Buttons;
use super::frames::{centred, panel};
use super::table::Grid;
use super::text::{lines, wrap};
use crate::keys::Control;
use crate::theme::Theme;
use crate::ui::{Dialog, Input, Look, Reaction, Screen};

const NARROWEST: u16 = 44;
/// After the pointer.
const LABEL_START: u16 = 2;
/// The frame and the padding, on each side.
const EDGE: Margin = Margin::new(2, 1);

pub struct Menu<T> {
    title: String,
    /// Above the items.
    pub heading: Vec<Line<'static>>,
    /// Below them, until the next key.
    pub error: Option<String>,
    /// Those of an item's label. Its detail comes after them.
    columns: &'static [Column],
    items: Vec<(Vec<String>, T)>,
    /// A key that chooses an item too, for another purpose, and its label.
    other_key: Option<(char, &'static str)>,
    was_other_key: bool,
    selected: usize,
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
            other_key: None,
            was_other_key: false,
            selected: 0,
            first_shown: 0,
            area: Rect::ZERO,
            items_area: Rect::ZERO,
        }
    }

    /// A table of `entries`, each of which answers with `answer` of it.
    pub fn of<E: Entry>(title: impl Into<String>, entries: &[E], answer: impl Fn(&E) -> T) -> Self {
        let items = entries
            .iter()
            .map(|entry| (entry.cells(), answer(entry)))
            .collect();
        Self {
            columns: E::COLUMNS,
            items,
            ..Self::new(title)
        }
    }

    pub fn add(&mut self, label: impl Into<String>, detail: impl Into<String>, answer: T) {
        self.items.push((vec![label.into(), detail.into()], answer));
    }

    pub fn with_other_key(self, key: char, label: &'static str) -> Self {
        Self {
            other_key: Some((key, label)),
            ..self
        }
    }

    /// Whether the last answer was chosen with that key.
    pub fn was_other_key(&self) -> bool {
        self.was_other_key
    }

    /// Puts an item before the others. Its label may run over the columns of a table.
    pub fn prepend(&mut self, label: impl Into<String>, answer: T) {
        self.items.insert(0, (vec![label.into()], answer));
    }

    /// The same, after them.
    pub fn append(&mut self, label: impl Into<String>, answer: T) {
        self.items.push((vec![label.into()], answer));
    }

    /// Keeps the selection of an earlier version of this menu.
    pub fn after(self, earlier: Self) -> Self {
        Self {
            selected: earlier.selected.min(self.items.len().saturating_sub(1)),
            error: earlier.error,
            ..self
        }
    }

    /// The pointer's, the label's and the detail's.
    fn all_columns(&self) -> Vec<Column> {
        let mut columns = [&[Column::left(1)], self.columns].concat();
        columns
            .last_mut()
            .into_iter()
            .for_each(|last| *last = last.gap(3));
        columns.push(Column::left(0));
        columns
    }

    fn grid(&self, theme: &Theme) -> Grid<'_> {
        let rows = self.items.iter().enumerate().map(|(at, (cells, _))| {
            let (pointer, style) = if at == self.selected {
                (theme.glyphs.pointer, theme.accent().bold())
            } else {
                (' ', theme.base())
            };
            let cells = if cells.len() == 1 { &[] } else { &cells[..] };
            let style_of = |column| {
                if column < self.columns.len() {
                    style
                } else {
                    theme.dim()
                }
            };
            let cells = cells
                .iter()
                .enumerate()
                .map(|(column, cell)| Line::styled(cell, style_of(column)));
            [Line::styled(pointer.to_string(), style)]
                .into_iter()
                .chain(cells)
                .collect()
        });
        Grid::new(self.all_columns(), rows)
    }

    /// The items that are no rows of the table, with their places.
    fn spanning(&self) -> impl Iterator<Item = (usize, &str)> {
        let items = self.items.iter().map(|(cells, _)| cells).enumerate();
        items
            .filter(|(_, cells)| cells.len() == 1)
            .map(|(at, cells)| (at, cells[0].as_str()))
    }

    pub fn selected(&self) -> Option<&T> {
        self.items.get(self.selected).map(|(_, answer)| answer)
    }

    /// Where it is, once it has been arranged.
    pub fn area(&self) -> Rect {
        self.area
    }

    fn buttons(&self) -> Buttons<KeyCode> {
        let buttons = Buttons::of_dialog((!self.items.is_empty()).then_some("chooses"));
        self.other_key
            .iter()
            .fold(buttons, |buttons, &(key, label)| {
                buttons.and(key, label, KeyCode::Char(key))
            })
    }

    fn error_rows(&self, width: u16) -> Vec<String> {
        self.error
            .iter()
            .flat_map(|error| wrap(error, width.saturating_sub(2 * EDGE.horizontal)))
            .collect()
    }
}

impl<T> Screen for Menu<T> {
    fn arrange(&mut self, window: Rect, look: &Look) {
        let spanning = self
            .spanning()
            .map(|(_, label)| Line::raw(label).width() + LABEL_START as usize);
        let wanted = self
            .heading
            .iter()
            .map(Line::width)
            .chain(spanning)
            .fold(self.grid(&look.theme).width(), usize::max);
        let width = (wanted.min(500) as u16 + 2 * EDGE.horizontal)
            .max(NARROWEST)
            .min(window.width);
        // The frame, a blank line, any error, and the line of keys.
        let fixed = 4 + self.error_rows(width).len();
        let room = usize::from(window.height).saturating_sub(fixed);
        // The heading gives way before the items do.
        let heading = if self.heading.len() + self.items.len().min(3) <= room {
            self.heading.len()
        } else {
            0
        };
        let count = self.items.len().min(room - heading);
        self.area = centred(window, width, (fixed + heading + count) as u16);
        let inside = self.area.inner(EDGE);
        self.items_area = Rect {
            y: inside.y + heading as u16,
            height: count as u16,
            ..inside
        };
        self.first_shown = self
            .first_shown
            .min(self.selected)
            .max((self.selected + 1).saturating_sub(count.max(1)));
    }

    fn draw(&self, look: &Look, buffer: &mut Buffer) {
        let (theme, items) = (&look.theme, self.items_area);
        let inside = panel(theme, &self.title, self.area, buffer);
        lines(
            self.heading.iter().cloned(),
            Rect {
                height: items.y.saturating_sub(inside.y),
                ..inside
            },
            buffer,
        );
        self.grid(theme).draw(self.first_shown, items, buffer);
        for (at, label) in self.spanning() {
            let row = at
                .checked_sub(self.first_shown)
                .and_then(|row| items.rows().nth(row))
                .unwrap_or_default();
            let style = if at == self.selected {
                theme.accent().bold()
            } else {
                theme.base()
            };
            lines(
                [Line::styled(label, style)],
                Rect {
                    x: row.x + LABEL_START,
                    ..row
                }
                .intersection(row),
                buffer,
            );
        }
        let error = self
            .error_rows(self.area.width)
            .into_iter()
            .map(|row| Line::styled(row, theme.bad().bold()));
        let footing = [Line::default()]
            .into_iter()
            .chain(error)
            .chain([self.buttons().line(theme, inside.width)]);
        lines(
            footing,
            Rect {
                y: items.bottom(),
                ..inside
            }
            .intersection(inside),
            buffer,
        );
    }
}

impl<T: Clone> Dialog for Menu<T> {
    type Answer = T;

    fn input(&mut self, input: Input, look: &Look) -> Reaction<T> {
        let (mut chosen, mut by) = (false, 0_isize);
        self.was_other_key = false;
        let last_row = self.area.inner(EDGE).rows().next_back().unwrap_or_default();
        match self.buttons().translate(last_row, input) {
            Input::Key(key) => {
                self.error = None;
                match (key.code, look.keys.control(key)) {
                    (KeyCode::Enter | KeyCode::Char(' '), _) => chosen = true,
                    (KeyCode::Char(key), _)
                        if self
                            .other_key
                            .is_some_and(|(other, _)| other.eq_ignore_ascii_case(&key)) =>
                    {
                        (chosen, self.was_other_key) = (true, true);
                    }
                    (KeyCode::Esc, _) | (_, Some(Control::Quit | Control::Leave)) => {
                        return Reaction::Back;
                    }
                    (KeyCode::PageUp, _) => by = -10,
                    (KeyCode::PageDown, _) => by = 10,
                    (KeyCode::Up | KeyCode::BackTab, _)
                    | (_, Some(Control::Up | Control::JumpUp)) => by = -1,
                    (KeyCode::Down | KeyCode::Tab, _)
                    | (_, Some(Control::Down | Control::JumpDown)) => by = 1,
                    _ => {}
                }
            }
            Input::Mouse(mouse) => match mouse.kind {
                MouseEventKind::ScrollUp => by = -1,
                MouseEventKind::ScrollDown => by = 1,
                MouseEventKind::Down(MouseButton::Left) | MouseEventKind::Moved
                    if self
                        .items_area
                        .contains(Position::new(mouse.column, mouse.row)) =>
                {
                    self.selected = self.first_shown + usize::from(mouse.row - self.items_area.y);
                    chosen = mouse.kind != MouseEventKind::Moved;
                }
                _ => {}
            },
            Input::Paste(_) | Input::Interrupt | Input::Redraw => {}
        }
        self.selected = self
            .selected
            .saturating_add_signed(by)
            .min(self.items.len().saturating_sub(1));
        self.items
            .get(self.selected)
            .filter(|_| chosen)
            .map_or(Reaction::Stay, |(_, answer)| Reaction::Done(answer.clone()))
    }
}
