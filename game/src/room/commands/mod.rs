//! Commands, and the rules that decide which events follow from them.
//!
//! [`Room::execute`](crate::Room::execute), in `execute`, wraps the room in a [`RoomDraft`] and
//! passes the command to a handler in the file for its subject, such as `moves` or `seating`.
//! The handlers leave whatever differs between game modes to [`crate::modes`].

mod bots;
mod chat;
mod command;
mod draft;
mod execute;
mod executed;
mod hosting;
mod moves;
mod pausing;
mod played;
mod rated;
mod refusal;
mod seating;
mod stages;
mod table;

pub use command::{Action, Command};
pub(crate) use draft::RoomDraft;
pub use executed::{ExecuteError, Executed, FinishedStage, Outcome};
pub(crate) use moves::Visibility;
pub use played::PlayedMove;
pub use refusal::Refusal;
