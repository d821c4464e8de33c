//! A line chart of a series of values, such as a rating over time.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use ratatui::widgets::canvas::{self, Canvas, Context};

use super::frames::{last_row, section};
use super::text::{lines, wrap_styled};
use crate::theme::Theme;

/// How many values the trend line averages. It is drawn for a series of twice as many.
const TREND_LENGTH: usize = 5;
/// The vertical axis has a label on about every third row.
const ROWS_PER_LABEL: u16 = 3;

pub struct Chart {
    pub title: &'static str,
    /// Oldest first.
    pub values: Vec<f64>,
    /// What each value belongs to, in the plural, such as "wins".
    pub unit: &'static str,
    /// The digits after the point in the labels.
    pub decimals: usize,
}

impl Chart {
    /// Draws the chart in a frame that fills `area`.
    pub fn draw(&self, style: Style, theme: &Theme, area: Rect, buffer: &mut Buffer) {
        let inside = section(theme, self.title, area, buffer);
        if self.values.len() < 2 {
            let text = format!("A chart appears here after two {}.", self.unit);
            return lines(
                wrap_styled(&text, inside.width, theme.dim()),
                inside,
                buffer,
            );
        }
        let (low, high) = self.range();
        let label = |value: f64| format!("{value:.*} ", self.decimals);
        let label_width = label(low).len().max(label(high).len()) as u16;
        let [axis, plot] =
            Layout::horizontal([Constraint::Length(label_width), Constraint::Fill(1)])
                .areas(inside);

        let last = axis.height.saturating_sub(1);
        for (index, row) in (0..).zip(axis.rows()) {
            if index == 0 || index == last || (index % ROWS_PER_LABEL == 0 && index + 1 < last) {
                let value = high - (high - low) * f64::from(index) / f64::from(last.max(1));
                Line::styled(label(value), theme.dim())
                    .right_aligned()
                    .render(row, buffer);
            }
        }

        let has_trend = self.values.len() >= 2 * TREND_LENGTH;
        let paint = |context: &mut Context| {
            if has_trend {
                draw_series(context, 0, &self.values, theme.faint());
                let mean = |window: &[f64]| window.iter().sum::<f64>() / TREND_LENGTH as f64;
                let trend: Vec<_> = self.values.windows(TREND_LENGTH).map(mean).collect();
                draw_series(context, TREND_LENGTH - 1, &trend, style);
            } else {
                draw_series(context, 0, &self.values, style);
            }
        };
        Canvas::default()
            .marker(theme.glyphs.chart)
            .background_color(theme.background())
            .x_bounds([0.0, (self.values.len() - 1) as f64])
            .y_bounds([low, high])
            .paint(paint)
            .render(plot, buffer);

        let mut caption = format!(" last {} {} ", self.values.len(), self.unit);
        if has_trend {
            caption = format!("{}, and average of {TREND_LENGTH} ", caption.trim_end());
        }
        let bottom_edge = Rect {
            x: inside.x,
            width: inside.width,
            ..last_row(area)
        };
        if caption.len() <= bottom_edge.width.into() {
            Line::from(Span::styled(caption, theme.dim()))
                .right_aligned()
                .render(bottom_edge, buffer);
        }
    }

    /// The lowest and the highest value on the vertical axis. They are never equal.
    fn range(&self) -> (f64, f64) {
        let low = self.values.iter().copied().fold(f64::MAX, f64::min);
        let high = self.values.iter().copied().fold(f64::MIN, f64::max);
        if low < high {
            (low, high)
        } else {
            ((low - 1.0).max(0.0), high + 1.0)
        }
    }
}

/// Joins `values` with lines. The first has the index `start` on the horizontal axis.
fn draw_series(context: &mut Context, start: usize, values: &[f64], style: Style) {
    let colour = style.fg.unwrap_or_default();
    for (index, pair) in (start..).zip(values.windows(2)) {
        let x = index as f64;
        context.draw(&canvas::Line::new(x, pair[0], x + 1.0, pair[1], colour));
    }
}
