//! The parts that a room is made of, and what can be read from them.
//!
//! Most of these types are stored in checkpoints, under the names of their fields and variants. A
//! field that is renamed must keep its stored name with `#[serde(rename)]`, and a new one needs
//! `#[serde(default)]`.

mod bots;
mod challenge;
mod daily;
mod head_start;
mod kind;
mod log;
mod racer;
mod receipt;
mod results;
mod seat;
mod stage;
mod standings;
mod table;

pub use bots::ServerBot;
pub use head_start::HeadStart;
pub use kind::{Occasion, RoomKind};
pub use log::{REFEREE, RoomLogKind, RoomLogLine};
pub(super) use racer::RACER_IDS;
pub use racer::Racer;
pub use receipt::RememberedReply;
pub(crate) use receipt::RequestReceipt;
pub use results::Placing;
pub use seat::{Identity, PlayerId, Seat, StageProgress};
pub(super) use seat::{Penalty, Seats};
pub use stage::{Ending, Pause, Phase, Stage};
pub use standings::Ranks;
pub(crate) use table::Award;
pub use table::{Table, TableRow};
