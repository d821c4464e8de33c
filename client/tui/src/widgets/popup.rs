//! A box of text that is drawn over a screen and takes no input itself.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::frames::{PANEL_MARGIN, last_row, panel};
use super::text::lines;
use crate::theme::Theme;

/// Keeps the content's width and height within a `u16`. It is larger than any real window.
const MAX_SIDE: usize = 500;

/// A popup that is sized to its content: a title and lines of text.
pub struct TextPopup {
    title: String,
    lines: Vec<Line<'static>>,
}

impl TextPopup {
    pub fn new(title: impl Into<String>, lines: impl IntoIterator<Item = Line<'static>>) -> Self {
        Self {
            title: title.into(),
            lines: lines.into_iter().collect(),
        }
    }

    /// Centres the popup on `over`, and then moves or shrinks it to fit in `window`.
    fn area(&self, over: Rect, window: Rect) -> Rect {
        let widest_line = self.lines.iter().map(Line::width).max().unwrap_or(0);
        let title_width = self.title.width() + 2;
        let content_width = widest_line.max(title_width);
        let content_height = self.lines.len();
        let width = content_width.min(MAX_SIDE) as u16 + 2 * PANEL_MARGIN.horizontal;
        let height = content_height.min(MAX_SIDE) as u16 + 2 * PANEL_MARGIN.vertical;
        let x = (over.x + over.width / 2).saturating_sub(width / 2);
        let y = (over.y + over.height / 2).saturating_sub(height / 2);
        Rect::new(x, y, width, height).clamp(window)
    }

    /// The row on which the popup's last line is drawn.
    pub fn last_row(&self, over: Rect, window: Rect) -> Rect {
        last_row(self.area(over, window).inner(PANEL_MARGIN))
    }

    pub fn draw(&self, theme: &Theme, over: Rect, buffer: &mut Buffer) {
        let inside = panel(theme, &self.title, self.area(over, buffer.area), buffer);
        lines(self.lines.iter().cloned(), inside, buffer);
    }
}
