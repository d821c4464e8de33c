//! The screens that help a player to improve: statistics, the review of a game, and drills.

mod drill;
mod review;
mod statistics;
mod timeline;

pub use drill::drill;
pub use review::review;
#[cfg(test)]
pub use statistics::StatisticsScreen;
pub use statistics::statistics;
