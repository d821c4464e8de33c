//! Wraps, highlights and draws text, and makes progress bars.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use sweepers_core::text::columns::fit;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::frames::PANEL_MARGIN;
use crate::theme::Theme;

const MIN_PARAGRAPH_WIDTH: u16 = 36;
const MAX_PARAGRAPH_WIDTH: u16 = 68;

/// Wraps `text` for a popup over the area `over`. Where possible, the popup stays within that
/// area's width, so that what is beside it remains visible.
pub fn paragraph(text: &str, over: Rect) -> impl Iterator<Item = Line<'static>> + use<> {
    let width = over
        .width
        .saturating_sub(2 * PANEL_MARGIN.horizontal)
        .clamp(MIN_PARAGRAPH_WIDTH, MAX_PARAGRAPH_WIDTH);
    wrap(text, width)
        .into_iter()
        .map(|row| Line::from(row.trim_end().to_owned()))
}

/// Draws one line on each row of `area`, from the top. Lines that do not fit are dropped.
pub fn lines<'a>(lines: impl IntoIterator<Item = Line<'a>>, area: Rect, buffer: &mut Buffer) {
    for (line, row) in lines.into_iter().zip(area.rows()) {
        line.render(row, buffer);
    }
}

/// Wraps `text` to `width` as lines in one style.
pub fn wrap_styled(text: &str, width: u16, style: Style) -> Vec<Line<'static>> {
    wrap(text, width)
        .into_iter()
        .map(|row| Line::styled(row, style))
        .collect()
}

/// Breaks `text` at spaces, and within words that are longer than `width`. Every space is kept,
/// so that a caret can follow what is typed.
pub fn wrap(text: &str, width: u16) -> Vec<String> {
    // A row must have room for at least one wide character.
    let width = usize::from(width).max(2);
    let mut rows = Vec::new();
    let mut row = String::new();
    for word in text.split_inclusive(' ') {
        let overflows = row.width() + word.trim_end().width() > width;
        let fits_on_own_row = word.width() <= width;
        if !row.is_empty() && overflows && fits_on_own_row {
            rows.push(std::mem::take(&mut row));
        }
        for character in word.chars() {
            if character != ' ' && row.width() + character.width().unwrap_or(0) > width {
                rows.push(std::mem::take(&mut row));
            }
            row.push(character);
        }
    }
    rows.push(row);
    rows
}

/// Wraps `text` in the `usual` style, with the bytes of `part` in the `special` one.
pub fn highlighted(
    text: &str,
    width: u16,
    usual: Style,
    part: Range<usize>,
    special: Style,
) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    let mut row_start = 0;
    for row in wrap(text, width) {
        let from = part.start.saturating_sub(row_start).min(row.len());
        let to = part.end.saturating_sub(row_start).min(row.len());
        lines.push(Line::from(vec![
            Span::styled(row[..from].to_owned(), usual),
            Span::styled(row[from..to].to_owned(), special),
            Span::styled(row[to..].to_owned(), usual),
        ]));
        row_start += row.len();
    }
    lines
}

/// A line of `width` columns, with `label` at its left end and `value` at its right.
pub fn fact(label: &str, value: &str, width: u16, theme: &Theme) -> Line<'static> {
    let label_width = usize::from(width).saturating_sub(value.width());
    Line::from(vec![
        Span::styled(fit(label, label_width), theme.dim()),
        Span::styled(value.to_owned(), theme.strong()),
    ])
}

/// A progress bar of `width` columns. `share` is the filled part, from 0 to 1.
pub fn bar(theme: &Theme, share: f64, width: usize, style: Style) -> [Span<'static>; 2] {
    let full = (share.clamp(0.0, 1.0) * width as f64).round() as usize;
    let part = |glyph: char, length| String::from_iter(std::iter::repeat_n(glyph, length));
    [
        Span::styled(part(theme.glyphs.bar[0], full), style),
        Span::styled(part(theme.glyphs.bar[1], width - full), theme.faint()),
    ]
}
