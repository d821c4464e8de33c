//! Which cell to open when none is safe.
//!
//! The safest cell often reveals nothing, and leaves a second guess. So each likely cell is
//! judged by the chance of surviving it and the move after it, over the numbers it could show.

use super::deducer::{Deducer, Site, State};
use super::endgame;
use super::tally::{Tally, tally};

/// Only cells with at least this share of the best cell's safety are looked into.
const NEARLY_SAFEST: f64 = 0.9;
const MOST_FRONTIER_CANDIDATES: usize = 16;
const MOST_INTERIOR_CANDIDATES: usize = 8;
/// A cell that leads to a safe one is worth this much more, since that may reveal still more.
const PROGRESS_BONUS: f64 = 0.05;
/// Looking ahead copies the board for every try, so on a larger one the safest cell is taken.
const LARGEST_BOARD: u32 = 4_096;
const LOOKAHEAD_EFFORT: usize = 20_000;

/// The best guess and its chance of a mine; `None` if every unknown cell is one.
pub(super) fn best(deducer: &Deducer, odds: &Tally) -> Option<(Site, f64)> {
    let mut cells: Vec<_> = odds
        .chances(deducer)
        .filter(|&(_, chance)| chance < 1.0)
        .collect();
    // Among equals, fewer unknown neighbours make a zero or a useful number more likely.
    cells.sort_by_key(|&(site, chance)| ((chance * 1e9).round() as u64, deducer.room(site)));
    let safest = *cells.first()?;
    if !odds.exact || deducer.size.area() > LARGEST_BOARD {
        return Some(safest);
    }
    let mut deducer = deducer.clone();
    odds.frontier
        .iter()
        .filter(|&&(_, chance)| chance == 1.0)
        .for_each(|&(site, _)| deducer.set_mine(site));
    deducer.deduce(true).ok()?;
    deducer.clues = deducer
        .clues
        .iter()
        .copied()
        .filter(|&clue| deducer.is_clue(clue))
        .collect();

    let forced = endgame::best(&deducer, odds.log_layouts).or_else(|| coin_toss(&deducer));
    if let Some(&found) = cells.iter().find(|&&(site, _)| Some(site) == forced) {
        return Some(found);
    }
    cells.retain(|&(_, chance)| 1.0 - chance >= NEARLY_SAFEST * (1.0 - safest.1));
    let mut best = (safest, 0.0);
    for (site, chance) in candidates(&deducer, cells) {
        if deducer.budget.is_spent() {
            break;
        }
        if let Some(worth) = worth(&deducer, odds, site, 1.0 - chance, best.1) {
            best = ((site, chance), worth);
        }
    }
    Some(best.0)
}

fn candidates(deducer: &Deducer, cells: Vec<(Site, f64)>) -> Vec<(Site, f64)> {
    let (mut chosen, mut interior): (Vec<_>, Vec<_>) = cells
        .into_iter()
        .partition(|&(site, _)| deducer.open_around(site) != 0);
    chosen.truncate(MOST_FRONTIER_CANDIDATES);
    // Behind the frontier, a cell tells most if few of its neighbours are unknown to every number.
    let blind = |site| {
        deducer
            .unknown_around(site)
            .filter(|&(near, _)| deducer.open_around(near) == 0)
            .count()
    };
    interior.sort_by_cached_key(|&(site, _)| (blind(site), deducer.room(site)));
    // Cells far from any number differ only in how many neighbours they have.
    interior.dedup_by_key(|&mut (site, _)| {
        if blind(site) == deducer.room(site) as usize {
            Err(deducer.room(site))
        } else {
            Ok(site)
        }
    });
    chosen.extend(interior.into_iter().take(MOST_INTERIOR_CANDIDATES));
    chosen.sort_by(|a, b| a.1.total_cmp(&b.1));
    chosen
}

/// The worth of opening `site`, if that is above `to_beat`.
fn worth(deducer: &Deducer, before: &Tally, site: Site, safety: f64, to_beat: f64) -> Option<f64> {
    let (mut survival, mut progress, mut unseen, mut outcomes) = (0.0, 0.0, safety, 0);
    let known_mines = -deducer.need(site);
    for number in known_mines..=known_mines + deducer.room(site) {
        if (survival + unseen) * (1.0 + PROGRESS_BONUS * (progress + unseen)) <= to_beat {
            return None;
        } else if unseen < 1e-3 {
            break;
        }
        let mut after = deducer.clone();
        after.open(site, number as u8);
        let Some(odds) = after
            .deduce(false)
            .ok()
            .and_then(|()| tally(&after, LOOKAHEAD_EFFORT).ok())
            .filter(|odds| odds.exact)
        else {
            continue;
        };
        let likelihood = (odds.log_layouts - before.log_layouts).exp();
        let next_risk = odds
            .frontier
            .iter()
            .map(|&(_, chance)| chance)
            .fold(odds.interior, f64::min);
        // With only mines left, the game is won.
        let goes_on = !after.safe.is_empty() || next_risk == 0.0 || next_risk == 1.0;
        survival += likelihood * if goes_on { 1.0 } else { 1.0 - next_risk };
        progress += if goes_on { likelihood } else { 0.0 };
        unseen -= likelihood;
        outcomes += 1;
    }
    // A cell that can show only one number tells nothing, and may yet be settled for free.
    Some(survival * (1.0 + PROGRESS_BONUS * progress))
        .filter(|&worth| outcomes > 1 && worth > to_beat)
}

/// One of two cells with one mine between them that nothing can ever tell apart. That risk has
/// to be taken some time, and taken now, its number may spare another guess.
fn coin_toss(deducer: &Deducer) -> Option<Site> {
    deducer
        .clues
        .iter()
        .filter(|&&clue| (deducer.need(clue), deducer.room(clue)) == (1, 2))
        .find_map(|&clue| {
            let mut pair = deducer.unknown_around(clue).map(|(site, _)| site);
            let (a, b) = (pair.next()?, pair.next()?);
            let tells_apart = |own: Site, other: Site| {
                let sees_only_own =
                    |near: &Site| *near != other && !deducer.around(other).contains(near);
                deducer
                    .around(own)
                    .into_iter()
                    .filter(sees_only_own)
                    .any(|near| !matches!(deducer.state(near), State::Mine | State::Border))
            };
            (!tells_apart(a, b) && !tells_apart(b, a) && deducer.room(a) > 1).then_some(a)
        })
}
