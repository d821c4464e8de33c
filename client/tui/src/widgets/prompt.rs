//! A line to type.

use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::text::Line;
use sweepers_play::words;

use super::frames::{centred, panel};
use super::text::{lines, wrap};
use super::text_field::TextField;
use crate::ui::{Dialog, Input, Look, Reaction, Screen};

const WIDTH: u16 = 72;
const MOST_CHARACTERS: usize = 200;

/// Asks for one line, until `check` accepts it.
pub struct Prompt<T> {
    title: &'static str,
    hint: &'static str,
    field: TextField,
    /// Shown until the next key.
    pub error: Option<String>,
    check: fn(&str) -> Result<T, String>,
}

impl<T> Prompt<T> {
    pub fn new(
        title: &'static str,
        hint: &'static str,
        text: &str,
        check: fn(&str) -> Result<T, String>,
    ) -> Self {
        Self { title, hint, field: TextField::new(text, MOST_CHARACTERS), error: None, check }
    }
}

impl<T> Screen for Prompt<T> {
    fn draw(&self, Look { theme, .. }: &Look, buffer: &mut Buffer) {
        let width = WIDTH.min(buffer.area.width);
        // Inside the frame, with a column left for the caret.
        let text_width = width.saturating_sub(5);
        let styled =
            |text: &str, style| wrap(text, text_width).into_iter().map(move |row| Line::styled(row, style));
        let mut rows: Vec<_> = styled(self.hint, theme.dim()).chain([Line::default()]).collect();
        rows.extend(self.field.rows(theme, theme.strong(), text_width));
        rows.extend(styled(self.error.as_deref().unwrap_or_default(), theme.bad().bold()));
        rows.push(Line::styled("Enter goes on, Esc goes back", theme.dim()));
        let inside = panel(theme, self.title, centred(buffer.area, width, rows.len() as u16 + 2), buffer);
        lines(rows, inside, buffer);
    }
}

impl<T> Dialog for Prompt<T> {
    type Answer = T;

    fn input(&mut self, input: Input, _: &Look) -> Reaction<T> {
        if let Input::Paste(text) = &input {
            self.field.paste(text);
            self.error = None;
        }
        let Input::Key(key) = input else { return Reaction::Stay };
        self.error = None;
        match key.code {
            KeyCode::Esc => return Reaction::Back,
            KeyCode::Enter => match (self.check)(self.field.text()) {
                Ok(answer) => return Reaction::Done(answer),
                Err(why) => self.error = Some(words::sentence(&why)),
            },
            _ => self.field.type_key(key),
        }
        Reaction::Stay
    }
}
