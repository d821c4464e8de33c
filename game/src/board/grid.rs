//! The geometry of a board: its size, its cells, and which cells are neighbours.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::SettingsError;

/// The longest side of a board. It keeps a whole board within one gRPC message.
pub const MAX_SIDE: u32 = 512;

/// Sets of a cell's neighbours, with one bit for each of the eight in reading order, lowest bit first.
pub(crate) mod neighbor_bits {
    pub const TOP_ROW: u8 = 0b0000_0111;
    pub const BOTTOM_ROW: u8 = 0b1110_0000;
    pub const LEFT_COLUMN: u8 = 0b0010_1001;
    pub const RIGHT_COLUMN: u8 = 0b1001_0100;
}

/// A cell of a board. It is only an index, so it takes the board's [`Size`] to find its column and
/// row. Cells compare in reading order.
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
    /// The smallest board, which has one cell.
    pub const MIN: Self = Self {
        width: 1,
        height: 1,
    };

    /// Fails unless both sides are from 1 to [`MAX_SIDE`].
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

    /// The number of steps between two cells, if a diagonal step counts as one.
    pub fn distance(self, a: Cell, b: Cell) -> u32 {
        let (ax, ay) = self.xy(a);
        let (bx, by) = self.xy(b);
        ax.abs_diff(bx).max(ay.abs_diff(by))
    }

    /// Every cell, in reading order.
    pub fn cells(self) -> impl DoubleEndedIterator<Item = Cell> + Clone {
        (0..self.area()).map(Cell)
    }

    /// The up to eight cells around `cell`, in reading order.
    #[inline]
    pub fn neighbors(self, cell: Cell) -> impl Iterator<Item = Cell> + Clone {
        let (x, y) = self.xy(cell);
        let mut on_board = u8::MAX;
        for (at_edge, beyond_edge) in [
            (y == 0, neighbor_bits::TOP_ROW),
            (x == 0, neighbor_bits::LEFT_COLUMN),
            (x + 1 == self.width, neighbor_bits::RIGHT_COLUMN),
            (y + 1 == self.height, neighbor_bits::BOTTOM_ROW),
        ] {
            if at_edge {
                on_board &= !beyond_edge;
            }
        }
        // The indices of neighbours that are off the board may wrap around, but are never returned.
        let above = cell.0.wrapping_sub(self.width);
        let below = cell.0 + self.width;
        let indices = [
            above.wrapping_sub(1),
            above,
            above.wrapping_add(1),
            cell.0.wrapping_sub(1),
            cell.0 + 1,
            below - 1,
            below,
            below + 1,
        ];
        // Each step returns the neighbour of the lowest set bit, and clears that bit.
        std::iter::from_fn(move || {
            let index = indices.get(on_board.trailing_zeros() as usize)?;
            on_board &= on_board - 1;
            Some(Cell(*index))
        })
    }

    /// The cells at most `radius` columns and rows from `cell`, itself included, in reading order.
    pub fn block(self, cell: Cell, radius: u32) -> impl Iterator<Item = Cell> + Clone {
        let (x, y) = self.xy(cell);
        let span = move |centre: u32, side: u32| {
            centre.saturating_sub(radius)..=centre.saturating_add(radius).min(side - 1)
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
