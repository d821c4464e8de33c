//! The screen of a room, whether it is played live or replayed.
//!
//! Input and feed events change a [`GameScreen`], and drawing only reads it. The screen does no
//! I/O:
//! it queues effects, which [`LiveGame`] carries out. The board is drawn from the server's feed,
//! with the player's own moves laid over it until the feed includes them.

mod actions;
mod board;
mod controls;
mod drawing;
mod events;
mod layout;
mod lesson;
mod live;
mod panels;
mod popups;
mod rematch;
mod screen;
mod solver;
mod state;

pub use live::{GameExit, LiveGame};
#[cfg(test)]
pub use screen::Effect;
pub use screen::{GameScreen, SubScreen};
pub use solver::SolverTask;
#[cfg(test)]
pub use solver::{SolverAnswer, SolverQuery};
