//! How players are compared: high scores, ratings, the pairing of players for quick matches, and
//! the days of the daily board.

mod day;
mod pairing;
mod rating;
mod score;

pub use day::Day;
pub use pairing::{PAIRING_INTERVAL, pair, walkout_penalty};
pub use rating::Rating;
pub(crate) use score::table_name;
pub use score::{Member, Score, Unranked};
