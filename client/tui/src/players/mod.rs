//! The screens that involve other players: the search for an opponent, the daily board's table, the
//! ladder, profiles, and tables of scores and replays.

mod browser;
mod daily;
mod profile;
mod row_links;
mod search;

pub use browser::{ArchiveBrowser, TableExit};
pub use daily::offer_daily;
pub use row_links::RowLinks;
pub use search::wait_for_opponent;
