//! A row of keys and what they do, each of which can be clicked.

use crossterm::event::{KeyCode, MouseButton, MouseEventKind};
use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::theme::Theme;
use crate::ui::Input;

const GAP: &str = "  ";

/// Where the left button went down, if that is the input.
pub fn click(input: &Input) -> Option<Position> {
    match input {
        Input::Mouse(mouse) if mouse.kind == MouseEventKind::Down(MouseButton::Left) => {
            Some(Position::new(mouse.column, mouse.row))
        }
        _ => None,
    }
}

pub struct Buttons<T>(Vec<(String, &'static str, T)>);

impl<T: Copy> Buttons<T> {
    /// Each is a key's name, a label, and what a click means.
    pub fn new(buttons: impl IntoIterator<Item = (impl Into<String>, &'static str, T)>) -> Self {
        Self(
            buttons
                .into_iter()
                .map(|(key, label, meaning)| (key.into(), label, meaning))
                .collect(),
        )
    }

    pub fn and(mut self, key: impl Into<String>, label: &'static str, meaning: T) -> Self {
        self.0.push((key.into(), label, meaning));
        self
    }

    /// Those that fit in `width`, each with the columns that it takes.
    fn fitting(
        &self,
        width: u16,
    ) -> impl Iterator<Item = (std::ops::Range<usize>, &(String, &'static str, T))> {
        let mut start = 0;
        self.0.iter().filter_map(move |button| {
            let columns = start..start + button.0.width() + 1 + button.1.len();
            (columns.end <= width.into()).then(|| {
                start = columns.end + GAP.len();
                (columns, button)
            })
        })
    }

    pub fn line(&self, theme: &Theme, width: u16) -> Line<'static> {
        let spans = self.fitting(width).flat_map(|(columns, (key, label, _))| {
            let gap = if columns.start > 0 { GAP } else { "" };
            [
                Span::styled(format!("{gap}{key}"), theme.accent()),
                Span::styled(format!(" {label}"), theme.dim()),
            ]
        });
        spans.collect()
    }

    /// `row` is where [`Buttons::line`] was drawn.
    pub fn clicked(&self, row: Rect, input: &Input) -> Option<T> {
        let column = usize::from(click(input).filter(|&at| row.contains(at))?.x - row.x);
        self.fitting(row.width)
            .find(|(columns, _)| columns.contains(&column))
            .map(|(_, button)| button.2)
    }
}

impl Buttons<KeyCode> {
    /// Enter, if it does anything, and Esc.
    pub fn of_dialog(enter: Option<&'static str>) -> Self {
        let enter = enter.map(|label| ("Enter", label, KeyCode::Enter));
        Self::new(
            enter
                .into_iter()
                .chain([("Esc", "goes back", KeyCode::Esc)]),
        )
    }

    /// Turns a click on one into its key.
    pub fn translate(&self, row: Rect, input: Input) -> Input {
        self.clicked(row, &input)
            .map_or(input, |code| Input::Key(code.into()))
    }
}
