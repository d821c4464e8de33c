//! How large a cell is on the screen.

use ratatui::layout::Rect;

/// The distance from one cell to the next, in terminal columns and rows. A glyph can only be
/// centred in an odd number of characters. So if a distance is even, its last character is split
/// between the two neighbours with a half block. A corner cannot be split four ways, so at most one
/// of the two distances is even.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    pub width: u16,
    pub height: u16,
}

impl Default for Scale {
    fn default() -> Self {
        Self::ALL[0]
    }
}

impl Scale {
    /// Every scale, smallest first.
    pub const ALL: [Self; 6] = [
        Self::new(2, 1),
        Self::new(3, 1),
        Self::new(3, 2),
        Self::new(5, 2),
        Self::new(7, 3),
        Self::new(9, 4),
    ];

    const fn new(width: u16, height: u16) -> Self {
        Self { width, height }
    }

    /// The columns and rows that a cell does not share with a neighbour.
    pub fn inside(self) -> (u16, u16) {
        let own = |side: u16| side - 1 + side % 2;
        (own(self.width), own(self.height))
    }

    /// The offset of a cell's glyph from its top left corner.
    pub fn middle(self) -> (u16, u16) {
        (self.inside().0 / 2, self.inside().1 / 2)
    }

    /// The columns and rows that the board's edge adds to its cells. That is one on each side,
    /// except where the last cell's shared character serves as the edge.
    pub fn edge(self) -> (u16, u16) {
        (1 + self.width % 2, 1 + self.height % 2)
    }

    /// The part of a board's `area` that is left for its cells.
    pub fn inside_edge(self, area: Rect) -> Rect {
        let (edge_width, edge_height) = self.edge();
        Rect::new(
            area.x + 1,
            area.y + 1,
            area.width.saturating_sub(edge_width),
            area.height.saturating_sub(edge_height),
        )
    }

    /// The columns and rows that a board of so many cells takes, including its edge.
    pub fn framed(self, (columns, rows): (u32, u32)) -> (u16, u16) {
        (
            columns as u16 * self.width + self.edge().0,
            rows as u16 * self.height + self.edge().1,
        )
    }
}
