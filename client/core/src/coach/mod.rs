//! Tools that help a player improve: statistics, reviews of games, practice on a reviewed board,
//! and drills.

mod best;
pub mod explain;
mod export;
mod figures;
mod judge;
mod practice;
mod review;
mod statistics;
mod trainer;

pub use best::BestTime;
pub use export::Export;
pub use figures::Figures;
pub use practice::Practice;
pub use review::{BoardBeforeMove, GameReview};
pub use statistics::Statistics;
pub use trainer::{Answer, Exercise, Trainer};
