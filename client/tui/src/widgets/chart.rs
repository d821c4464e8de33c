//! A column chart of a series of values, such as a rating over time.

use ratatui::text::{Line, Span};

use crate::theme::Theme;

/// The most screen columns that one value takes.
const MAX_COLUMN_WIDTH: usize = 3;

/// Charts the latest `values` that fit in `width`, with the highest and the lowest labelled at the
/// left. Returns no lines if fewer than two values can be shown.
pub fn chart(
    theme: &Theme,
    values: &[f64],
    width: usize,
    height: usize,
    label: impl Fn(f64) -> String,
) -> Vec<Line<'static>> {
    let label_width = values
        .iter()
        .map(|&value| label(value).len())
        .max()
        .unwrap_or(0);
    let plot_width = width.saturating_sub(label_width + 1).max(1);
    let values = &values[values.len().saturating_sub(plot_width)..];
    if values.len() < 2 {
        return Vec::new();
    }
    let low = values.iter().copied().fold(f64::MAX, f64::min);
    let high = values.iter().copied().fold(f64::MIN, f64::max);
    let column_width = (plot_width / values.len()).clamp(1, MAX_COLUMN_WIDTH);
    let glyphs = theme.glyphs.levels;
    let steps_per_row = glyphs.len() - 1;
    // A column is at least one step high, so that the lowest value is still visible.
    let steps_of = |value: f64| {
        let share = (value - low) / (high - low).max(f64::EPSILON);
        1 + (share * (height * steps_per_row - 1) as f64).round() as usize
    };

    let mut lines = Vec::new();
    // Row 0 is the bottom one.
    for row in (0..height).rev() {
        let row_label = if row + 1 == height {
            label(high)
        } else if row == 0 {
            label(low)
        } else {
            String::new()
        };
        let mut columns = String::new();
        for &value in values {
            let steps = steps_of(value).saturating_sub(row * steps_per_row);
            let glyph = glyphs[steps.min(steps_per_row)];
            columns.extend(std::iter::repeat_n(glyph, column_width));
        }
        lines.push(Line::from(vec![
            Span::styled(format!("{row_label:>label_width$} "), theme.dim()),
            Span::styled(columns, theme.good()),
        ]));
    }
    lines
}
