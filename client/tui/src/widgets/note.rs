//! A box that is only read.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::frames::{panel, take_top};
use super::table::Grid;
use super::text::lines;
use crate::theme::Theme;

/// Bounds a box's sides, far beyond any window's.
const LARGEST: usize = 500;

/// As large as what is in it.
pub struct Note {
    title: String,
    /// Above the table, and no wider than the rest.
    pub heading: Vec<Line<'static>>,
    grid: Grid<'static>,
    lines: Vec<Line<'static>>,
}

impl Note {
    pub fn new(title: impl Into<String>, lines: impl IntoIterator<Item = Line<'static>>) -> Self {
        Self {
            title: title.into(),
            heading: Vec::new(),
            grid: Grid::new([], []),
            lines: lines.into_iter().collect(),
        }
    }

    /// Puts a table above the lines.
    pub fn under(self, grid: Grid<'static>) -> Self {
        Self { grid, ..self }
    }

    /// Over the middle of `over`, as far as the `window` allows.
    fn area(&self, over: Rect, window: Rect) -> Rect {
        let widths = self
            .lines
            .iter()
            .map(Line::width)
            .chain([self.grid.width(), self.title.width() + 2]);
        let width = widths.max().unwrap_or(0).min(LARGEST) as u16 + 4;
        let height =
            (self.heading.len() + self.grid.height() + self.lines.len()).min(LARGEST) as u16 + 2;
        let corner =
            |start: u16, length: u16, own: u16| (start + length / 2).saturating_sub(own / 2);
        Rect::new(
            corner(over.x, over.width, width),
            corner(over.y, over.height, height),
            width,
            height,
        )
        .clamp(window)
    }

    /// Where its last line is drawn.
    pub fn last_row(&self, over: Rect, window: Rect) -> Rect {
        self.area(over, window)
            .inner(Margin::new(2, 1))
            .rows()
            .next_back()
            .unwrap_or_default()
    }

    pub fn draw(self, theme: &Theme, over: Rect, buffer: &mut Buffer) {
        let mut inside = panel(theme, &self.title, self.area(over, buffer.area), buffer);
        let (heading, grid) = (
            self.heading.len() as u16,
            self.grid.height().min(LARGEST) as u16,
        );
        lines(self.heading, take_top(&mut inside, heading), buffer);
        self.grid.draw(0, take_top(&mut inside, grid), buffer);
        lines(self.lines, inside, buffer);
    }
}
