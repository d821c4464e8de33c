//! Two compact ways to hold a set of cells: as a bit set, and as runs of consecutive cells.

use serde::{Deserialize, Serialize};

use crate::{Cell, Size};

/// A set of cells, with one bit for each cell of the board.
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

    /// Adds a cell, and returns whether it was not in the set before.
    pub fn insert(&mut self, cell: Cell) -> bool {
        let is_new = !self.contains(cell);
        self.0[cell.index() / 64] |= 1 << (cell.0 % 64);
        is_new
    }
}

/// A set of cells, as runs of consecutive indices. Each run is its first index and its length. This
/// keeps a large flood small when it is stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Runs(Vec<(u32, u32)>);

impl Runs {
    pub fn new(mut cells: Vec<Cell>) -> Self {
        cells.sort_unstable();
        let runs = cells.chunk_by(|a, b| a.0 + 1 == b.0);
        Self(runs.map(|run| (run[0].0, run.len() as u32)).collect())
    }

    /// The cells, in reading order.
    pub fn iter(&self) -> impl Iterator<Item = Cell> + '_ {
        self.0
            .iter()
            .flat_map(|&(first, length)| first..first + length)
            .map(Cell)
    }
}
