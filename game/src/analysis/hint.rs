//! Hints: the best move in a position, and why.

use super::Proof;
use crate::words::percent;
use crate::{Advice, Cell, Guess, GuessReason, Odds, Position};

/// A cell to open.
#[derive(Clone, Debug, PartialEq)]
pub struct Hint {
    /// The cell.
    pub cell: Cell,
    /// Its chance of a mine, from 0 to 1.
    pub risk: f64,
    /// Why it is safe, if numbers show that.
    pub proof: Option<Proof>,
    /// Why to open it, in plain words. It includes the sentences of the proof.
    pub text: String,
}

impl Hint {
    /// The hint for a board whose mines are laid only after the first move.
    pub fn first_move(cell: Cell) -> Self {
        Self {
            cell,
            risk: 0.0,
            proof: None,
            text: "Open any cell: the first one is always safe.".to_owned(),
        }
    }
}

impl Position {
    /// The safe cell that is easiest to see from `near`, or else the best guess. `odds` must be this
    /// position's. Returns `None` if only mines are left.
    pub fn hint(&self, odds: &Odds, near: Cell) -> Option<Hint> {
        if let Some((cell, proof)) = self.easiest_safe_cell(odds, near) {
            return Some(Hint {
                cell,
                risk: 0.0,
                text: format!("This cell is safe. {}", proof.text()),
                proof: Some(proof),
            });
        }
        let Advice::Guess(guess) = self.advise(near).ok()?? else {
            return None;
        };
        let least_risk = odds.iter().map(|(_, risk)| risk).fold(1.0, f64::min);
        let mut text = format!(
            "No cell is certainly safe. This is the best guess, with {}.",
            describe_risk(guess.risk, odds.is_exact())
        );
        if percent(guess.risk) > percent(least_risk) {
            text += &format!(" Another cell is safer, but {}.", guess.advantage());
        }
        Some(Hint {
            cell: guess.cell,
            risk: guess.risk,
            proof: None,
            text,
        })
    }
}

impl Guess {
    /// What makes this guess better than a safer one, as the end of a sentence.
    pub(super) fn advantage(&self) -> &'static str {
        match self.reason {
            GuessReason::Safest => "this choice has the lowest risk that is worth taking",
            GuessReason::WinsMost => "this choice wins in the most layouts that are still possible",
            GuessReason::Unavoidable => {
                "this choice is a 50/50 that must be guessed anyway, and its number may save another guess"
            }
            GuessReason::RevealsMost => "this choice is more likely to show a safe cell next",
        }
    }
}

/// A risk in words, such as "a 20% chance of a mine".
pub(super) fn describe_risk(risk: f64, is_exact: bool) -> String {
    let percent = percent(risk);
    let about = if is_exact { "" } else { "about " };
    let begins_with_vowel = matches!(percent, 8 | 11 | 18 | 80..=89);
    let article = if begins_with_vowel { "an" } else { "a" };
    format!("{about}{article} {percent}% chance of a mine")
}
