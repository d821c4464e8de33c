//! Which cells are on the screen, and where.

use ratatui::layout::Rect;
use sweepers_game::Size;

use super::scale::Scale;

/// Cells kept in view beyond the cursor.
const MARGIN: u32 = 2;

#[derive(Default)]
pub struct Viewport {
    pub scale: Scale,
    pub area: Rect,
    /// The cell at the top left.
    pub origin: (u32, u32),
    board: (u32, u32),
    to_show: Option<(u32, u32)>,
}

impl Viewport {
    /// Columns and rows of cells in view.
    pub fn span(&self) -> (u32, u32) {
        (
            u32::from(self.area.width / self.scale.width).min(self.board.0),
            u32::from(self.area.height / self.scale.height).min(self.board.1),
        )
    }

    /// The cells in view, in reading order.
    pub fn cells(&self) -> impl Iterator<Item = (u32, u32)> + use<> {
        let ((left, top), (columns, rows)) = (self.origin, self.span());
        (top..top + rows).flat_map(move |y| (left..left + columns).map(move |x| (x, y)))
    }

    pub fn scrolls(&self) -> bool {
        self.span() != self.board
    }

    /// Settles on `area` for this frame. `cursor` stays in view if the window has changed.
    pub fn place(&mut self, area: Rect, scale: Scale, size: Size, cursor: (u32, u32)) {
        if (self.area.as_size(), self.scale) != (area.as_size(), scale) {
            self.to_show.get_or_insert(cursor);
        }
        (self.area, self.scale, self.board) = (area, scale, size.into());
        let span = self.span();
        if let Some((x, y)) = self.to_show.take() {
            self.origin = (
                showing(self.origin.0, span.0, x),
                showing(self.origin.1, span.1, y),
            );
        }
        self.origin = (
            self.origin.0.min(self.board.0 - span.0),
            self.origin.1.min(self.board.1 - span.1),
        );
    }

    /// Brings a cell into view at the next frame.
    pub fn follow(&mut self, cell: (u32, u32)) {
        self.to_show = Some(cell);
    }

    pub fn scroll(&mut self, dx: i32, dy: i32) {
        let (span, (x, y)) = (self.span(), self.origin);
        self.origin = (
            x.saturating_add_signed(dx).min(self.board.0 - span.0),
            y.saturating_add_signed(dy).min(self.board.1 - span.1),
        );
    }

    /// The top left corner of a cell on the screen, if it is in view.
    pub fn corner_of(&self, (x, y): (u32, u32)) -> Option<(u16, u16)> {
        let (column, row, span) = (
            x.checked_sub(self.origin.0)?,
            y.checked_sub(self.origin.1)?,
            self.span(),
        );
        let corner = || {
            (
                self.area.x + column as u16 * self.scale.width,
                self.area.y + row as u16 * self.scale.height,
            )
        };
        (column < span.0 && row < span.1).then(corner)
    }

    pub fn cell_at(&self, column: u16, row: u16) -> Option<(u32, u32)> {
        let (x, y) = (
            column.checked_sub(self.area.x)? / self.scale.width,
            row.checked_sub(self.area.y)? / self.scale.height,
        );
        let (x, y, span) = (u32::from(x), u32::from(y), self.span());
        (x < span.0 && y < span.1).then_some((self.origin.0 + x, self.origin.1 + y))
    }
}

/// The first of `span` cells, moved as little as shows `target`. A far target is centred.
fn showing(first: u32, span: u32, target: u32) -> u32 {
    let margin = MARGIN.min(span.saturating_sub(1) / 2);
    let nearest = first
        .min(target.saturating_sub(margin))
        .max((target + margin + 1).saturating_sub(span));
    if nearest.abs_diff(first) > span / 2 {
        target.saturating_sub(span / 2)
    } else {
        nearest
    }
}
