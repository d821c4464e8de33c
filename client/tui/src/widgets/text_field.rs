//! An editable line of text with a caret.

use crossterm::event::{Event, KeyEvent};
use ratatui::style::Style;
use ratatui::text::Line;
use sweepers_game::is_unprintable;
use tui_input::backend::crossterm::to_input_request;
use tui_input::{Input, InputRequest};

use super::text::highlighted;
use crate::theme::Theme;

/// Holds only printable text, of a bounded length.
pub struct TextField {
    input: Input,
    max_chars: usize,
}

impl TextField {
    /// Makes a field that starts with `text` and holds at most `max_chars` characters.
    pub fn new(text: &str, max_chars: usize) -> Self {
        Self {
            input: text.into(),
            max_chars,
        }
    }

    pub fn text(&self) -> &str {
        self.input.value()
    }

    pub fn type_key(&mut self, key: KeyEvent) {
        if let Some(request) = to_input_request(&Event::Key(key)) {
            self.edit(request);
        }
    }

    /// Inserts as much of `text` as fits. It is trimmed, and each run of whitespace or line breaks
    /// becomes one space.
    pub fn paste(&mut self, text: &str) {
        let words: Vec<_> = text.split_whitespace().collect();
        for character in words.join(" ").chars().take(self.max_chars) {
            self.edit(InputRequest::InsertChar(character));
        }
    }

    /// Applies an edit, unless it would make the text too long or unprintable.
    fn edit(&mut self, request: InputRequest) {
        let mut edited = self.input.clone();
        edited.handle(request);
        if edited.value().chars().count() <= self.max_chars
            && !edited.value().contains(is_unprintable)
        {
            self.input = edited;
        }
    }

    /// The screen columns before the caret.
    pub fn caret_column(&self) -> usize {
        self.input.visual_cursor()
    }

    /// The text, wrapped to `width`, with its caret as a block.
    pub fn rows(&self, theme: &Theme, style: Style, width: u16) -> Vec<Line<'static>> {
        self.with_caret(style, width, (' ', theme.inverse(theme.accent())), theme)
    }

    /// The text on one line. A caret after the last character is drawn as an underscore.
    pub fn inline(&self, theme: &Theme, style: Style) -> Line<'static> {
        self.with_caret(style, u16::MAX, ('_', style), theme)
            .remove(0)
    }

    /// Wraps the text and highlights the caret. `end_caret` is the glyph and the style of a caret
    /// that stands after the last character.
    fn with_caret(
        &self,
        style: Style,
        width: u16,
        end_caret: (char, Style),
        theme: &Theme,
    ) -> Vec<Line<'static>> {
        let text = self.text();
        if let Some((start, character)) = text.char_indices().nth(self.input.cursor()) {
            let caret = start..start + character.len_utf8();
            return highlighted(text, width, style, caret, theme.inverse(theme.accent()));
        }
        let (glyph, caret_style) = end_caret;
        let caret = text.len()..text.len() + 1;
        highlighted(&format!("{text}{glyph}"), width, style, caret, caret_style)
    }
}
