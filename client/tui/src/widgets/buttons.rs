//! A row of buttons. Each names a key and what it does, and can also be clicked.

use std::ops::Range;

use crossterm::event::{KeyCode, MouseButton, MouseEventKind};
use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::theme::Theme;
use crate::ui::Input;

const GAP: &str = "  ";

/// The position of the mouse, if `input` is a press of its left button.
pub fn click(input: &Input) -> Option<Position> {
    match input {
        Input::Mouse(mouse) if mouse.kind == MouseEventKind::Down(MouseButton::Left) => {
            Some(Position::new(mouse.column, mouse.row))
        }
        _ => None,
    }
}

struct Button<T> {
    key: String,
    label: &'static str,
    action: T,
}

/// Buttons from left to right. A click on one yields its `T`.
pub struct Buttons<T>(Vec<Button<T>>);

impl<T: Copy> Buttons<T> {
    /// Takes each button as the name of its key, its label and its action.
    pub fn new(buttons: impl IntoIterator<Item = (impl Into<String>, &'static str, T)>) -> Self {
        Self(
            buttons
                .into_iter()
                .map(|(key, label, action)| Button {
                    key: key.into(),
                    label,
                    action,
                })
                .collect(),
        )
    }

    /// Adds a button at the right.
    pub fn and(mut self, key: impl Into<String>, label: &'static str, action: T) -> Self {
        self.0.push(Button {
            key: key.into(),
            label,
            action,
        });
        self
    }

    /// The buttons that fit in `width`, each with the columns that it takes. One that is too long
    /// is skipped, and a shorter one after it may still fit.
    fn layout(&self, width: u16) -> Vec<(Range<usize>, &Button<T>)> {
        let mut placed = Vec::new();
        let mut start = 0;
        for button in &self.0 {
            let end = start + button.key.width() + 1 + button.label.len();
            if end <= width.into() {
                placed.push((start..end, button));
                start = end + GAP.len();
            }
        }
        placed
    }

    pub fn line(&self, theme: &Theme, width: u16) -> Line<'static> {
        let mut line = Line::default();
        for (columns, Button { key, label, .. }) in self.layout(width) {
            let gap = if columns.start > 0 { GAP } else { "" };
            line.push_span(Span::styled(format!("{gap}{key}"), theme.accent()));
            line.push_span(Span::styled(format!(" {label}"), theme.dim()));
        }
        line
    }

    /// The action of the button that `input` clicks, if any. `row` is where [`Buttons::line`] was
    /// drawn.
    pub fn clicked(&self, row: Rect, input: &Input) -> Option<T> {
        let position = click(input)?;
        if !row.contains(position) {
            return None;
        }
        let column = usize::from(position.x - row.x);
        self.layout(row.width)
            .into_iter()
            .find(|(columns, _)| columns.contains(&column))
            .map(|(_, button)| button.action)
    }
}

impl Buttons<KeyCode> {
    /// The buttons of a dialog: Enter, if it is given a label, and Esc.
    pub fn of_dialog(enter: Option<&'static str>) -> Self {
        let enter = enter.map(|label| ("Enter", label, KeyCode::Enter));
        Self::new(enter.into_iter().chain([("Esc", "back", KeyCode::Esc)]))
    }

    /// Turns a click on a button into a press of its key. Any other input is returned as it is.
    pub fn translate(&self, row: Rect, input: Input) -> Input {
        self.clicked(row, &input)
            .map_or(input, |code| Input::Key(code.into()))
    }
}
