//! How well somebody played, why a cell was certain, and positions to practise on.

mod bot;
mod drill;
mod judgement;
mod pattern;
mod performance;
mod proof;
mod review;

pub use bot::{Level, Plan};
pub use drill::Drill;
pub use judgement::{Judgement, Verdict};
pub use pattern::Pattern;
pub use performance::Performance;
pub use proof::Proof;
pub use review::{Review, ReviewedMove, Targets};
