//! The game screen. It draws only from the feed, with the player's own moves laid over it until
//! the feed has them.

mod board;
mod controls;
mod drawing;
mod figures;
mod footer;
mod header;
mod help;
mod host_menu;
mod insight;
mod layout;
mod live;
mod logs;
mod messages;
mod overlay;
mod panels;
mod rematch;
mod results;
mod scene;
mod screen;
mod solver_task;
mod standings;

pub use live::{LiveGame, Pause};
#[cfg(test)]
pub use screen::Effect;
pub use screen::{Errand, GameScreen};
pub use solver_task::SolverTask;
