//! Commands, and the rules that decide which events follow from them.
//!
//! [`Room::execute`](crate::Room::execute), in `execute`, wraps the room in a [`RoomDraft`] and
//! passes the command to a handler in `moves`, `stages`, `seating`, `hosting`, `bots` or `rated`.
//! The handlers leave whatever differs between game modes to [`crate::modes`].

mod bots;
mod command;
mod draft;
mod execute;
mod executed;
mod hosting;
mod moves;
mod played;
mod rated;
mod refusal;
mod seating;
mod stages;

pub use command::{Action, Command};
pub(crate) use draft::RoomDraft;
pub use executed::{ExecuteError, Executed, FinishedStage, Outcome};
pub(crate) use moves::Visibility;
pub use played::PlayedMove;
pub use refusal::Refusal;
