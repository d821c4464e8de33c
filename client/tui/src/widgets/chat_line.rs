//! The line in which a player types chat, in a room or in the world.

use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Widget};
use sweepers_game::ChatText;

use super::TextField;
use crate::theme::Theme;
use crate::ui::{DialogStep, Input};

pub struct ChatLine(TextField);

impl ChatLine {
    pub fn new() -> Self {
        Self(TextField::new("", ChatText::MAX))
    }

    /// Returns `Done` with the text to send when the player presses Enter.
    pub fn input(&mut self, input: Input) -> DialogStep<String> {
        let field = &mut self.0;
        match input {
            Input::Paste(text) => field.paste(&text),
            Input::Key(key) => match key.code {
                KeyCode::Esc => return DialogStep::Back,
                KeyCode::Enter if field.text().trim().is_empty() => return DialogStep::Back,
                KeyCode::Enter => return DialogStep::Done(field.text().to_owned()),
                _ => field.type_key(key),
            },
            Input::Mouse(_) | Input::Interrupt | Input::Redraw => {}
        }
        DialogStep::Stay
    }

    /// Draws it on one row, which scrolls to keep the caret in view.
    pub fn draw(&self, theme: &Theme, area: Rect, buffer: &mut Buffer) {
        let field = &self.0;
        let prompt = Span::styled(" say: ", theme.accent());
        let scrolled_columns =
            (prompt.width() + field.caret_column() + 1).saturating_sub(area.width.into());
        let typed = field
            .rows(theme, theme.base(), u16::MAX)
            .into_iter()
            .flatten();
        Paragraph::new(Line::from_iter([prompt].into_iter().chain(typed)))
            .scroll((0, scrolled_columns as u16))
            .render(area, buffer);
    }
}
