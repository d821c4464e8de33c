//! Drawing the form, and filling it in.

use crossterm::event::{KeyCode, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Line;
use sweepers_core::text::columns::Column;
use sweepers_core::text::words;

use super::{Field, Filled, Purpose, RulesForm};
use crate::theme::Theme;
use crate::ui::{Dialog, Input, Look, Reaction, Screen};
use crate::widgets::{Buttons, Grid, centred, click, lines, panel, take_top, wrap};

/// The pointer, the label, the value and the note.
const COLUMNS: [Column; 4] = [
    Column::left(1),
    Column::left(13),
    Column::left(16),
    Column::left(0),
];
/// Those of the arrow that leads back.
const BACK_ARROW: std::ops::Range<u16> = 15..18;
const WIDTH: u16 = 70;

impl RulesForm {
    fn row(&self, field: Field, is_selected: bool, theme: &Theme) -> Vec<Line<'static>> {
        let (label, value, note) = self.describe(field);
        let (pointer, style) = if is_selected {
            (theme.glyphs.pointer, theme.accent().bold())
        } else {
            (' ', theme.base())
        };
        let value = match (is_selected, field) {
            (true, Field::Room) => Line::from_iter(
                ["  ".into()]
                    .into_iter()
                    .chain(self.room.inline(theme, style)),
            ),
            (true, _) => Line::styled(format!("< {value} >"), style),
            (false, _) => Line::styled(format!("  {value}"), style),
        };
        vec![
            Line::styled(pointer.to_string(), style),
            Line::styled(label, style),
            value,
            Line::styled(note, theme.dim()),
        ]
    }

    /// The title, and what Enter does.
    fn words(&self) -> (&'static str, &'static str) {
        match self.purpose {
            Purpose::Bots => ("Play against bots", "plays"),
            Purpose::Solo => ("Solo", "plays"),
            Purpose::Host => ("Host a game", "hosts"),
            Purpose::Create => ("New room", "makes it"),
            Purpose::Change => ("Change the rules", "applies"),
        }
    }

    fn buttons(&self) -> Buttons<KeyCode> {
        Buttons::new([
            ("Arrows", "change", KeyCode::Right),
            ("Enter", self.words().1, KeyCode::Enter),
            ("Esc", "goes back", KeyCode::Esc),
        ])
    }

    fn error_rows(&self, width: u16) -> Vec<String> {
        let error = self
            .error
            .clone()
            .or(self.check().err().map(|why| words::sentence(&why)));
        wrap(&error.unwrap_or_default(), width.saturating_sub(4))
    }

    fn inside(&self) -> Rect {
        self.area.inner(Margin::new(2, 1))
    }

    fn first_shown(&self) -> usize {
        (self.selected + 1).saturating_sub(self.inside().height.into())
    }

    /// A click chooses a row, and the next changes it, as the wheel does. Returns the key that it comes to.
    fn follow_mouse(&mut self, input: Input) -> Input {
        let inside = self.inside();
        let row_at = |y: u16| {
            Some(self.first_shown() + usize::from(y.checked_sub(inside.y)?))
                .filter(|&row| row < self.fields().len())
        };
        let key = |code: KeyCode| Input::Key(code.into());
        match (
            click(&input)
                .filter(|&at| inside.contains(at))
                .and_then(|at| Some((at.x - inside.x, row_at(at.y)?))),
            &input,
        ) {
            (Some((x, row)), _) if row == self.selected => key(if BACK_ARROW.contains(&x) {
                KeyCode::Left
            } else {
                KeyCode::Right
            }),
            (Some((_, row)), _) => {
                (self.selected, self.typing) = (row, false);
                Input::Redraw
            }
            (None, Input::Mouse(mouse)) if mouse.kind == MouseEventKind::ScrollUp => {
                key(KeyCode::Right)
            }
            (None, Input::Mouse(mouse)) if mouse.kind == MouseEventKind::ScrollDown => {
                key(KeyCode::Left)
            }
            (None, _) => self
                .buttons()
                .translate(inside.rows().next_back().unwrap_or_default(), input),
        }
    }
}

impl Screen for RulesForm {
    fn arrange(&mut self, window: Rect, _: &Look) {
        // The frame, a blank line and the buttons.
        let height = self.fields().len() + self.error_rows(WIDTH.min(window.width)).len() + 4;
        self.area = centred(window, WIDTH, height as u16);
    }

    fn draw(&self, Look { theme, .. }: &Look, buffer: &mut Buffer) {
        let rows = self
            .fields()
            .into_iter()
            .enumerate()
            .map(|(at, field)| self.row(field, at == self.selected, theme));
        let (grid, first) = (Grid::new(COLUMNS, rows), self.first_shown());
        let mut inside = panel(theme, self.words().0, self.area, buffer);
        let shown = take_top(&mut inside, grid.height().saturating_sub(first) as u16);
        grid.draw(first, shown, buffer);
        let error = self
            .error_rows(self.area.width)
            .into_iter()
            .map(|row| Line::styled(row, theme.bad().bold()));
        lines(
            [Line::default()]
                .into_iter()
                .chain(error)
                .chain([self.buttons().line(theme, inside.width)]),
            inside,
            buffer,
        );
    }
}

impl Dialog for RulesForm {
    type Answer = Filled;

    fn input(&mut self, input: Input, _: &Look) -> Reaction<Filled> {
        let input = self.follow_mouse(input);
        let fields = self.fields();
        let field = fields[self.selected.min(fields.len() - 1)];
        if let (Input::Paste(text), Field::Room) = (&input, field) {
            self.room.paste(text);
        }
        let Input::Key(key) = input else {
            return Reaction::Stay;
        };
        let typing = std::mem::take(&mut self.typing);
        self.error = None;
        match key.code {
            KeyCode::Esc => return Reaction::Back,
            KeyCode::Enter => return self.check().map_or(Reaction::Stay, Reaction::Done),
            KeyCode::Up | KeyCode::BackTab => {
                self.selected = (self.selected + fields.len() - 1) % fields.len()
            }
            KeyCode::Down | KeyCode::Tab => self.selected = (self.selected + 1) % fields.len(),
            _ if field == Field::Room => self.room.type_key(key),
            KeyCode::Left => self.turn(field, -1),
            KeyCode::Right | KeyCode::Char(' ') => self.turn(field, 1),
            code => {
                self.typing = true;
                match (
                    self.number(field),
                    code.as_char().and_then(|it| it.to_digit(10)),
                ) {
                    (Some(number), Some(digit)) => {
                        *number = if typing {
                            (*number).min(999_999) * 10 + digit
                        } else {
                            digit
                        }
                    }
                    (Some(number), None) if code == KeyCode::Backspace => *number /= 10,
                    _ => {}
                }
            }
        }
        Reaction::Stay
    }
}
