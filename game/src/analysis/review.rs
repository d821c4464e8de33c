//! Reviews a game: judges each move, and sums up the player's luck, pauses and weak patterns.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::proof::Prover;
use super::{Judgement, Pattern, Proof, Verdict};
use crate::{Advice, Cell, Millis, Position};

/// Finding the best guess costs about a hundred times as much as the odds. After this many forced
/// guesses in one game, a guess is compared with the safest cell instead.
const MAX_GUESSES_SEARCHED: usize = 32;
const MAX_HESITATIONS: usize = 3;
/// A pause counts as a hesitation only if it is at least this long.
const MIN_HESITATION: Millis = 1_000;
/// It must also be this many times as long as the median pause.
const HESITATION_FACTOR: Millis = 3;
/// In choosing what to practise, a mistake weighs as much as this much thinking time.
const MISTAKE_PENALTY: Millis = 20_000;

/// The cells that a move tried to open.
#[derive(Clone, Debug)]
pub enum MoveTargets {
    /// The move tried all of these: one cell for an open, or several for a chord. The riskiest is
    /// judged.
    All(Vec<Cell>),
    /// The move opened one of these, but which is unknown, as when only its flood was recorded. The
    /// safest is judged.
    OneOf(Vec<Cell>),
}

/// One move that opened a cell or set off a mine.
#[derive(Clone, Debug)]
pub struct ReviewedMove {
    /// The cell that was judged, among the move's [`MoveTargets`].
    pub cell: Cell,
    /// The thinking time: how long after the previous move this one came.
    pub thought: Millis,
    /// Its risk and its verdict.
    pub judgement: Judgement,
    /// Why the cell was safe or a mine. For a needless guess, why another cell was safe.
    pub proof: Option<Proof>,
    /// For a forced guess, the cell that the solver would have guessed, and its risk.
    pub advice: Option<(Cell, f64)>,
}

/// The judged moves of a game, in order.
#[derive(Clone, Debug, Default)]
pub struct Review {
    moves: Vec<ReviewedMove>,
    forced_guesses: usize,
}

impl Review {
    /// Judges the next move, which was made in `position`. Returns false if it cannot be judged,
    /// because no layout fits the position or the move has no hidden target.
    pub fn add(
        &mut self,
        position: &Position,
        targets: &MoveTargets,
        thinking_time: Millis,
    ) -> bool {
        let Some(reviewed) = self.review_move(position, targets, thinking_time) else {
            return false;
        };
        self.moves.push(reviewed);
        true
    }

    fn review_move(
        &mut self,
        position: &Position,
        targets: &MoveTargets,
        thinking_time: Millis,
    ) -> Option<ReviewedMove> {
        let odds = position.odds().ok()?;
        let risk = |cell| odds.chance(cell).unwrap_or(0.0);
        let by_risk = |a: &Cell, b: &Cell| risk(*a).total_cmp(&risk(*b));
        let cell = match targets {
            MoveTargets::All(cells) => cells.iter().copied().max_by(by_risk)?,
            MoveTargets::OneOf(cells) => cells.iter().copied().min_by(by_risk)?,
        };
        let judgement = position.judge_with_odds(&odds, cell)?;
        let prover = Prover::new(position);
        let proof = match judgement.verdict {
            Verdict::Certain => Some(prover.prove(cell, false)),
            Verdict::Blunder => Some(prover.prove(cell, true)),
            Verdict::Needless => prover.prove_easiest_safe_cell(&odds, cell),
            Verdict::First | Verdict::Forced => None,
        };
        let mut advice = None;
        if judgement.verdict == Verdict::Forced {
            self.forced_guesses += 1;
            advice = Some(self.best_guess(position, cell, &judgement));
        }
        Some(ReviewedMove {
            cell,
            thought: thinking_time,
            judgement,
            proof,
            advice,
        })
    }

    /// The cell that the solver would have guessed in place of `played`, and its risk.
    fn best_guess(&self, position: &Position, played: Cell, judgement: &Judgement) -> (Cell, f64) {
        if self.forced_guesses <= MAX_GUESSES_SEARCHED
            && let Ok(Some(Advice::Guess(best, risk))) = position.advise(played)
        {
            return (best, risk);
        }
        (judgement.safest, judgement.least_risk)
    }

    /// Every move so far.
    pub fn moves(&self) -> &[ReviewedMove] {
        &self.moves
    }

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
    pub fn thinking_time_on(&self, is_included: impl Fn(&ReviewedMove) -> bool) -> Millis {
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
