//! Shows what the coach says: hints, reviews of games, practice on a reviewed board, drills and
//! statistics. A server works those out, except for the review of a file.

mod best;
mod export;
pub mod figures;
mod practice;
mod proof;
mod remark;
mod review;
mod statistics;
mod trainer;
mod tutorial;

pub use best::BestTime;
pub use export::Export;
pub use figures::Figures;
pub use practice::Practice;
pub use proof::{ProofMark, ProofWalk};
pub use remark::{Remark, new_mine};
pub use review::GameReview;
pub(crate) use review::is_unreviewable;
pub use statistics::Statistics;
pub use trainer::{Answer, Exercise, Trainer};
pub use tutorial::{Lesson, play_tutorial};
