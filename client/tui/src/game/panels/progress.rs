//! The panel with a bar for how much of the board is cleared.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Widget;
use sweepers_api::View;
use sweepers_core::room::modes;

use crate::theme::Theme;
use crate::widgets::{bar, section};

/// The columns that the percentage takes after the bar.
const PERCENT_WIDTH: usize = 5;

pub fn draw(view: &View, theme: &Theme, area: Rect, buffer: &mut Buffer) {
    let inside = section(theme, "Cleared", area, buffer);
    let safe_cells = view.size().area().saturating_sub(view.settings().mines);
    let safe_left = modes::current(view).safe_left(view);
    let share = 1.0 - f64::from(safe_left) / f64::from(safe_cells.max(1));
    let percent = (100.0 * share).max(0.0).floor();
    let bar_width = usize::from(inside.width).saturating_sub(PERCENT_WIDTH);
    let mut line = Line::from_iter(bar(theme, share, bar_width, theme.good()));
    line.push_span(format!("{percent:>4.0}%"));
    line.render(inside, buffer);
}
