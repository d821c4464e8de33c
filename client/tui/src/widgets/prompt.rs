//! A dialog that asks for one line of text, and validates it.

use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use sweepers_core::text::words;

use super::buttons::Buttons;
use super::frames::{PANEL_MARGIN, centred, last_row, panel};
use super::text::{lines, wrap_styled};
use super::text_field::TextField;
use crate::theme::Theme;
use crate::ui::{Dialog, DialogStep, Input, LookAndFeel, Screen};

const WIDTH: u16 = 72;
const MAX_CHARS: usize = 200;

/// Asks for one line, until `parse` accepts it.
pub struct Prompt<T> {
    title: &'static str,
    hint: &'static str,
    field: TextField,
    /// A message below the text, which the next key clears.
    pub error: Option<String>,
    parse: fn(&str) -> Result<T, String>,
    area: Rect,
}

impl<T> Prompt<T> {
    pub fn new(
        title: &'static str,
        hint: &'static str,
        text: &str,
        parse: fn(&str) -> Result<T, String>,
    ) -> Self {
        Self {
            title,
            hint,
            field: TextField::new(text, MAX_CHARS),
            error: None,
            parse,
            area: Rect::ZERO,
        }
    }

    fn buttons() -> Buttons<KeyCode> {
        Buttons::of_dialog(Some("continue"))
    }

    fn rows(&self, theme: &Theme, width: u16) -> Vec<Line<'static>> {
        // The text fits inside the frame, with a column left for the caret.
        let width = width.saturating_sub(2 * PANEL_MARGIN.horizontal + 1);
        let mut rows = wrap_styled(self.hint, width, theme.dim());
        rows.push(Line::default());
        rows.extend(self.field.rows(theme, theme.strong(), width));
        let error = self.error.as_deref().unwrap_or_default();
        rows.extend(wrap_styled(error, width, theme.bad().bold()));
        rows.push(Self::buttons().line(theme, width));
        rows
    }
}

impl<T> Screen for Prompt<T> {
    fn arrange(&mut self, window: Rect, look: &LookAndFeel) {
        let width = WIDTH.min(window.width);
        let height = self.rows(&look.theme, width).len() as u16 + 2 * PANEL_MARGIN.vertical;
        self.area = centred(window, width, height);
    }

    fn draw(&self, LookAndFeel { theme, .. }: &LookAndFeel, buffer: &mut Buffer) {
        let inside = panel(theme, self.title, self.area, buffer);
        lines(self.rows(theme, self.area.width), inside, buffer);
    }
}

impl<T> Dialog for Prompt<T> {
    type Answer = T;

    fn input(&mut self, input: Input, _: &LookAndFeel) -> DialogStep<T> {
        if let Input::Paste(text) = &input {
            self.field.paste(text);
            self.error = None;
        }
        let buttons_row = last_row(self.area.inner(PANEL_MARGIN));
        let Input::Key(key) = Self::buttons().translate(buttons_row, input) else {
            return DialogStep::Stay;
        };
        self.error = None;
        match key.code {
            KeyCode::Esc => return DialogStep::Back,
            KeyCode::Enter => match (self.parse)(self.field.text()) {
                Ok(answer) => return DialogStep::Done(answer),
                Err(why) => self.error = Some(words::sentence(&why)),
            },
            _ => self.field.type_key(key),
        }
        DialogStep::Stay
    }
}
