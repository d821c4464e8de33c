//! What is built on the solver: hints, verdicts on moves, reviews of games, proofs that explain why
//! a cell is certain, drills to practise on, and the bots' choice of moves.
//!
//! The sentences that explain all of these to a player are written here too. They name no
//! coordinates. Each comes with the cells that it is about, which a client can highlight or list.

mod bot;
mod drill;
mod hint;
mod judgement;
mod pattern;
mod performance;
mod proof;
mod review;
mod tutorial;
mod undecidable;

pub use bot::{BotMove, BotView, Duel, Level, Pace, REJOIN_DELAY, Skill, SkillError};
pub use drill::{Drill, DrillAnswer, DrillError};
pub use hint::Hint;
pub use judgement::{Judgement, Verdict};
pub use pattern::Pattern;
pub use performance::Performance;
pub use proof::{Proof, ProofStep};
pub use review::{Attempt, MoveTargets, Review, ReviewBuilder, ReviewedMove, WrongFlag};
pub use tutorial::{Tutorial, TutorialAction, TutorialStep};
