//! Chooses opponents for quick matches, and sets the penalty for walking out of one.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::Millis;

/// The largest difference in rating that is allowed for a player who has just begun to search.
const INITIAL_RATING_GAP: u64 = 100;
/// The allowed difference grows by this much for each second of waiting.
const RATING_GAP_PER_SECOND: u64 = 50;
/// After a wait this long, any opponent is better than none.
const ANY_GAP_AFTER: Millis = 15_000;
/// The penalty for a second walkout. The first is free, and each further one doubles the penalty.
const FIRST_PENALTY: Millis = 30_000;
const MAX_PENALTY: Millis = 60 * 60 * 1_000;

/// How often the server pairs the players who are searching. Pairing in batches, rather than as
/// players arrive, gives each a choice of opponents.
pub const PAIRING_INTERVAL: Millis = 500;

/// Pairs players who are searching for a quick match.
///
/// Each searcher is given as their rating and how long they have waited. The result holds pairs of
/// indices into `searchers`. Whoever has waited longest chooses first, and takes the nearest rating
/// if it is within the gap that their wait allows.
///
/// ```
/// assert_eq!(sweepers_game::pair(&[(1500, 0), (1900, 0), (1560, 10)]), [(2, 0)]);
/// assert_eq!(sweepers_game::pair(&[(900, 15_000), (2400, 0)]), [(0, 1)]);
/// ```
pub fn pair(searchers: &[(i32, Millis)]) -> Vec<(usize, usize)> {
    // The rating and index of each searcher who is still available, in order of rating.
    let mut available: BTreeSet<(i32, usize)> = searchers
        .iter()
        .enumerate()
        .map(|(index, &(rating, _))| (rating, index))
        .collect();
    let mut longest_wait_first = Vec::from_iter(searchers.iter().copied().enumerate());
    longest_wait_first.sort_by_key(|&(_, (_, waited))| Reverse(waited));

    let mut pairs = Vec::new();
    for (index, (rating, waited)) in longest_wait_first {
        // The searcher stays removed even if they find nobody. Everybody after them has waited less
        // and allows a smaller gap, so could not choose them either.
        let searcher = (rating, index);
        let was_available = available.remove(&searcher);
        if !was_available {
            continue;
        }
        let gap_to = |&(other_rating, _): &(i32, usize)| u64::from(rating.abs_diff(other_rating));
        let next_lower = available.range(..searcher).next_back().copied();
        let next_higher = available.range(searcher..).next().copied();
        let nearest = [next_lower, next_higher]
            .into_iter()
            .flatten()
            .min_by_key(gap_to);
        if let Some(opponent) = nearest
            && gap_to(&opponent) <= allowed_gap(waited)
        {
            available.remove(&opponent);
            let (_, opponent_index) = opponent;
            pairs.push((index, opponent_index));
        }
    }
    pairs
}

/// The largest difference in rating that is allowed after waiting this long.
fn allowed_gap(waited: Millis) -> u64 {
    if waited >= ANY_GAP_AFTER {
        u64::MAX
    } else {
        INITIAL_RATING_GAP + RATING_GAP_PER_SECOND * waited / 1_000
    }
}

/// How long a player may not search after they have walked out of this many quick matches.
///
/// ```
/// assert_eq!([1, 2, 3, 99].map(sweepers_game::walkout_penalty), [0, 30_000, 60_000, 3_600_000]);
/// ```
pub fn walkout_penalty(walkouts: u32) -> Millis {
    if walkouts < 2 {
        return 0;
    }
    // The cap only prevents an overflow. The maximum penalty is reached well before it.
    let doublings = (walkouts - 2).min(16);
    MAX_PENALTY.min(FIRST_PENALTY << doublings)
}
