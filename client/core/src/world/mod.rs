//! A player's side of the world, which is the endless board that everybody clears together.
//!
//! [`WorldSession`] is the centre. It holds the cells in view, the player's pending moves, the map
//! of sectors and the other players. The screen, line mode and the bot all play through it.

mod bot;
mod chat;
pub mod entry;
mod event;
mod map;
mod moves;
mod nearby;
mod next_cell;
mod session;
#[cfg(test)]
mod tests;

pub(crate) use bot::dig_on;
pub use chat::WorldChat;
pub use event::{RULES, WorldEvent};
pub use map::{SectorMap, percent_open};
pub use nearby::NearbyPlayers;
pub use next_cell::NextCellFinder;
pub use session::WorldSession;
