//! Two compact ways to hold many cells.

use serde::{Deserialize, Serialize};

use crate::{Cell, Size};

/// One bit a cell.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CellSet(Vec<u64>);

impl CellSet {
    pub fn new(size: Size) -> Self {
        Self(vec![0; size.area().div_ceil(64) as usize])
    }

    pub fn contains(&self, cell: Cell) -> bool {
        self.0
            .get(cell.index() / 64)
            .is_some_and(|word| word >> (cell.0 % 64) & 1 == 1)
    }

    /// Returns whether the cell is new.
    pub fn insert(&mut self, cell: Cell) -> bool {
        let new = !self.contains(cell);
        self.0[cell.index() / 64] |= 1 << (cell.0 % 64);
        new
    }
}

/// Cells in reading order, as pairs of a first cell and a length.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Runs(Vec<(u32, u32)>);

impl Runs {
    pub fn new(mut cells: Vec<Cell>) -> Self {
        cells.sort_unstable();
        Self(
            cells
                .chunk_by(|a, b| a.0 + 1 == b.0)
                .map(|run| (run[0].0, run.len() as u32))
                .collect(),
        )
    }

    pub fn iter(&self) -> impl Iterator<Item = Cell> + '_ {
        self.0
            .iter()
            .flat_map(|&(first, length)| first..first + length)
            .map(Cell)
    }
}
