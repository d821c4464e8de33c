//! Reviews of games. `builder` judges each move as a game is replayed, `wrong_flag` finds the flag
//! behind a fatal move, and `sentences` puts it all into words. This file has the result, and what
//! it says about the game as a whole.

mod builder;
mod sentences;
mod wrong_flag;

use std::cmp::Reverse;
use std::collections::BTreeMap;

pub use builder::{Attempt, MoveTargets, ReviewBuilder};
pub use wrong_flag::WrongFlag;

use super::{Drill, Judgement, Pattern, Proof, Verdict};
use crate::{Cell, Guess, Millis, Tile};

const MAX_HESITATIONS: usize = 3;
/// A pause counts as a hesitation only if it is at least this long.
const MIN_HESITATION: Millis = 1_000;
/// It must also be this many times as long as the median pause.
const HESITATION_FACTOR: Millis = 3;
/// In choosing what to practise, a mistake weighs as much as this much thinking time.
const MISTAKE_PENALTY: Millis = 20_000;

/// One move that opened a cell or set off a mine.
#[derive(Clone, Debug)]
pub struct ReviewedMove {
    /// The cell that was judged, among the move's [`MoveTargets`].
    pub cell: Cell,
    /// For a chord, the number on which it was made.
    pub chord: Option<Cell>,
    /// The mine that it set off. In a chord, that need not be the cell that was judged.
    pub mine: Option<Cell>,
    /// The stage's clock when it was made.
    pub at: Millis,
    /// The thinking time: how long after the previous move this one came.
    pub thought: Millis,
    /// How the board just before this move differs from that before the previous one, in reading
    /// order. For the first move, how it differs from a hidden board.
    pub changes: Vec<(Cell, Tile)>,
    /// Its risk and its verdict.
    pub judgement: Judgement,
    /// Why the cell was safe or a mine. For a needless guess, why another cell was safe. After a
    /// wrong flag, why the flagged cell was safe, if that was certain.
    pub proof: Option<Proof>,
    /// For a guess when no cell was safe, what the solver would have guessed.
    pub advice: Option<Guess>,
    /// The flag that made the mine look safe.
    pub wrong_flag: Option<WrongFlag>,
    /// For a mistake, the part of the board in which to practise what was missed.
    pub drill: Option<Drill>,
}

/// The judged moves of a game.
#[derive(Clone, Debug)]
pub struct Review {
    /// The moves, in order.
    pub moves: Vec<ReviewedMove>,
    /// Whether the game was too long to review in full, so that its later moves are missing.
    pub is_cut_short: bool,
}

impl Review {
    /// The chance of surviving all of the game's guesses, forced or not.
    pub fn luck(&self) -> f64 {
        self.moves
            .iter()
            .map(|reviewed| reviewed.judgement)
            .filter(|judgement| matches!(judgement.verdict, Verdict::Forced | Verdict::Needless))
            .map(|judgement| 1.0 - judgement.risk)
            .product()
    }

    /// The few moves that took much longer than usual, as indices into [`Review::moves`], slowest
    /// first.
    pub fn hesitations(&self) -> Vec<usize> {
        let thinking_time = |index: usize| self.moves[index].thought;
        let mut indices: Vec<_> = (0..self.moves.len()).collect();
        indices.sort_by_key(|&index| Reverse(thinking_time(index)));
        let median = indices
            .get(indices.len() / 2)
            .map_or(0, |&index| thinking_time(index));
        let threshold = MIN_HESITATION.max(median.saturating_mul(HESITATION_FACTOR));
        indices.truncate(MAX_HESITATIONS);
        indices.retain(|&index| thinking_time(index) >= threshold);
        indices
    }

    /// The total thinking time of the moves for which `is_included` holds.
    fn thinking_time_on(&self, is_included: impl Fn(&ReviewedMove) -> bool) -> Millis {
        self.moves
            .iter()
            .filter(|reviewed| is_included(reviewed))
            .fold(0, |sum, reviewed| sum.saturating_add(reviewed.thought))
    }

    /// The pattern that has cost the player most, in mistakes and in time. A basic pattern counts
    /// only where the player missed it.
    pub fn worth_practising(&self) -> Option<Pattern> {
        let mut costs = BTreeMap::<Pattern, Millis>::new();
        for reviewed in &self.moves {
            let Some(proof) = &reviewed.proof else {
                continue;
            };
            let is_missed = reviewed.judgement.verdict.is_mistake();
            if proof.pattern.is_basic() && !is_missed {
                continue;
            }
            let cost = costs.entry(proof.pattern).or_default();
            *cost = cost.saturating_add(reviewed.thought);
            if is_missed {
                *cost = cost.saturating_add(MISTAKE_PENALTY);
            }
        }
        let (pattern, _) = costs.into_iter().max_by_key(|&(_, cost)| cost)?;
        Some(pattern)
    }
}
