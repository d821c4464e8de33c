//! Every move of a game, judged, and what they add up to.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::proof::Reading;
use super::{Judgement, Pattern, Proof, Verdict};
use crate::{Advice, Cell, Millis, Position};

/// Looking ahead costs a hundred times the odds. Later guesses are compared with the safest cell.
const GUESSES_LOOKED_INTO: usize = 32;
const HESITATIONS: usize = 3;
/// A pause is no hesitation unless it is this long, and three times the usual one.
const LEAST_HESITATION: Millis = 1_000;
/// In choosing what to practise, a mistake weighs as much as this much time.
const COST_OF_A_MISTAKE: Millis = 20_000;

/// The cells that a move took a chance on.
#[derive(Clone, Debug)]
pub enum Targets {
    /// An open has one, and a chord several. The riskiest counts.
    All(Vec<Cell>),
    /// It was one of these, as when only a flood is on record. The safest counts.
    OneOf(Vec<Cell>),
}

/// One move that opened a cell or set off a mine.
#[derive(Clone, Debug)]
pub struct ReviewedMove {
    /// The cell that counts.
    pub cell: Cell,
    /// The time since the move before.
    pub thought: Millis,
    /// Its risk and its verdict.
    pub judgement: Judgement,
    /// Why it was safe or a mine; for a needless guess, why another cell was safe.
    pub proof: Option<Proof>,
    /// For a forced guess: the solver's own, and its risk.
    pub advice: Option<(Cell, f64)>,
}

/// A game's moves, in order.
#[derive(Clone, Debug, Default)]
pub struct Review {
    moves: Vec<ReviewedMove>,
    guesses: usize,
}

impl Review {
    /// Judges the next move, made in `position`. Returns false if that cannot be done, since no layout fits.
    pub fn add(&mut self, position: &Position, targets: &Targets, thought: Millis) -> bool {
        let judged = self.judge(position, targets, thought);
        let is_judged = judged.is_some();
        self.moves.extend(judged);
        is_judged
    }

    fn judge(
        &mut self,
        position: &Position,
        targets: &Targets,
        thought: Millis,
    ) -> Option<ReviewedMove> {
        let odds = position.odds().ok()?;
        let by_risk = |a: &&Cell, b: &&Cell| {
            odds.chance(**a)
                .unwrap_or(0.0)
                .total_cmp(&odds.chance(**b).unwrap_or(0.0))
        };
        let &cell = match targets {
            Targets::All(cells) => cells.iter().max_by(by_risk)?,
            Targets::OneOf(cells) => cells.iter().min_by(by_risk)?,
        };
        let (judgement, reading) = (position.judge_by(&odds, cell)?, Reading::new(position));
        let proof = match judgement.verdict {
            Verdict::Certain | Verdict::Blunder => Some(reading.prove(cell, judgement.risk == 1.0)),
            Verdict::Needless => reading.prove_any(&odds, cell),
            Verdict::First | Verdict::Forced => None,
        };
        let advice = (judgement.verdict == Verdict::Forced).then(|| {
            self.guesses += 1;
            match (self.guesses <= GUESSES_LOOKED_INTO).then(|| position.advise(cell)) {
                Some(Ok(Some(Advice::Guess(best, risk)))) => (best, risk),
                _ => (judgement.safest, judgement.least_risk),
            }
        });
        Some(ReviewedMove {
            cell,
            thought,
            judgement,
            proof,
            advice,
        })
    }

    /// Every move so far.
    pub fn moves(&self) -> &[ReviewedMove] {
        &self.moves
    }

    /// The chance of surviving all of its guesses, forced or not.
    pub fn luck(&self) -> f64 {
        let guesses = self
            .moves
            .iter()
            .filter(|it| matches!(it.judgement.verdict, Verdict::Forced | Verdict::Needless));
        guesses.map(|it| 1.0 - it.judgement.risk).product()
    }

    /// The places of the few moves that took longest, if they stand out.
    pub fn hesitations(&self) -> Vec<usize> {
        let mut places = Vec::from_iter(0..self.moves.len());
        places.sort_by_key(|&place| Reverse(self.moves[place].thought));
        let usual = places
            .get(places.len() / 2)
            .map_or(0, |&place| self.moves[place].thought);
        places.truncate(HESITATIONS);
        places.retain(|&place| {
            self.moves[place].thought >= LEAST_HESITATION.max(usual.saturating_mul(3))
        });
        places
    }

    /// The time before the moves that `counts` holds for.
    pub fn time_on(&self, counts: impl Fn(&ReviewedMove) -> bool) -> Millis {
        self.moves
            .iter()
            .filter(|it| counts(it))
            .fold(0, |sum, it| sum.saturating_add(it.thought))
    }

    /// The pattern that has cost most, in mistakes and in time. A basic one counts only when it was missed.
    pub fn worth_practising(&self) -> Option<Pattern> {
        let mut costs = BTreeMap::<Pattern, Millis>::new();
        for ReviewedMove {
            proof,
            thought,
            judgement,
            ..
        } in &self.moves
        {
            let is_missed = judgement.verdict.is_mistake();
            if let Some(proof) = proof
                .as_ref()
                .filter(|proof| is_missed || !proof.pattern.is_basic())
            {
                let cost = costs.entry(proof.pattern).or_default();
                *cost = cost.saturating_add(*thought).saturating_add(if is_missed {
                    COST_OF_A_MISTAKE
                } else {
                    0
                });
            }
        }
        costs
            .into_iter()
            .max_by_key(|&(_, cost)| cost)
            .map(|(pattern, _)| pattern)
    }
}
