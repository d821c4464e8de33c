//! A line that is being typed.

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
    most: usize,
}

impl TextField {
    /// With room for `most` characters.
    pub fn new(text: &str, most: usize) -> Self {
        Self {
            input: text.into(),
            most,
        }
    }

    pub fn text(&self) -> &str {
        self.input.value()
    }

    pub fn type_key(&mut self, key: KeyEvent) {
        to_input_request(&Event::Key(key))
            .into_iter()
            .for_each(|request| self.edit(request));
    }

    /// Takes as much as fits, with a space for each break between lines.
    pub fn paste(&mut self, text: &str) {
        let spaced = text
            .split_whitespace()
            .flat_map(|word| [' '].into_iter().chain(word.chars()))
            .skip(1);
        spaced
            .take(self.most)
            .for_each(|character| self.edit(InputRequest::InsertChar(character)));
    }

    fn edit(&mut self, request: InputRequest) {
        let mut edited = self.input.clone();
        edited.handle(request);
        if edited.value().chars().count() <= self.most && !edited.value().contains(is_unprintable) {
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

    /// The text on one line. After its end, the caret is an underscore.
    pub fn inline(&self, theme: &Theme, style: Style) -> Line<'static> {
        self.with_caret(style, u16::MAX, ('_', style), theme)
            .remove(0)
    }

    fn with_caret(
        &self,
        style: Style,
        width: u16,
        at_end: (char, Style),
        theme: &Theme,
    ) -> Vec<Line<'static>> {
        let text = self.text();
        match text.char_indices().nth(self.input.cursor()) {
            Some((at, under)) => highlighted(
                text,
                width,
                style,
                at..at + under.len_utf8(),
                theme.inverse(theme.accent()),
            ),
            None => highlighted(
                &format!("{text}{}", at_end.0),
                width,
                style,
                text.len()..text.len() + 1,
                at_end.1,
            ),
        }
    }
}
