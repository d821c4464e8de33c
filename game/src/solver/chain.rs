//! Finds a small set of constraints that proves a cell to be safe, or to be a mine.
//!
//! The probabilities say that a cell is certain, but not why. A *chain* is the explanation: a set
//! of constraints (open numbers) that decides the cell without the total mine count.
//!
//! A set of constraints proves a cell safe if no layout satisfies them with a mine in that cell, and
//! likewise the other way round. A backtracking search checks that. We take more and more of the
//! constraints nearest to the cell until they prove it, and then drop each that the proof can do
//! without. The result is known as a minimal unsatisfiable core.

use std::collections::HashMap;

/// The limit on the steps of one backtracking search. A proof that a person can follow takes far
/// fewer.
const MAX_SEARCH_STEPS: u32 = 20_000;
/// The most constraints that are considered together.
const MAX_CHAIN_LENGTH: usize = 64;
/// How many of the nearest constraints are tried, in turn.
const LENGTHS_TRIED: [usize; 6] = [2, 4, 8, 16, 32, MAX_CHAIN_LENGTH];

/// What one number says: exactly `mines_needed` of these cells are mines.
pub(crate) struct Constraint {
    pub mines_needed: i8,
    /// The caller may number the cells in any way.
    pub cells: Vec<usize>,
}

/// Returns the indices of some `constraints` which prove that `cell` is a mine, or that it is safe.
/// None of them can be left out. Returns `None` if no such set is found within the limits.
pub(crate) fn find_chain(
    constraints: &[Constraint],
    cell: usize,
    is_mine: bool,
) -> Option<Vec<usize>> {
    let proves = |indices: &[usize]| {
        let chosen = indices.iter().map(|&index| &constraints[index]);
        // Assume the opposite, and look for a layout.
        !LayoutSearch::new(chosen, cell).may_find_layout(0, !is_mine)
    };
    let nearest = nearest_first(constraints, cell);
    let length = LENGTHS_TRIED
        .into_iter()
        .map(|length| length.min(nearest.len()))
        .find(|&length| proves(&nearest[..length]))?;
    let mut chain = nearest[..length].to_vec();
    for position in (0..length).rev() {
        let left_out = chain.remove(position);
        if !proves(&chain) {
            chain.insert(position, left_out);
        }
    }
    Some(chain)
}

/// The indices of the constraints in breadth-first order: those that touch `start`, then those that
/// share a cell with them, and so on, until there are enough for the longest chain.
fn nearest_first(constraints: &[Constraint], start: usize) -> Vec<usize> {
    let mut found = Vec::new();
    let mut cells = vec![start];
    let mut next = 0;
    while next < cells.len() && found.len() < MAX_CHAIN_LENGTH {
        let cell = cells[next];
        next += 1;
        for (index, constraint) in constraints.iter().enumerate() {
            if !constraint.cells.contains(&cell) || found.contains(&index) {
                continue;
            }
            found.push(index);
            for &other in &constraint.cells {
                if !cells.contains(&other) {
                    cells.push(other);
                }
            }
        }
    }
    found
}

/// A backtracking search for a layout that satisfies some constraints.
struct LayoutSearch {
    /// For each cell, in the order in which they are assigned, the constraints that it is in.
    constraints_by_cell: Vec<Vec<usize>>,
    /// For each constraint, what is left of it after the assignments so far.
    remaining: Vec<Remaining>,
    steps_left: u32,
}

#[derive(Clone, Copy)]
struct Remaining {
    mines: i8,
    cells: i8,
}

impl LayoutSearch {
    /// Prepares a search that assigns `first_cell` first, at depth 0.
    fn new<'a>(constraints: impl Iterator<Item = &'a Constraint>, first_cell: usize) -> Self {
        let mut depth_of_cell = HashMap::from([(first_cell, 0)]);
        let mut constraints_by_cell = vec![Vec::new()];
        let mut remaining = Vec::new();
        for (index, constraint) in constraints.enumerate() {
            remaining.push(Remaining {
                mines: constraint.mines_needed,
                cells: constraint.cells.len() as i8,
            });
            for &cell in &constraint.cells {
                let next_depth = constraints_by_cell.len();
                let depth = *depth_of_cell.entry(cell).or_insert(next_depth);
                if depth == next_depth {
                    constraints_by_cell.push(Vec::new());
                }
                constraints_by_cell[depth].push(index);
            }
        }
        Self {
            constraints_by_cell,
            remaining,
            steps_left: MAX_SEARCH_STEPS,
        }
    }

    /// Whether the assignments so far can be completed if the cell at `depth` is as `is_mine` says.
    /// It also returns true once the steps have run out, so only false is a proof.
    fn may_find_layout(&mut self, depth: usize, is_mine: bool) -> bool {
        if depth == self.constraints_by_cell.len() || self.steps_left == 0 {
            return true;
        }
        self.steps_left -= 1;
        self.adjust_remaining(depth, is_mine, -1);
        let is_consistent = self.constraints_by_cell[depth].iter().all(|&index| {
            let Remaining { mines, cells } = self.remaining[index];
            (0..=cells).contains(&mines)
        });
        let found = is_consistent
            && (self.may_find_layout(depth + 1, false) || self.may_find_layout(depth + 1, true));
        self.adjust_remaining(depth, is_mine, 1);
        found
    }

    /// Takes the cell at `depth` out of its constraints if `change` is -1, or puts it back if it is 1.
    fn adjust_remaining(&mut self, depth: usize, is_mine: bool, change: i8) {
        for &index in &self.constraints_by_cell[depth] {
            let remaining = &mut self.remaining[index];
            remaining.mines += change * i8::from(is_mine);
            remaining.cells += change;
        }
    }
}
