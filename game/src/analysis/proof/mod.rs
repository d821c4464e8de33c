//! Explains why a cell is certain, step by step, in the terms that a player would use.
//!
//! The solver only says that a cell is safe or a mine. This folder looks for the simplest reasoning
//! that shows it. It tries these in order:
//!
//! 1. `deductions` works forward from the numbers, easiest steps first, by the `rules` that players
//!    know: one number, a pair, a 1-2-1 and so on.
//! 2. It supposes the opposite, and works forward until some number cannot be satisfied.
//! 3. It asks the solver for a few numbers that decide the cell when they are taken together.
//! 4. `mine_count` uses the number of mines that are left.
//!
//! `sentences` puts each step into words.

mod deductions;
mod mine_count;
mod rules;
mod sentences;

use super::Pattern;
use crate::{Cell, Odds, Position, Tile};
pub(super) use deductions::Deductions;

/// In choosing which safe cell to show, each unit of a proof's cost counts as this many cells of
/// distance from where the player is looking.
const DISTANCE_PER_COST: u32 = 2;
/// If no cell is safe by the easy rules, so many of the nearest safe cells are compared.
const MAX_HARD_CELLS_COMPARED: usize = 6;

/// Why a cell is certain.
#[derive(Clone, Debug, PartialEq)]
pub struct Proof {
    /// The hardest kind of reasoning that it needs.
    pub pattern: Pattern,
    /// Each step relies only on the board and on the steps before it. The last decides the cell.
    pub steps: Vec<ProofStep>,
}

/// One step of a [`Proof`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProofStep {
    /// The numbers that it uses.
    pub numbers: Vec<Cell>,
    /// The mines around those numbers that it takes as known.
    pub known_mines: Vec<Cell>,
    /// The cells that it shows to be safe.
    pub safe: Vec<Cell>,
    /// The cells that it shows to be mines.
    pub mines: Vec<Cell>,
    /// Whether its cells are only what would follow from a supposition, which a later step refutes.
    pub is_supposed: bool,
    /// The step in one sentence.
    pub text: String,
}

impl Proof {
    /// The cells that it shows to be mines if `are_mines`, and otherwise its safe cells.
    pub fn cells(&self, are_mines: bool) -> impl Iterator<Item = Cell> {
        let facts = self.steps.iter().filter(|step| !step.is_supposed);
        let cells = facts.flat_map(move |step| if are_mines { &step.mines } else { &step.safe });
        cells.copied()
    }

    /// The sentences of all its steps.
    pub fn text(&self) -> String {
        let sentences: Vec<_> = self.steps.iter().map(|step| &step.text[..]).collect();
        sentences.join(" ")
    }

    /// Orders proofs from the simplest.
    pub(super) fn difficulty(&self) -> (Pattern, usize, usize) {
        let numbers = self.steps.iter().map(|step| step.numbers.len()).sum();
        (self.pattern, self.steps.len(), numbers)
    }
}

impl Position {
    /// Explains why a hidden cell is safe, or a mine. Returns `None` if neither is certain.
    ///
    /// ```
    /// use sweepers_game::{Pattern, PositionFile};
    ///
    /// let position = PositionFile::read(b"#####\n#121#\n")?.position(2);
    /// let proof = position.size().cell(2, 0).and_then(|cell| position.prove(cell)).ok_or("not certain")?;
    /// assert_eq!((proof.pattern, proof.cells(true).count()), (Pattern::OneTwoOne, 2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn prove(&self, cell: Cell) -> Option<Proof> {
        self.prove_with_odds(&self.odds().ok()?, cell)
    }

    /// Like [`Position::prove`], for a caller that already has the odds.
    pub(super) fn prove_with_odds(&self, odds: &Odds, cell: Cell) -> Option<Proof> {
        let risk = odds.chance(cell)?;
        let is_certain = risk == 0.0 || risk == 1.0;
        if !is_certain || self.tile(cell) != Tile::Hidden {
            return None;
        }
        let mut deductions = Deductions::around(self, cell);
        deductions.run_until_known(cell);
        Some(deductions.prove(cell, risk == 1.0))
    }

    /// The safe cell that a player who is looking at `near` would find most easily, and its proof.
    /// Returns `None` if no cell is safe.
    pub(super) fn easiest_safe_cell(&self, odds: &Odds, near: Cell) -> Option<(Cell, Proof)> {
        let distance = |cell| self.size().distance(cell, near);
        let mut safe_cells: Vec<_> = odds.safe_cells().collect();
        safe_cells.sort_by_key(|&cell| distance(cell));

        let mut deductions = Deductions::around(self, *safe_cells.first()?);
        deductions.run_to_the_end();
        let easiest = deductions.safe_cells().min_by_key(|&(cell, cost)| {
            let effort = cost.saturating_mul(DISTANCE_PER_COST);
            effort.saturating_add(distance(cell))
        });
        match easiest {
            Some((cell, _)) => safe_cells = vec![cell],
            None => safe_cells.truncate(MAX_HARD_CELLS_COMPARED),
        }
        safe_cells
            .into_iter()
            .map(|cell| (cell, deductions.prove(cell, false)))
            .min_by_key(|(_, proof)| proof.difficulty())
    }
}
