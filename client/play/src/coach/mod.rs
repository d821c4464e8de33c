//! Getting better: statistics, the review of a game, practice on its board, and drills.

mod best;
pub mod explain;
mod export;
mod practice;
mod review;
mod statistics;
mod trainer;

pub use best::Best;
pub use export::Export;
pub use practice::Practice;
pub use review::{GameReview, Moment};
pub use statistics::{Figures, Statistics};
pub use trainer::{Answer, Exercise, Trainer};
