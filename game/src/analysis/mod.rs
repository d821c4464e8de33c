//! What is built on the solver: verdicts on moves, reviews of games, proofs that explain why a cell
//! is certain, drills to practise on, and the bots' choice of moves.

mod bot;
mod drill;
mod judgement;
mod pattern;
mod performance;
mod proof;
mod review;

pub use bot::{BotMove, Level};
pub use drill::Drill;
pub use judgement::{Judgement, Verdict};
pub use pattern::Pattern;
pub use performance::Performance;
pub use proof::Proof;
pub use review::{MoveTargets, Review, ReviewedMove};
