//! Draws the rules form, and handles its keys and mouse input.

use crossterm::event::{KeyCode, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use sweepers_core::text::columns::Column;
use sweepers_core::text::words;

use super::fields::{FieldText, FormField, cycle};
use super::{FormPurpose, FormValues, RulesForm};
use crate::theme::Theme;
use crate::ui::{Dialog, DialogStep, Input, LookAndFeel, Screen};
use crate::widgets::{
    Buttons, PANEL_MARGIN, TextTable, centred, click, last_row, lines, panel, take_top, wrap,
};

/// The columns of the pointer, the label, the value and the help.
const COLUMNS: [Column; 4] = [
    Column::left(1),
    Column::left(13),
    Column::left(16),
    Column::left(0),
];
/// Where the `<` before the selected value can be clicked, counted from the start of its row.
const LEFT_ARROW_COLUMNS: std::ops::Range<u16> = 15..18;
const WIDTH: u16 = 70;
/// The rows that the frame, a blank line and the buttons take.
const FIXED_ROWS: usize = 4;
/// A number is capped at this before a digit is appended, so that it cannot overflow.
const MAX_TYPED_PREFIX: u32 = 999_999;

impl RulesForm {
    fn row(&self, field: FormField, is_selected: bool, theme: &Theme) -> Vec<Line<'static>> {
        let FieldText { label, value, help } = self.describe(field);
        let (pointer, style) = if is_selected {
            (theme.glyphs.pointer, theme.accent().bold())
        } else {
            (' ', theme.base())
        };
        let value = match (is_selected, field) {
            (true, FormField::Room) => {
                let mut line = Line::from("  ");
                line.extend(self.room.inline(theme, style));
                line
            }
            (true, _) => Line::styled(format!("< {value} >"), style),
            (false, _) => Line::styled(format!("  {value}"), style),
        };
        vec![
            Line::styled(pointer.to_string(), style),
            Line::styled(label, style),
            value,
            Line::styled(help, theme.dim()),
        ]
    }

    fn title(&self) -> &'static str {
        match self.purpose {
            FormPurpose::Bots => "Play against bots",
            FormPurpose::Solo => "Solo",
            FormPurpose::Host => "Host a game",
            FormPurpose::Create => "New room",
            FormPurpose::Change => "Change the rules",
        }
    }

    fn enter_label(&self) -> &'static str {
        match self.purpose {
            FormPurpose::Bots | FormPurpose::Solo => "play",
            FormPurpose::Host => "host",
            FormPurpose::Create => "create",
            FormPurpose::Change => "apply",
        }
    }

    fn buttons(&self) -> Buttons<KeyCode> {
        Buttons::new([
            ("Arrows", "change", KeyCode::Right),
            ("Enter", self.enter_label(), KeyCode::Enter),
            ("Esc", "back", KeyCode::Esc),
        ])
    }

    /// The error to show, wrapped for a form of the given width. Without one, it is a blank row.
    fn error_rows(&self, form_width: u16) -> Vec<String> {
        let error = match (&self.error, self.validate()) {
            (Some(error), _) => error.clone(),
            (None, Err(reason)) => words::sentence(&reason),
            (None, Ok(_)) => String::new(),
        };
        wrap(
            &error,
            form_width.saturating_sub(2 * PANEL_MARGIN.horizontal),
        )
    }

    fn inside(&self) -> Rect {
        self.area.inner(PANEL_MARGIN)
    }

    /// The index of the top row in view. In a short window, the form scrolls to the selected row.
    fn first_shown(&self) -> usize {
        (self.selected + 1).saturating_sub(self.inside().height.into())
    }

    /// The index of the row that `input` clicks, and the column within it.
    fn clicked_row(&self, input: &Input) -> Option<(usize, u16)> {
        let inside = self.inside();
        let position = click(input).filter(|&position| inside.contains(position))?;
        let index = self.first_shown() + usize::from(position.y - inside.y);
        (index < self.fields().len()).then_some((index, position.x - inside.x))
    }

    /// Turns mouse input into the key that it stands for. A click selects a row. A click on the
    /// selected row, or the wheel, changes its value.
    fn translate_mouse(&mut self, input: Input) -> Input {
        let key = |code: KeyCode| Input::Key(code.into());
        if let Some((index, column)) = self.clicked_row(&input) {
            if index != self.selected {
                self.selected = index;
                self.is_typing_number = false;
                return Input::Redraw;
            }
            let is_on_left_arrow = LEFT_ARROW_COLUMNS.contains(&column);
            return key(if is_on_left_arrow {
                KeyCode::Left
            } else {
                KeyCode::Right
            });
        }
        match input {
            Input::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollUp => key(KeyCode::Right),
            Input::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollDown => key(KeyCode::Left),
            input => self.buttons().translate(last_row(self.inside()), input),
        }
    }

    /// Applies a digit or Backspace to a field that holds a number. The first digit replaces the
    /// number, and those that follow are appended.
    fn edit_number(&mut self, field: FormField, code: KeyCode, was_typing: bool) {
        self.is_typing_number = true;
        let Some(number) = self.number_mut(field) else {
            return;
        };
        match code.as_char().and_then(|character| character.to_digit(10)) {
            Some(digit) if was_typing => *number = (*number).min(MAX_TYPED_PREFIX) * 10 + digit,
            Some(digit) => *number = digit,
            None if code == KeyCode::Backspace => *number /= 10,
            None => {}
        }
    }
}

impl Screen for RulesForm {
    fn arrange(&mut self, window: Rect, _: &LookAndFeel) {
        let error_height = self.error_rows(WIDTH.min(window.width)).len();
        let height = FIXED_ROWS + self.fields().len() + error_height;
        self.area = centred(window, WIDTH, height as u16);
    }

    fn draw(&self, look: &LookAndFeel, buffer: &mut Buffer) {
        let theme = &look.theme;
        let mut inside = panel(theme, self.title(), self.area, buffer);

        let rows = self
            .fields()
            .into_iter()
            .enumerate()
            .map(|(index, field)| self.row(field, index == self.selected, theme));
        let table = TextTable::new(COLUMNS, rows);
        let first = self.first_shown();
        let table_area = take_top(&mut inside, table.height().saturating_sub(first) as u16);
        table.draw(first, table_area, buffer);

        let mut footer = vec![Line::default()];
        for row in self.error_rows(self.area.width) {
            footer.push(Line::styled(row, theme.bad().bold()));
        }
        footer.push(self.buttons().line(theme, inside.width));
        lines(footer, inside, buffer);
    }
}

impl Dialog for RulesForm {
    type Answer = FormValues;

    fn input(&mut self, input: Input, _: &LookAndFeel) -> DialogStep<FormValues> {
        let input = self.translate_mouse(input);
        let fields = self.fields();
        let field = fields[self.selected.min(fields.len() - 1)];
        if let Input::Paste(text) = &input
            && field == FormField::Room
        {
            self.room.paste(text);
        }
        let Input::Key(key) = input else {
            return DialogStep::Stay;
        };
        let was_typing = std::mem::take(&mut self.is_typing_number);
        self.error = None;
        match key.code {
            KeyCode::Esc => return DialogStep::Back,
            KeyCode::Enter => {
                if let Ok(values) = self.validate() {
                    return DialogStep::Done(values);
                }
            }
            KeyCode::Up | KeyCode::BackTab => {
                self.selected = cycle(self.selected, -1, fields.len())
            }
            KeyCode::Down | KeyCode::Tab => self.selected = cycle(self.selected, 1, fields.len()),
            _ if field == FormField::Room => self.room.type_key(key),
            KeyCode::Left => self.adjust(field, -1),
            KeyCode::Right | KeyCode::Char(' ') => self.adjust(field, 1),
            code => self.edit_number(field, code, was_typing),
        }
        DialogStep::Stay
    }
}
