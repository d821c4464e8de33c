//! A board's shape, and the places on it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::SettingsError;

/// The longest side of a board. It keeps a whole board within one gRPC message.
pub const MAX_SIDE: u32 = 512;

/// A place on a board of some [`Size`]. Cells compare in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Cell(pub(crate) u32);

impl Cell {
    /// The cell's number in reading order, from 0.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A board's width and height, each from 1 to [`MAX_SIDE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "(u32, u32)", into = "(u32, u32)")]
pub struct Size {
    pub(crate) width: u32,
    pub(crate) height: u32,
}

impl Size {
    /// One cell.
    pub const MIN: Self = Self {
        width: 1,
        height: 1,
    };

    /// Checks both sides.
    pub fn new(width: u32, height: u32) -> Result<Self, SettingsError> {
        SettingsError::check("the width", width, 1, MAX_SIDE)?;
        SettingsError::check("the height", height, 1, MAX_SIDE)?;
        Ok(Self { width, height })
    }

    /// The number of columns.
    pub fn width(self) -> u32 {
        self.width
    }

    /// The number of rows.
    pub fn height(self) -> u32 {
        self.height
    }

    /// The number of cells.
    pub fn area(self) -> u32 {
        self.width * self.height
    }

    /// The cell in column `x` and row `y`, both from 0, if it is on the board.
    pub fn cell(self, x: u32, y: u32) -> Option<Cell> {
        (x < self.width && y < self.height).then(|| Cell(y * self.width + x))
    }

    /// A cell's column and row.
    pub fn xy(self, cell: Cell) -> (u32, u32) {
        (cell.0 % self.width, cell.0 / self.width)
    }

    /// The steps from one cell to another, for a king.
    pub fn distance(self, a: Cell, b: Cell) -> u32 {
        let (a, b) = (self.xy(a), self.xy(b));
        a.0.abs_diff(b.0).max(a.1.abs_diff(b.1))
    }

    /// Every cell, in reading order.
    pub fn cells(self) -> impl DoubleEndedIterator<Item = Cell> + Clone {
        (0..self.area()).map(Cell)
    }

    /// The up to eight cells around `cell`, in reading order.
    #[inline]
    pub fn neighbors(self, cell: Cell) -> impl Iterator<Item = Cell> + Clone {
        let (x, y) = self.xy(cell);
        let (at, width) = (cell.0, self.width);
        let mut present = 0b1111_1111_u8;
        for (at_edge, beyond) in [
            (y == 0, 0b0000_0111),
            (x == 0, 0b0010_1001),
            (x + 1 == width, 0b1001_0100),
            (y + 1 == self.height, 0b1110_0000),
        ] {
            present &= if at_edge { !beyond } else { !0 };
        }
        let (above, below) = (at.wrapping_sub(width), at + width);
        let before = |cell: u32| cell.wrapping_sub(1);
        let around = [
            before(above),
            above,
            above.wrapping_add(1),
            before(at),
            at + 1,
            below - 1,
            below,
            below + 1,
        ];
        std::iter::from_fn(move || {
            let next = around.get(present.trailing_zeros() as usize)?;
            present &= present - 1;
            Some(Cell(*next))
        })
    }

    /// The cells at most `radius` columns and rows from `cell`, itself included, in reading order.
    pub fn block(self, cell: Cell, radius: u32) -> impl Iterator<Item = Cell> + Clone {
        let (x, y) = self.xy(cell);
        let span = move |at: u32, side: u32| {
            at.saturating_sub(radius)..=at.saturating_add(radius).min(side - 1)
        };
        span(y, self.height)
            .flat_map(move |y| span(x, self.width).map(move |x| Cell(y * self.width + x)))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl TryFrom<(u32, u32)> for Size {
    type Error = SettingsError;

    fn try_from((width, height): (u32, u32)) -> Result<Self, SettingsError> {
        Self::new(width, height)
    }
}

impl From<Size> for (u32, u32) {
    fn from(size: Size) -> Self {
        (size.width, size.height)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbors_are_the_block_without_its_centre() {
        for (width, height) in [(1, 1), (1, 4), (4, 1), (2, 2), (5, 4)] {
            let size = Size::new(width, height).unwrap();
            for cell in size.cells() {
                let expected: Vec<_> = size.block(cell, 1).filter(|&near| near != cell).collect();
                assert_eq!(size.neighbors(cell).collect::<Vec<_>>(), expected);
            }
        }
    }
}
