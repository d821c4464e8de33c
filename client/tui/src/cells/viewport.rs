//! The part of a board that is in view. It scrolls, and converts between cells and positions on the
//! screen.

use ratatui::layout::Rect;
use sweepers_game::Size;

use super::scale::Scale;

/// How many cells beyond the cursor are kept in view.
const SCROLL_MARGIN: u32 = 2;

#[derive(Default)]
pub struct Viewport {
    pub scale: Scale,
    /// Where the cells are on the screen, without the board's edge.
    pub area: Rect,
    /// The cell at the top left.
    pub origin: (u32, u32),
    /// The width and height of the whole board, in cells.
    board_size: (u32, u32),
    /// A cell to scroll into view at the next frame.
    to_show: Option<(u32, u32)>,
}

impl Viewport {
    /// Columns and rows of cells in view.
    pub fn span(&self) -> (u32, u32) {
        (
            u32::from(self.area.width / self.scale.width).min(self.board_size.0),
            u32::from(self.area.height / self.scale.height).min(self.board_size.1),
        )
    }

    /// The cells in view, in reading order.
    pub fn cells(&self) -> impl Iterator<Item = (u32, u32)> + use<> {
        let (left, top) = self.origin;
        let (columns, rows) = self.span();
        (top..top + rows).flat_map(move |y| (left..left + columns).map(move |x| (x, y)))
    }

    /// Each row of the board that is in view, with its place on the screen.
    pub fn rows(&self) -> impl Iterator<Item = (u32, Rect)> {
        let Scale { width, height } = self.scale;
        let (columns, rows) = self.span();
        (0..rows).map(move |index| {
            let top = self.area.y + index as u16 * height;
            let area = Rect::new(self.area.x, top, columns as u16 * width, height);
            (self.origin.1 + index, area)
        })
    }

    /// Whether the board is too large to be shown whole.
    pub fn scrolls(&self) -> bool {
        self.span() != self.board_size
    }

    /// Sets the area and the scale for this frame, and scrolls as needed. If either has changed
    /// size, `cursor` is kept in view.
    pub fn place(&mut self, area: Rect, scale: Scale, size: Size, cursor: (u32, u32)) {
        if (self.area.as_size(), self.scale) != (area.as_size(), scale) {
            self.to_show.get_or_insert(cursor);
        }
        self.area = area;
        self.scale = scale;
        self.board_size = size.into();
        let span = self.span();
        if let Some((x, y)) = self.to_show.take() {
            self.origin = (
                scroll_to_show(self.origin.0, span.0, x),
                scroll_to_show(self.origin.1, span.1, y),
            );
        }
        self.origin = (
            self.origin.0.min(self.board_size.0 - span.0),
            self.origin.1.min(self.board_size.1 - span.1),
        );
    }

    /// Brings a cell into view at the next frame.
    pub fn follow(&mut self, cell: (u32, u32)) {
        self.to_show = Some(cell);
    }

    pub fn scroll(&mut self, dx: i32, dy: i32) {
        let span = self.span();
        let (x, y) = self.origin;
        self.origin = (
            x.saturating_add_signed(dx).min(self.board_size.0 - span.0),
            y.saturating_add_signed(dy).min(self.board_size.1 - span.1),
        );
    }

    /// The top left corner of a cell on the screen, if it is in view.
    pub fn corner_of(&self, (x, y): (u32, u32)) -> Option<(u16, u16)> {
        let column = x.checked_sub(self.origin.0)?;
        let row = y.checked_sub(self.origin.1)?;
        let (columns, rows) = self.span();
        if column >= columns || row >= rows {
            return None;
        }
        Some((
            self.area.x + column as u16 * self.scale.width,
            self.area.y + row as u16 * self.scale.height,
        ))
    }

    /// The cell at a position on the screen, if there is one.
    pub fn cell_at(&self, column: u16, row: u16) -> Option<(u32, u32)> {
        let x = u32::from(column.checked_sub(self.area.x)? / self.scale.width);
        let y = u32::from(row.checked_sub(self.area.y)? / self.scale.height);
        let (columns, rows) = self.span();
        (x < columns && y < rows).then_some((self.origin.0 + x, self.origin.1 + y))
    }
}

/// Scrolls one axis, on which `span` cells from `first` on are in view, and returns the new first
/// cell. It scrolls as little as is needed to show `target`, but centres a target that is far away.
fn scroll_to_show(first: u32, span: u32, target: u32) -> u32 {
    let margin = SCROLL_MARGIN.min(span.saturating_sub(1) / 2);
    let nearest = first
        .min(target.saturating_sub(margin))
        .max((target + margin + 1).saturating_sub(span));
    if nearest.abs_diff(first) > span / 2 {
        target.saturating_sub(span / 2)
    } else {
        nearest
    }
}
