//! What the game screen asks the solver, and what it gets back.

use sweepers_api::View;
use sweepers_core::text::advice::{self, Remark};
use sweepers_game::{Budget, Cell, Odds, Position};

/// A job for the solver. It owns its data, so that it can run on another thread.
pub enum SolverQuery {
    /// Suggest a cell to open, preferably close to `near`.
    Hint { view: Box<View>, near: Cell },
    /// Say whether the move that hit `mine` in `position` could have been avoided.
    Review { position: Position, mine: Cell },
    /// Compute each hidden cell's chance of being a mine.
    Odds(Position),
}

/// The result of a [`SolverQuery`]. `None` means that the solver could not work it out.
pub enum SolverAnswer {
    Hint(Remark),
    Review(Option<Remark>),
    Odds(Option<Odds>),
}

impl SolverQuery {
    /// Runs the solver. This blocks, and can take a while on a large board.
    pub fn solve(self, budget: &Budget) -> SolverAnswer {
        match self {
            Self::Hint { view, near } => SolverAnswer::Hint(advice::hint(&view, near, budget)),
            Self::Review { position, mine } => {
                SolverAnswer::Review(advice::review(&position.within(budget), mine))
            }
            Self::Odds(position) => SolverAnswer::Odds(position.within(budget).odds().ok()),
        }
    }
}
