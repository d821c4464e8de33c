//! Draws framed boxes, and divides the areas that they occupy.

use std::borrow::Cow;

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Block, Clear, Padding, Widget};

use crate::scene::Scene;
use crate::theme::Theme;

/// What the frame and the padding of a [`panel`] take on each side.
pub const PANEL_MARGIN: Margin = Margin::new(2, 1);
/// A [`section`] that is narrower than this has no padding, because its text needs every column.
const MIN_PADDED_WIDTH: u16 = 24;

/// A rectangle of the given size in the middle of `area`, shrunk to fit if necessary.
pub fn centred(area: Rect, width: u16, height: u16) -> Rect {
    let width = width.min(area.width);
    let height = height.min(area.height);
    Rect::new(
        area.x + (area.width - width) / 2,
        area.y + (area.height - height) / 2,
        width,
        height,
    )
}

/// The bottom row of `area`, or an empty rectangle if it has none.
pub fn last_row(area: Rect) -> Rect {
    area.rows().next_back().unwrap_or_default()
}

pub fn frame(theme: &Theme) -> Block<'static> {
    Block::bordered()
        .border_set(theme.glyphs.border)
        .border_style(theme.faint())
}

/// Draws a titled box that covers whatever was in `area`. Returns the area inside it.
pub fn panel(theme: &Theme, title: &str, area: Rect, buffer: &mut Buffer) -> Rect {
    let title = Line::styled(format!(" {title} "), theme.accent().bold());
    let block = frame(theme)
        .border_style(theme.accent())
        .title(title)
        .style(theme.base())
        .padding(Padding::horizontal(1));
    let inside = block.inner(area);
    Clear.render(area, buffer);
    block.render(area, buffer);
    inside
}

/// Draws a titled box that is part of a screen's layout, without clearing `area`. Returns the area
/// inside it.
pub fn section(theme: &Theme, title: &str, area: Rect, buffer: &mut Buffer) -> Rect {
    let mut block = frame(theme);
    if !title.is_empty() {
        block = block.title(Line::styled(format!(" {title} "), theme.dim().bold()));
    }
    block.render(area, buffer);
    inside_section(area)
}

/// Like [`section`], but as a part of `scene`.
pub fn add_section<'a>(title: impl Into<Cow<'a, str>>, area: Rect, scene: &mut Scene<'a>) -> Rect {
    scene.add(area, title.into(), |title, theme, area, buffer| {
        section(theme, title, area, buffer);
    });
    inside_section(area)
}

fn inside_section(area: Rect) -> Rect {
    let padding = Padding::horizontal(u16::from(area.width >= MIN_PADDED_WIDTH));
    Block::bordered().padding(padding).inner(area)
}

/// Removes up to `rows` rows from the top of `area`, and returns them.
pub fn take_top(area: &mut Rect, rows: u16) -> Rect {
    let top = Rect {
        height: rows.min(area.height),
        ..*area
    };
    area.y = top.bottom();
    area.height -= top.height;
    top
}
