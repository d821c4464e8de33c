//! What finished stages leave behind: replays, high scores and statistics.

pub(super) mod replays;
pub(super) mod scores;
pub(crate) mod statistics;
