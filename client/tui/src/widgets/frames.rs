//! Boxes.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::{Block, Clear, Padding, Widget};

use crate::theme::Theme;

pub fn centred(area: Rect, width: u16, height: u16) -> Rect {
    let (width, height) = (width.min(area.width), height.min(area.height));
    Rect::new(area.x + (area.width - width) / 2, area.y + (area.height - height) / 2, width, height)
}

pub fn frame(theme: &Theme) -> Block<'static> {
    Block::bordered().border_set(theme.glyphs.border).border_style(theme.dim())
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
