//! Hints, odds and the review of a fatal move.
//!
//! The server gives all help with a game that is being played. The solver runs here only on a board
//! that is over, or in a replay, which may have come from a file.
//!
//! Either can take a while, so neither runs in the event loop. [`SolverState`] produces a
//! [`SolverQuery`], [`SolverTask`] gets it answered in the background, and the [`SolverAnswer`] comes
//! back as an event.

mod query;
mod state;
mod task;

pub use query::{SolverAnswer, SolverQuery};
pub use state::SolverState;
pub use task::SolverTask;
