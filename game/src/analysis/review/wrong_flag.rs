//! Traces a mine back to the flag that made it look safe.

use crate::analysis::Proof;
use crate::{Cell, Layout, Millis, Odds, Position, Size, Tile};

/// A flag on a safe cell, and how things stood when it was set.
#[derive(Clone, Debug)]
pub struct WrongFlag {
    /// The flagged cell.
    pub cell: Cell,
    /// The stage's clock when the flag was set.
    pub at: Millis,
    /// The index of the first move after that.
    pub next_move: usize,
    /// The cell's chance of a mine when the flag was set.
    pub risk: f64,
    /// Why it was safe, if that was already certain.
    pub proof: Option<Proof>,
}

/// A flag on the board, and when it was set.
#[derive(Clone, Copy)]
pub(super) struct PlacedFlag {
    pub cell: Cell,
    pub at: Millis,
    /// The index of the first move after it was set.
    pub next_move: usize,
    /// How many cells were uncovered by then.
    pub uncovered_count: usize,
}

impl PlacedFlag {
    /// Judges setting this flag in `position`.
    pub fn judge(self, position: &Position) -> Option<WrongFlag> {
        let odds = position.odds().ok()?;
        Some(WrongFlag {
            cell: self.cell,
            at: self.at,
            next_move: self.next_move,
            risk: odds.chance(self.cell)?,
            proof: position.prove_with_odds(&odds, self.cell),
        })
    }
}

/// The flags around a number that seemed to have all of its mines, although `mine` was beside it.
/// One of them must be wrong. For a chord, that number is the one on which it was made.
pub(super) fn suspects(size: Size, tiles: &[Tile], mine: Cell, chord: Option<Cell>) -> Vec<Cell> {
    let tile = |cell: Cell| tiles[cell.index()];
    let seems_satisfied = |&number: &Cell| {
        let marked = size
            .neighbors(number)
            .filter(|&it| tile(it).counts_as_mine());
        tile(number) == Tile::Open(marked.count() as u8)
    };
    let Some(number) = chord.or_else(|| size.neighbors(mine).find(seems_satisfied)) else {
        return Vec::new();
    };
    let neighbors = size.neighbors(number);
    neighbors.filter(|&cell| tile(cell) == Tile::Flag).collect()
}

/// The wrong one among some suspects, and of several the first that was set. Without the solution
/// it may be impossible to tell.
pub(super) fn identify(
    suspects: &[PlacedFlag],
    odds: &Odds,
    solution: Option<&Layout>,
) -> Option<PlacedFlag> {
    let may_be_safe = |flag: &&PlacedFlag| odds.chance(flag.cell) != Some(1.0);
    let doubtful: Vec<_> = suspects.iter().filter(may_be_safe).copied().collect();
    let is_wrong = |flag: &&PlacedFlag| match solution {
        Some(layout) => !layout.is_mine(flag.cell),
        None => doubtful.len() == 1 || odds.chance(flag.cell) == Some(0.0),
    };
    let wrong = doubtful.iter().filter(is_wrong);
    wrong.min_by_key(|flag| flag.at).copied()
}
