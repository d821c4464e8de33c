//! A line to type.

use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Line;
use sweepers_core::text::words;

use super::buttons::Buttons;
use super::frames::{centred, panel};
use super::text::{lines, wrap};
use super::text_field::TextField;
use crate::theme::Theme;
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
    area: Rect,
}

impl<T> Prompt<T> {
    pub fn new(
        title: &'static str,
        hint: &'static str,
        text: &str,
        check: fn(&str) -> Result<T, String>,
    ) -> Self {
        Self {
            title,
            hint,
            field: TextField::new(text, MOST_CHARACTERS),
            error: None,
            check,
            area: Rect::ZERO,
        }
    }
}

impl<T> Prompt<T> {
    fn buttons() -> Buttons<KeyCode> {
        Buttons::of_dialog(Some("goes on"))
    }

    fn rows(&self, theme: &Theme, width: u16) -> Vec<Line<'static>> {
        // Inside the frame, with a column left for the caret.
        let width = width.saturating_sub(5);
        let styled = |text: &str, style| {
            wrap(text, width)
                .into_iter()
                .map(move |row| Line::styled(row, style))
        };
        let mut rows: Vec<_> = styled(self.hint, theme.dim())
            .chain([Line::default()])
            .collect();
        rows.extend(self.field.rows(theme, theme.strong(), width));
        rows.extend(styled(
            self.error.as_deref().unwrap_or_default(),
            theme.bad().bold(),
        ));
        rows.push(Self::buttons().line(theme, width));
        rows
    }
}

impl<T> Screen for Prompt<T> {
    fn arrange(&mut self, window: Rect, look: &Look) {
        let width = WIDTH.min(window.width);
        self.area = centred(
            window,
            width,
            self.rows(&look.theme, width).len() as u16 + 2,
        );
    }

    fn draw(&self, Look { theme, .. }: &Look, buffer: &mut Buffer) {
        let inside = panel(theme, self.title, self.area, buffer);
        lines(self.rows(theme, self.area.width), inside, buffer);
    }
}

impl<T> Dialog for Prompt<T> {
    type Answer = T;

    fn input(&mut self, input: Input, _: &Look) -> Reaction<T> {
        if let Input::Paste(text) = &input {
            self.field.paste(text);
            self.error = None;
        }
        let last_row = self
            .area
            .inner(Margin::new(2, 1))
            .rows()
            .next_back()
            .unwrap_or_default();
        let Input::Key(key) = Self::buttons().translate(last_row, input) else {
            return Reaction::Stay;
        };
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
