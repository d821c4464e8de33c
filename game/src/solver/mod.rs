//! One solver for odds, hints, bots and no-guess boards.
//!
//! `deducer` finds what is certain from one or two numbers. `component` counts the layouts of
//! each connected part of the frontier, and `tally` joins the parts under the total mine count.
//! `guess` and `endgame` choose when nothing is certain. `chain` finds the few numbers behind a certainty.

mod budget;
mod chain;
mod component;
mod deducer;
mod endgame;
mod guess;
mod no_guess;
mod position;
mod tally;

pub use budget::Budget;
pub(crate) use chain::{Constraint, chain};
pub(crate) use no_guess::{
    EVEN_RINGS, can_be_hard, generate, generate_for_sector, limits as no_guess_limits, ring,
};
pub use position::{Advice, Impossible, Odds, Position, Reason};
