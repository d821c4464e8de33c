//! The screens about people: searching, the daily board, the ladder, profiles, and tables of names.

mod daily;
mod profile;
mod row;
mod search;
mod table;

pub use daily::offer_daily;
pub use row::Row;
pub use search::wait_for_opponent;
pub use table::Browser;
