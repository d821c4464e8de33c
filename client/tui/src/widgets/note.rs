//! A box that is only read.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::frames::panel;
use super::table::Grid;
use super::text::lines;
use crate::theme::Theme;

/// Bounds a box's sides, far beyond any window's.
const LARGEST: usize = 500;

/// As large as what is in it.
pub struct Note {
    title: String,
    grid: Grid<'static>,
    lines: Vec<Line<'static>>,
}

impl Note {
    pub fn new(title: impl Into<String>, lines: impl IntoIterator<Item = Line<'static>>) -> Self {
        Self { title: title.into(), grid: Grid::new([], []), lines: lines.into_iter().collect() }
    }

    /// Puts a table above the lines.
    pub fn under(self, grid: Grid<'static>) -> Self {
        Self { grid, ..self }
    }

    /// Draws it over the middle of `over`, as far as the window allows.
    pub fn draw(self, theme: &Theme, over: Rect, buffer: &mut Buffer) {
        let widths = self.lines.iter().map(Line::width).chain([self.grid.width(), self.title.width() + 2]);
        let width = widths.max().unwrap_or(0).min(LARGEST) as u16 + 4;
        let grid_height = self.grid.height().min(LARGEST) as u16;
        let height = grid_height + self.lines.len().min(LARGEST) as u16 + 2;
        let corner = |start: u16, length: u16, own: u16| (start + length / 2).saturating_sub(own / 2);
        let area =
            Rect::new(corner(over.x, over.width, width), corner(over.y, over.height, height), width, height);
        let inside = panel(theme, &self.title, area.clamp(buffer.area), buffer);
        self.grid.draw(0, inside, buffer);
        lines(self.lines, Rect { y: inside.y + grid_height, ..inside }.intersection(inside), buffer);
    }
}
