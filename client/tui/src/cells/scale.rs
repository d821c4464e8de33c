//! How large a cell is on the screen.

/// Columns and rows from one cell to the next. Along a side that is even, neighbours share the
/// character between them, which leaves a digit in the very middle. A corner cannot be shared, so
/// at most one side is even.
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
    /// From the smallest.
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

    /// The columns and rows that a cell has to itself.
    pub fn inside(self) -> (u16, u16) {
        let own = |side: u16| side - 1 + side % 2;
        (own(self.width), own(self.height))
    }

    /// Where a cell's glyph is, from its corner.
    pub fn middle(self) -> (u16, u16) {
        (self.inside().0 / 2, self.inside().1 / 2)
    }

    /// What the board's edge adds to its cells. A shared character is the edge on its side.
    pub fn edge(self) -> (u16, u16) {
        (1 + self.width % 2, 1 + self.height % 2)
    }

    /// The size of so many cells, with the edge.
    pub fn framed(self, (columns, rows): (u32, u32)) -> (u16, u16) {
        (
            columns as u16 * self.width + self.edge().0,
            rows as u16 * self.height + self.edge().1,
        )
    }
}
