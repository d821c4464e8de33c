//! The panel with a bar for how much of the board is cleared.

use ratatui::layout::Rect;
use ratatui::text::Line;
use sweepers_api::View;
use sweepers_core::room::modes;

use crate::scene::Scene;
use crate::theme::Theme;
use crate::widgets::{add_section, bar};

/// The columns that the percentage takes after the bar.
const PERCENT_WIDTH: usize = 5;

pub fn add_to(view: &View, theme: &Theme, area: Rect, scene: &mut Scene) {
    let inside = add_section("Cleared", area, scene);
    let safe_cells = view.size().area().saturating_sub(view.settings().mines);
    let safe_left = modes::current(view).safe_left(view);
    let share = 1.0 - f64::from(safe_left) / f64::from(safe_cells.max(1));
    let percent = (100.0 * share).max(0.0).floor();
    let bar_width = usize::from(inside.width).saturating_sub(PERCENT_WIDTH);
    let mut line = Line::from_iter(bar(theme, share, bar_width, theme.good()));
    line.push_span(format!("{percent:>4.0}%"));
    scene.add_lines([line], inside);
}
