//! What a drill asks, and what it says to each answer.

use super::Drill;
use crate::analysis::Proof;
use crate::analysis::hint::describe_risk;
use crate::words::count;
use crate::{Cell, Odds, Position, Tile};

/// The response to choosing one cell of a drill.
#[derive(Clone, Debug)]
pub struct DrillAnswer {
    /// The chosen cell.
    pub cell: Cell,
    /// Whether the numbers prove what the drill asked for. A lucky guess is not right.
    pub is_right: bool,
    /// Why the answer is right or wrong.
    pub text: String,
    /// The proof to show with it. `None` means the drill's [`Drill::solution`].
    pub proof: Option<Proof>,
}

impl Drill {
    /// The task, in words.
    pub fn question(&self) -> String {
        let task = if self.asks_for_a_mine() {
            "Flag a cell that must be a mine."
        } else {
            "Open a cell that must be safe."
        };
        format!("{task} The board has {}.", count(self.mines(), "mine"))
    }

    /// The response to each hidden cell, in reading order.
    pub fn answers(&self) -> Vec<DrillAnswer> {
        let position = self.position();
        let (Ok(odds), Some(solution)) = (position.odds(), self.solution()) else {
            return Vec::new();
        };
        let cells = position.size().cells();
        cells
            .filter(|&cell| position.tile(cell) == Tile::Hidden)
            .map(|cell| self.answer(&position, &odds, &solution, cell))
            .collect()
    }

    fn answer(
        &self,
        position: &Position,
        odds: &Odds,
        solution: &Proof,
        cell: Cell,
    ) -> DrillAnswer {
        let wants_mine = self.asks_for_a_mine();
        let (wanted, opposite) = if wants_mine {
            ("a mine", "safe")
        } else {
            ("safe", "a mine")
        };
        let risk = odds.chance(cell).unwrap_or_default();
        let is_right = risk == if wants_mine { 1.0 } else { 0.0 };
        let own_proof = position.prove_with_odds(odds, cell);

        let (text, proof) = match own_proof {
            None => (self.why_uncertain(position, cell, risk, odds), None),
            Some(proof) if !is_right => (format!("That cell must be {opposite}."), Some(proof)),
            Some(_) if solution.cells(wants_mine).any(|other| other == cell) => {
                (format!("That cell must be {wanted}."), None)
            }
            Some(proof) if proof.pattern == solution.pattern => {
                (format!("That cell must be {wanted}."), Some(proof))
            }
            // The drill teaches its own pattern, even to a player who has found another way.
            Some(_) => {
                let text = format!("That cell must be {wanted} too. This is the pattern to see.");
                (text, None)
            }
        };
        DrillAnswer {
            cell,
            is_right,
            text,
            proof,
        }
    }

    fn why_uncertain(&self, position: &Position, cell: Cell, risk: f64, odds: &Odds) -> String {
        let mut neighbors = position.size().neighbors(cell);
        let cause = if neighbors.any(|neighbor| position.tile(neighbor).is_open()) {
            "The numbers around that cell allow it to be safe or a mine"
        } else {
            "No number touches that cell"
        };
        format!("{cause}: it has {}.", describe_risk(risk, odds.is_exact()))
    }
}
