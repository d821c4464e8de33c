//! A panel of lines that each begin with a player's name, such as chat.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use super::{highlighted, lines, section};
use crate::scene::Scene;
use crate::theme::Theme;

/// A panel with fewer rows than this is drawn without a frame.
const MIN_FRAMED_ROWS: u16 = 4;

#[derive(Clone, Hash)]
pub struct LogEntry<'a> {
    /// The id that picks the name's colour.
    pub player: u32,
    pub name: &'a str,
    /// What follows the name, in `style`.
    pub rest: String,
    pub style: Style,
}

/// Draws as many of the latest entries as fit, the newest at the bottom.
pub fn draw_log<'a>(
    title: &str,
    latest_first: impl Iterator<Item = LogEntry<'a>>,
    theme: &Theme,
    area: Rect,
    buffer: &mut Buffer,
) {
    if area.is_empty() {
        return;
    }
    let inside = if area.height >= MIN_FRAMED_ROWS {
        section(theme, title, area, buffer)
    } else {
        area.inner(Margin::new(1, 0))
    };
    let rows =
        latest_first.flat_map(|entry| rows_of(&entry, theme, inside.width).into_iter().rev());
    let rows: Vec<_> = rows.take(inside.height.into()).collect();
    lines(rows.into_iter().rev(), inside, buffer);
}

/// Like [`draw_log`], but as a part of `scene`.
pub fn add_log<'a>(
    title: String,
    latest_first: impl Iterator<Item = LogEntry<'a>>,
    area: Rect,
    scene: &mut Scene<'a>,
) {
    let entries = Vec::from_iter(latest_first.take(area.height.into()));
    let content = (title, entries);
    scene.add(area, content, |(title, entries), theme, area, buffer| {
        draw_log(title, entries.iter().cloned(), theme, area, buffer);
    });
}

/// Wraps one entry, with the name in its player's colour.
fn rows_of(entry: &LogEntry, theme: &Theme, width: u16) -> Vec<Line<'static>> {
    let text = format!("{}{}", entry.name, entry.rest);
    let colour = theme.player(entry.player);
    let mut rows = highlighted(
        &text,
        width.saturating_sub(1),
        entry.style,
        0..entry.name.len(),
        colour,
    );
    // Continuation rows are indented, so that nobody can fake a line by another player.
    for row in rows.iter_mut().skip(1) {
        row.spans.insert(0, " ".into());
    }
    rows
}
