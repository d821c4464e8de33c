//! The panel "This stage": a bar for how much of the board is cleared, and a few statistics.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use sweepers_core::room::modes;
use sweepers_core::room::situation;

use crate::game::solver::SolverState;
use crate::game::state::RoomState;
use crate::theme::Theme;
use crate::widgets::{bar, lines, section};

/// The columns that the percentage takes after the bar.
const PERCENT_WIDTH: usize = 5;

pub fn draw(
    state: &RoomState,
    solver: &SolverState,
    theme: &Theme,
    area: Rect,
    buffer: &mut Buffer,
) {
    if area.is_empty() {
        return;
    }
    let inside = section(theme, "This stage", area, buffer);
    let width = usize::from(inside.width);
    let mut rows = vec![progress_row(state, theme, width)];
    for (label, value) in statistics(state, solver) {
        let value_width = width.saturating_sub(label.len());
        rows.push(Line::from(vec![
            Span::styled(label, theme.dim()),
            Span::raw(format!("{value:>value_width$}")),
        ]));
    }
    lines(rows, inside, buffer);
}

fn progress_row(state: &RoomState, theme: &Theme, width: usize) -> Line<'static> {
    let view = &state.view;
    let safe_cells = view.size().area().saturating_sub(view.settings().mines);
    let safe_left = modes::current(view).safe_left(view);
    let share = 1.0 - f64::from(safe_left) / f64::from(safe_cells.max(1));
    let percent = (100.0 * share).max(0.0).floor();
    let mut spans = Vec::from(bar(
        theme,
        share,
        width.saturating_sub(PERCENT_WIDTH),
        theme.good(),
    ));
    spans.push(format!("{percent:>4.0}%").into());
    Line::from(spans)
}

/// The label and the value of each statistic.
fn statistics(state: &RoomState, solver: &SolverState) -> Vec<(&'static str, String)> {
    let view = &state.view;
    let mut rows = Vec::new();
    if let Some(me) = view.me() {
        // During play the rate uses whole seconds, so that it changes with the clock and not at
        // every frame.
        let seconds = if view.phase().is_over() {
            state.elapsed_ms() as f64 / 1e3
        } else {
            (state.elapsed_ms() / 1_000) as f64
        };
        let rate = f64::from(me.opened) / seconds.max(1.0);
        rows.push(("your cells", me.opened.to_string()));
        rows.push(("a second", format!("{rate:.1}")));
        if !situation::is_cooperative(view) {
            rows.push(("your best", me.best.to_string()));
        }
    }
    if let Some(performance) = solver.performance() {
        rows.push(("moves", view.progress().moves.to_string()));
        rows.push(("3BV", performance.bbbv.to_string()));
        if let Some(speed) = performance.speed() {
            rows.push(("3BV/s", format!("{speed:.2}")));
        }
    }
    rows
}
