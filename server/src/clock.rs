//! The time of day.

use std::time::UNIX_EPOCH;

use sweepers_game::Day;

pub(crate) const DAY_MS: u64 = Day::MS;

pub(crate) fn unix_ms() -> u64 {
    UNIX_EPOCH
        .elapsed()
        .map_or(0, |since| since.as_millis() as u64)
}
