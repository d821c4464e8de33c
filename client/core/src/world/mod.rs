//! A player's side of the world.

mod bot;
pub mod entry;
mod event;
mod map;
mod moves;
mod nearby;
mod next_cell;
mod session;

pub(crate) use bot::dig_on;
pub use event::{RULES, WorldEvent};
pub use map::{SectorMap, percent_open};
pub use nearby::NearbyPlayers;
pub use next_cell::NextCellFinder;
pub use session::WorldSession;
