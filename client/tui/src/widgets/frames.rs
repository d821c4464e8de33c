//! Boxes.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::{Block, Clear, Padding, Widget};

use crate::theme::Theme;

/// A narrower section needs every column.
const PADDED_FROM: u16 = 24;

pub fn centred(area: Rect, width: u16, height: u16) -> Rect {
    let (width, height) = (width.min(area.width), height.min(area.height));
    Rect::new(
        area.x + (area.width - width) / 2,
        area.y + (area.height - height) / 2,
        width,
        height,
    )
}

pub fn frame(theme: &Theme) -> Block<'static> {
    Block::bordered()
        .border_set(theme.glyphs.border)
        .border_style(theme.faint())
}

/// Clears `area` for a titled box, and returns its inside.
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

/// A titled box that is part of a screen, and does not lie over it. Returns its inside.
pub fn section(theme: &Theme, title: &str, area: Rect, buffer: &mut Buffer) -> Rect {
    let padding = Padding::horizontal(u16::from(area.width >= PADDED_FROM));
    let block = frame(theme)
        .title(Line::styled(format!(" {title} "), theme.dim().bold()))
        .padding(padding);
    let inside = block.inner(area);
    block.render(area, buffer);
    inside
}

/// Takes up to so many rows off the top of `area`.
pub fn take_top(area: &mut Rect, rows: u16) -> Rect {
    let top = Rect {
        height: rows.min(area.height),
        ..*area
    };
    (area.y, area.height) = (top.bottom(), area.height - top.height);
    top
}
