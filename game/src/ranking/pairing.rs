//! Who races whom in a quick match.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::Millis;

const FIRST_GAP: u64 = 100;
const GAP_PER_SECOND: u64 = 50;
/// After this long, any opponent is better than none.
const ANY_GAP_AFTER: Millis = 15_000;
/// Walking out once is free. The second time costs this, and each further one twice as much.
const FIRST_PENALTY: Millis = 30_000;
const LONGEST_PENALTY: Millis = 60 * 60 * 1_000;

/// How often a queue is paired. Those who arrive meanwhile are a choice of opponents.
pub const PAIRING_EVERY: Millis = 500;

/// Pairs searchers, each given as their rating and how long they have waited, and returns their places.
/// Whoever has waited longest takes the nearest rating first, if that is within the gap that their wait allows.
///
/// ```
/// assert_eq!(sweepers_game::pair(&[(1500, 0), (1900, 0), (1560, 10)]), [(2, 0)]);
/// assert_eq!(sweepers_game::pair(&[(900, 15_000), (2400, 0)]), [(0, 1)]);
/// ```
pub fn pair(searchers: &[(i32, Millis)]) -> Vec<(usize, usize)> {
    let mut free: BTreeSet<_> = searchers
        .iter()
        .enumerate()
        .map(|(place, &(rating, _))| (rating, place))
        .collect();
    let mut by_wait = Vec::from_iter(searchers.iter().copied().enumerate());
    by_wait.sort_by_key(|&(_, (_, waited))| Reverse(waited));

    let mut pairs = Vec::new();
    for (place, (rating, waited)) in by_wait {
        // One who finds nobody is of no use to those who have waited less, and allow less.
        if !free.remove(&(rating, place)) {
            continue;
        }
        let gap = |&(other, _): &(i32, usize)| u64::from(rating.abs_diff(other));
        let neighbours = free
            .range(..(rating, place))
            .next_back()
            .into_iter()
            .chain(free.range((rating, place)..).next());
        if let Some(nearest) = neighbours
            .copied()
            .min_by_key(gap)
            .filter(|it| gap(it) <= allowed_gap(waited))
        {
            free.remove(&nearest);
            pairs.push((place, nearest.1));
        }
    }
    pairs
}

fn allowed_gap(waited: Millis) -> u64 {
    if waited >= ANY_GAP_AFTER {
        u64::MAX
    } else {
        FIRST_GAP + GAP_PER_SECOND * waited / 1_000
    }
}

/// How long somebody may not search after walking out of so many pairings.
///
/// ```
/// assert_eq!([1, 2, 3, 99].map(sweepers_game::walkout_penalty), [0, 30_000, 60_000, 3_600_000]);
/// ```
pub fn walkout_penalty(walkouts: u32) -> Millis {
    walkouts.checked_sub(2).map_or(0, |doublings| {
        LONGEST_PENALTY.min(FIRST_PENALTY << doublings.min(16))
    })
}
