//! How a figure has gone, as columns.

use ratatui::text::{Line, Span};

use crate::theme::Theme;

/// The latest of `values` that fit in `width`, with the highest and the lowest beside them.
pub fn chart(
    theme: &Theme,
    values: &[f64],
    (width, height): (usize, usize),
    label: impl Fn(f64) -> String,
) -> Vec<Line<'static>> {
    let range = |values: &[f64]| {
        values
            .iter()
            .fold((f64::MAX, f64::MIN), |(low, high), &it| {
                (low.min(it), high.max(it))
            })
    };
    let margin = values
        .iter()
        .map(|&value| label(value).len())
        .max()
        .unwrap_or(0);
    let room = width.saturating_sub(margin + 1).max(1);
    let values = &values[values.len().saturating_sub(room)..];
    let ((low, high), levels) = (range(values), theme.glyphs.levels);
    let (steps, each) = (levels.len() - 1, (room / values.len().max(1)).clamp(1, 3));
    // The lowest value still shows.
    let level = |value: f64| {
        1 + ((value - low) / (high - low).max(f64::EPSILON) * (height * steps - 1) as f64).round()
            as usize
    };
    let row = |row: usize| {
        let edge = if row + 1 == height {
            label(high)
        } else if row == 0 {
            label(low)
        } else {
            String::new()
        };
        let glyph = |&value: &f64| levels[level(value).saturating_sub(row * steps).min(steps)];
        let columns = String::from_iter(
            values
                .iter()
                .map(glyph)
                .flat_map(|glyph| std::iter::repeat_n(glyph, each)),
        );
        Line::from(vec![
            Span::styled(format!("{edge:>margin$} "), theme.dim()),
            Span::styled(columns, theme.good()),
        ])
    };
    (0..if values.len() < 2 { 0 } else { height })
        .rev()
        .map(row)
        .collect()
}
