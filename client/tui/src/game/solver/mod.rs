//! Hints, odds and the review of a fatal move.
//!
//! The solver can take a while on a large board, so it never runs in the event loop.
//! [`SolverState`] produces a [`SolverQuery`], [`SolverTask`] answers it in the background, and the
//! [`SolverAnswer`] comes back as an event.

mod query;
mod state;
mod task;

pub use query::{SolverAnswer, SolverQuery};
pub use state::{HelpKind, SolverState};
pub use task::SolverTask;
