//! Proofs that need the number of mines that are left.
//!
//! A player looks for numbers that share no cell, and adds up the mines that they need. If that is
//! all the mines that are left, every other cell is safe. If the rest just fill the other cells,
//! those are all mines.

use std::collections::BTreeSet;

use super::rules::Clue;
use super::{Proof, ProofStep};
use crate::words::count;
use crate::{Cell, Pattern, Position, Tile};

/// With more numbers than this, no player would add them up.
const MAX_CLUES: usize = 40;
/// The most sets of numbers that are tried.
const MAX_TRIES: u32 = 20_000;
/// A step highlights at most this many cells of each kind, which keeps a proof small on a huge board.
const MAX_CELLS_LISTED: usize = 200;

/// The proof for a cell that is certain, but not by the numbers alone.
pub(super) fn prove(position: &Position, cell: Cell, is_mine: bool) -> Proof {
    let size = position.size();
    let mut clues: Vec<_> = size
        .cells()
        .filter_map(|cell| Clue::at(position, cell))
        .collect();
    let (safe, mines) = position.decided_by_numbers();
    let cells_showing = |tile| size.cells().filter(move |&it| position.tile(it) == tile);
    let found = mines.len() + cells_showing(Tile::Exploded).count();
    let mines_left = position.mines().saturating_sub(found as u32);
    let unknown_count = cells_showing(Tile::Hidden).count() - safe.len() - mines.len();

    let mut steps = Vec::new();
    if !mines.is_empty() || !safe.is_empty() {
        steps.push(counting_step(position, &safe, &mines, found));
    }
    for clue in &mut clues {
        for neighbor in clue.unknown.clone() {
            if mines.binary_search(&neighbor).is_ok() {
                clue.decide(neighbor, true);
            } else if safe.binary_search(&neighbor).is_ok() {
                clue.decide(neighbor, false);
            }
        }
    }
    clues.retain(|clue| !clue.unknown.is_empty() && !clue.unknown.contains(&cell));

    // For a mine, the same sum is done with the safe cells that are left.
    let share = |clue: &Clue| match is_mine {
        false => clue.mines_needed as u32,
        true => clue.unknown.len() as u32 - clue.mines_needed as u32,
    };
    let total = match is_mine {
        false => mines_left,
        true => (unknown_count as u32).saturating_sub(mines_left),
    };
    let shares: Vec<_> = clues.iter().map(|clue| (clue, share(clue))).collect();
    let mut tries = MAX_TRIES;
    let chosen = match shares.len() {
        ..=MAX_CLUES => find_disjoint(&shares, total, &BTreeSet::new(), &mut tries),
        _ => None,
    };

    let mut last = ProofStep {
        text: conclusion(chosen.as_deref(), mines_left, is_mine),
        numbers: chosen.iter().flatten().map(|clue| clue.cell).collect(),
        ..ProofStep::default()
    };
    if is_mine {
        last.mines.push(cell);
    } else {
        last.safe.push(cell);
    }
    steps.push(last);
    Proof {
        pattern: Pattern::MineCount,
        steps,
    }
}

/// The step that sums up what the numbers show by themselves.
fn counting_step(position: &Position, safe: &[Cell], mines: &[Cell], found: usize) -> ProofStep {
    let listed = |cells: &[Cell]| cells[..cells.len().min(MAX_CELLS_LISTED)].to_vec();
    ProofStep {
        safe: listed(safe),
        mines: listed(mines),
        text: format!(
            "The numbers already show {found} of the board's {}.",
            count(position.mines(), "mine")
        ),
        ..ProofStep::default()
    }
}

/// Finds clues that share no cell with each other or with `used`, and whose shares add up to
/// `total`.
fn find_disjoint<'a>(
    shares: &[(&'a Clue, u32)],
    total: u32,
    used: &BTreeSet<Cell>,
    tries: &mut u32,
) -> Option<Vec<&'a Clue>> {
    if total == 0 {
        return Some(Vec::new());
    }
    for (index, &(clue, share)) in shares.iter().enumerate() {
        if share > total || !clue.unknown.is_disjoint(used) {
            continue;
        }
        *tries = tries.checked_sub(1)?;
        let used = used | &clue.unknown;
        if let Some(mut chosen) = find_disjoint(&shares[index + 1..], total - share, &used, tries) {
            chosen.push(clue);
            return Some(chosen);
        }
    }
    None
}

/// The last step's sentence. `chosen` is the numbers that were added up, if any were found.
fn conclusion(chosen: Option<&[&Clue]>, mines_left: u32, is_mine: bool) -> String {
    let left = match mines_left {
        1 => "1 mine is left".to_owned(),
        _ => format!("{mines_left} mines are left"),
    };
    let Some(chosen) = chosen else {
        let result = if is_mine {
            "puts one in this cell"
        } else {
            "leaves this cell safe"
        };
        return format!("{left}, and every layout with that many that fits the numbers {result}.");
    };
    let needed: i32 = chosen.iter().map(|clue| i32::from(clue.mines_needed)).sum();
    let (numbers, take, touch) = match chosen {
        [only] => (format!("the {}", only.number), "takes", "it does"),
        _ => (format!("these {} numbers", chosen.len()), "take", "they do"),
    };
    match (chosen, is_mine) {
        ([], false) => "No mine is left, so every other cell is safe.".to_owned(),
        ([], true) => format!("{left}, and only as many cells, so each of them is a mine."),
        (_, false) => format!(
            "{left} and {numbers} {take} {needed}, so every cell that {touch} not touch is safe."
        ),
        (_, true) => format!(
            "{left} and {numbers} {take} only {needed}, so every cell that {touch} not touch is a mine."
        ),
    }
}
