//! Chooses the cell to open when none is certainly safe.
//!
//! The safest cell is often not the best, because its number may reveal nothing and leave a second
//! guess. So the choice is, in order of preference:
//!
//! 1. The perfect move, if few enough layouts are left for `endgame` to search.
//! 2. A cell of a 50/50 that can never be resolved.
//! 3. The best of the nearly safest cells, by looking one move ahead. For each number that the cell
//!    could show, the probabilities are computed again. The cell's score is the chance of surviving
//!    both this move and the safest move after it.

use super::GuessReason;
use super::deducer::{CellIndex, CellState, Deducer};
use super::endgame;
use super::probability::Probabilities;

/// A cell is a candidate only if its chance of being safe is at least this share of the safest
/// cell's.
const MIN_RELATIVE_SAFETY: f64 = 0.9;
const MAX_FRONTIER_CANDIDATES: usize = 16;
const MAX_INTERIOR_CANDIDATES: usize = 8;
/// A guess that leads to a safe cell scores this much more, since that cell may reveal still more.
const PROGRESS_BONUS: f64 = 0.05;
/// Looking ahead copies the board for every try, so on a larger board the safest cell is taken.
const MAX_LOOKAHEAD_AREA: u32 = 4_096;
/// The effort allowed for the probabilities of each position that is looked ahead to.
const LOOKAHEAD_EFFORT: usize = 20_000;
/// A cell's remaining numbers are skipped once they are, together, less likely than this.
const NEGLIGIBLE_LIKELIHOOD: f64 = 1e-3;
/// Risks are compared in whole billionths, so that rounding errors do not break ties.
const RISK_RESOLUTION: f64 = 1e9;

/// A cell that might be opened.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub cell: CellIndex,
    /// Its chance of a mine.
    pub risk: f64,
}

impl Candidate {
    fn safety(self) -> f64 {
        1.0 - self.risk
    }
}

/// The best guess, or `None` if every unknown cell is a mine.
pub(super) fn best_guess(
    deducer: &Deducer,
    probabilities: &Probabilities,
) -> Option<(Candidate, GuessReason)> {
    let mut candidates: Vec<_> = probabilities
        .chances(deducer)
        .map(|(cell, risk)| Candidate { cell, risk })
        .filter(|candidate| candidate.risk < 1.0)
        .collect();
    // Among equally safe cells, one with fewer unknown neighbours is more likely to show a zero or
    // a useful number.
    candidates.sort_by_key(|candidate| {
        let rounded_risk = (candidate.risk * RISK_RESOLUTION).round() as u64;
        (rounded_risk, deducer.unknown_count(candidate.cell))
    });
    let safest = *candidates.first()?;
    if !probabilities.is_exact || deducer.size.area() > MAX_LOOKAHEAD_AREA {
        return Some((safest, GuessReason::Safest));
    }

    let deducer = with_certain_mines(deducer, probabilities)?;
    let (forced, reason) = match endgame::best_cell(&deducer, probabilities.log_layouts) {
        Some(cell) => (Some(cell), GuessReason::WinsMost),
        None => (unavoidable_fifty_fifty(&deducer), GuessReason::Unavoidable),
    };
    if let Some(&candidate) = candidates.iter().find(|it| Some(it.cell) == forced) {
        return Some((candidate, reason));
    }

    candidates.retain(|candidate| candidate.safety() >= MIN_RELATIVE_SAFETY * safest.safety());
    let mut best = safest;
    let mut best_score = 0.0;
    for candidate in shortlist(&deducer, candidates) {
        if deducer.budget.is_spent() {
            break;
        }
        if let Some(score) = lookahead_score(&deducer, probabilities, candidate, best_score) {
            best = candidate;
            best_score = score;
        }
    }
    Some((best, GuessReason::RevealsMost))
}

/// A copy of the deducer that also knows the mines which only the probabilities revealed. This
/// leaves less to do in each position that is looked ahead to.
fn with_certain_mines(deducer: &Deducer, probabilities: &Probabilities) -> Option<Deducer> {
    let mut deducer = deducer.clone();
    for &(cell, chance) in &probabilities.frontier {
        if chance == 1.0 {
            deducer.set_mine(cell);
        }
    }
    deducer.deduce_all().ok()?;
    deducer.constraints = deducer.active_constraints().collect();
    Some(deducer)
}

/// Picks the few candidates that are worth looking ahead from. Both lists are ordered safest first.
fn shortlist(deducer: &Deducer, candidates: Vec<Candidate>) -> Vec<Candidate> {
    let (mut chosen, mut interior): (Vec<_>, Vec<_>) = candidates
        .into_iter()
        .partition(|candidate| deducer.touches_number(candidate.cell));
    chosen.truncate(MAX_FRONTIER_CANDIDATES);

    // An interior cell tells most about the frontier if few of its neighbours are interior too.
    let interior_neighbors = |cell| {
        deducer
            .unknown_neighbors(cell)
            .filter(|&neighbor| !deducer.touches_number(neighbor))
            .count()
    };
    let unknown_neighbors = |cell| deducer.unknown_count(cell) as usize;
    interior.sort_by_cached_key(|it| (interior_neighbors(it.cell), unknown_neighbors(it.cell)));
    // Cells far from the frontier differ only in how many neighbours they have, so one of each kind
    // is enough.
    let is_far = |cell| interior_neighbors(cell) == unknown_neighbors(cell);
    interior.dedup_by(|a, b| {
        unknown_neighbors(a.cell) == unknown_neighbors(b.cell) && is_far(a.cell) && is_far(b.cell)
    });

    chosen.extend(interior.into_iter().take(MAX_INTERIOR_CANDIDATES));
    chosen.sort_by(|a, b| a.risk.total_cmp(&b.risk));
    chosen
}

/// The score of opening `candidate`, or `None` if that is not above `score_to_beat`.
fn lookahead_score(
    deducer: &Deducer,
    before: &Probabilities,
    candidate: Candidate,
    score_to_beat: f64,
) -> Option<f64> {
    let score = |survival: f64, progress: f64| survival * (1.0 + PROGRESS_BONUS * progress);
    // The chance of surviving this move and the next.
    let mut survival = 0.0;
    // The chance of surviving this move, and needing no guess for the next.
    let mut progress = 0.0;
    // The chance that the cell shows one of the numbers that have not been tried yet.
    let mut untried = candidate.safety();
    let mut possible_numbers = 0;

    let known_mines = -deducer.mines_needed(candidate.cell);
    for number in known_mines..=known_mines + deducer.unknown_count(candidate.cell) {
        let upper_bound = score(survival + untried, progress + untried);
        if upper_bound <= score_to_beat {
            return None;
        }
        if untried < NEGLIGIBLE_LIKELIHOOD {
            break;
        }
        let Some(next) = look_ahead(deducer, candidate.cell, number as u8) else {
            continue;
        };
        // The chance of this number is the share of all layouts in which the cell shows it.
        let likelihood = (next.log_layouts - before.log_layouts).exp();
        match next.guess_risk {
            Some(risk) => survival += likelihood * (1.0 - risk),
            None => {
                survival += likelihood;
                progress += likelihood;
            }
        }
        untried -= likelihood;
        possible_numbers += 1;
    }
    // A cell that can show only one number reveals nothing, and may later be decided without risk.
    let total = score(survival, progress);
    (possible_numbers > 1 && total > score_to_beat).then_some(total)
}

/// The position after a guess has shown some number.
struct NextPosition {
    log_layouts: f64,
    /// The risk of its safest cell, or `None` if it needs no guess.
    guess_risk: Option<f64>,
}

/// Returns `None` if `cell` cannot show `number`, or if the position is then too hard to count.
fn look_ahead(deducer: &Deducer, cell: CellIndex, number: u8) -> Option<NextPosition> {
    let mut deducer = deducer.clone();
    deducer.open(cell, number);
    deducer.deduce_singles().ok()?;
    let probabilities = Probabilities::compute(&deducer, LOOKAHEAD_EFFORT).ok()?;
    if !probabilities.is_exact {
        return None;
    }
    let frontier_risks = probabilities.frontier.iter().map(|&(_, risk)| risk);
    let least_risk = frontier_risks.fold(probabilities.interior, f64::min);
    let has_safe_cell = !deducer.safe.is_empty() || least_risk == 0.0;
    // If only mines are left, the game is won.
    let is_won = least_risk == 1.0;
    Some(NextPosition {
        log_layouts: probabilities.log_layouts,
        guess_risk: (!has_safe_cell && !is_won).then_some(least_risk),
    })
}

/// Finds two cells that share one mine and that no number can ever tell apart, and returns one of
/// them. That risk has to be taken at some time. If it is taken now, the cell's number may save
/// another guess.
fn unavoidable_fifty_fifty(deducer: &Deducer) -> Option<CellIndex> {
    // Whether some cell that has a number, or may get one, touches `own` but not `other`.
    let can_tell_apart = |own: CellIndex, other: CellIndex| {
        deducer.neighbors(own).into_iter().any(|neighbor| {
            neighbor != other
                && !deducer.neighbors(other).contains(&neighbor)
                && !matches!(deducer.state(neighbor), CellState::Mine | CellState::Border)
        })
    };
    for &constraint in &deducer.constraints {
        if deducer.mines_needed(constraint) != 1 || deducer.unknown_count(constraint) != 2 {
            continue;
        }
        let mut pair = deducer.unknown_neighbors(constraint);
        let a = pair.next()?;
        let b = pair.next()?;
        let is_informative = deducer.unknown_count(a) > 1;
        if is_informative && !can_tell_apart(a, b) && !can_tell_apart(b, a) {
            return Some(a);
        }
    }
    None
}
