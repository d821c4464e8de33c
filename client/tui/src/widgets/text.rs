//! Running text.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::theme::Theme;

/// The narrowest and the widest text in a box.
const TEXT_WIDTH: (u16, u16) = (36, 68);

/// Wrapped for a box that leaves what is beside `over` in view.
pub fn paragraph(text: &str, over: Rect) -> impl Iterator<Item = Line<'static>> + use<> {
    let width = over
        .width
        .saturating_sub(4)
        .clamp(TEXT_WIDTH.0, TEXT_WIDTH.1);
    wrap(text, width)
        .into_iter()
        .map(|row| Line::from(row.trim_end().to_owned()))
}

/// One line a row, from the top.
pub fn lines<'a>(lines: impl IntoIterator<Item = Line<'a>>, area: Rect, buffer: &mut Buffer) {
    lines
        .into_iter()
        .zip(area.rows())
        .for_each(|(line, row)| line.render(row, buffer));
}

/// Breaks `text` at spaces, and within words that are longer than `width`. Every space is kept,
/// so that a caret can follow what is typed.
pub fn wrap(text: &str, width: u16) -> Vec<String> {
    let (width, mut rows, mut row) = (usize::from(width).max(2), Vec::new(), String::new());
    for word in text.split_inclusive(' ') {
        if !row.is_empty() && row.width() + word.trim_end().width() > width && word.width() <= width
        {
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
    let mut start = 0;
    let line = |row: String| {
        let [from, to] = [part.start, part.end].map(|at| at.saturating_sub(start).min(row.len()));
        start += row.len();
        let pieces = [
            (&row[..from], usual),
            (&row[from..to], special),
            (&row[to..], usual),
        ];
        Line::from_iter(pieces.map(|(piece, style)| Span::styled(piece.to_owned(), style)))
    };
    wrap(text, width).into_iter().map(line).collect()
}

/// A bar that is `share` full, from 0 to 1.
pub fn bar(theme: &Theme, share: f64, width: usize, style: Style) -> [Span<'static>; 2] {
    let full = (share.clamp(0.0, 1.0) * width as f64).round() as usize;
    let part = |glyph: char, length| String::from_iter(std::iter::repeat_n(glyph, length));
    [
        Span::styled(part(theme.glyphs.bar[0], full), style),
        Span::styled(part(theme.glyphs.bar[1], width - full), theme.faint()),
    ]
}
