//! Wall-clock time, in the milliseconds that the database stores.

use std::time::UNIX_EPOCH;

use sweepers_game::Day;

pub(crate) const DAY_MS: u64 = Day::MS;

/// Milliseconds since the start of 1970, or zero if the clock is set before that.
pub(crate) fn unix_ms() -> u64 {
    UNIX_EPOCH
        .elapsed()
        .map_or(0, |since| since.as_millis() as u64)
}
