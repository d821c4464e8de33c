//! The stage in figures, while it is played.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use sweepers_core::room::modes;
use sweepers_core::room::situation;

use super::insight::Insight;
use super::scene::Scene;
use crate::theme::Theme;
use crate::widgets::{bar, lines, section};

pub fn draw(scene: &Scene, insight: &Insight, theme: &Theme, area: Rect, buffer: &mut Buffer) {
    if area.is_empty() {
        return;
    }
    let (view, inside) = (&scene.view, section(theme, "This stage", area, buffer));
    let (width, safe) = (
        usize::from(inside.width),
        view.size().area().saturating_sub(view.settings().mines),
    );
    let share = 1.0 - f64::from(modes::current(view).safe_left(view)) / f64::from(safe.max(1));
    let mut figures = Vec::new();
    if let Some(me) = view.me() {
        // By whole seconds, so that it changes with the clock and not at every frame.
        let seconds = if view.phase().is_over() {
            scene.elapsed_ms() as f64 / 1e3
        } else {
            (scene.elapsed_ms() / 1_000) as f64
        };
        figures.push(("your cells", me.opened.to_string()));
        figures.push((
            "a second",
            format!("{:.1}", f64::from(me.opened) / seconds.max(1.0)),
        ));
    }
    if let Some(me) = view.me().filter(|_| !situation::is_cooperative(view)) {
        figures.push(("your best", me.best.to_string()));
    }
    if let Some(performance) = insight.performance() {
        figures.push(("moves", view.progress().moves.to_string()));
        figures.push(("3BV", performance.bbbv.to_string()));
        figures.extend(
            performance
                .speed()
                .map(|speed| ("3BV/s", format!("{speed:.2}"))),
        );
    }
    let progress = bar(theme, share, width.saturating_sub(5), theme.good()).into_iter();
    let progress = Line::from_iter(
        progress.chain([format!("{:>4.0}%", (100.0 * share).max(0.0).floor()).into()]),
    );
    let row = |(label, value): (&'static str, String)| {
        let room = width.saturating_sub(label.len());
        Line::from(vec![
            Span::styled(label, theme.dim()),
            Span::raw(format!("{value:>room$}")),
        ])
    };
    lines(
        [progress].into_iter().chain(figures.into_iter().map(row)),
        inside,
        buffer,
    );
}
