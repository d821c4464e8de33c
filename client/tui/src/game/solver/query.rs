//! What the game screen asks the solver, and what it gets back.

use sweepers_api::{Status, View, pb, review_mine};
use sweepers_core::coach::Remark;
use sweepers_game::{Budget, Cell, Odds, Position};

/// A question for the solver. It owns its data, so that another task can answer it.
pub enum SolverQuery {
    Server(HelpRequest),
    Local(LocalQuery),
}

/// A request for a hint, or for the odds.
pub struct HelpRequest {
    pub request: pb::UseHintRequest,
    /// The board when it was made.
    pub position: Position,
}

pub enum LocalQuery {
    /// Say whether the move that hit `mine` on the board `before` could have been avoided.
    Review { before: Box<View>, mine: Cell },
    /// Compute each hidden cell's chance of being a mine.
    Odds(Position),
}

/// The result of a [`SolverQuery`]. `None` means that there is nothing to say.
pub enum SolverAnswer {
    Hint(Option<Remark>),
    Review(Option<Remark>),
    Odds(Option<Odds>),
    /// The server gives no help, for this reason.
    Refused(Status),
}

impl HelpRequest {
    /// Reads the server's response to this request.
    pub fn answer(&self, response: pb::UseHintResponse) -> SolverAnswer {
        if self.request.odds {
            SolverAnswer::Odds(response.odds_in(&self.position))
        } else {
            let size = self.position.size();
            SolverAnswer::Hint(response.hint.map(|hint| Remark::of_hint(size, hint)))
        }
    }
}

impl LocalQuery {
    /// Runs the solver. This blocks, and can take a while on a large board.
    pub fn solve(self, budget: &Budget) -> SolverAnswer {
        match self {
            Self::Review { before, mine } => {
                let played = review_mine(&before, mine, budget);
                SolverAnswer::Review(played.map(|played| Remark::of_mine(before.size(), played)))
            }
            Self::Odds(position) => SolverAnswer::Odds(position.within(budget).odds().ok()),
        }
    }
}
