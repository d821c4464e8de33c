//! The Minesweeper solver behind odds, hints, bots and no-guess boards.
//!
//! # Terms
//!
//! - A cell is *unknown* if it is hidden and not yet proved to be safe or a mine.
//! - A *constraint* is an open number with unknown neighbours. It says that exactly so many of
//!   those neighbours are mines.
//! - The *frontier* is the unknown cells that touch a number. The other unknown cells are the
//!   *interior*, and only the total mine count says anything about them.
//! - A *component* is a part of the frontier that is connected by constraints. Two components
//!   share no constraint, so they affect each other only through the total mine count.
//! - A *layout* is one way to place the mines that satisfies every constraint. All layouts are
//!   equally likely, so a cell's chance of a mine is the share of layouts with a mine there.
//!
//! # Method
//!
//! Each step is slower than the one before, and works on what that one left unknown.
//!
//! 1. `deducer` propagates constraints: it finds what one number, or a pair, makes certain.
//! 2. `component` counts the layouts of each component by dynamic programming.
//! 3. `probability` combines those counts with the interior under the total mine count, which
//!    gives each cell's chance. `distribution` has the arithmetic for that.
//! 4. If no cell is safe, `guess` chooses one by looking a move ahead. If few layouts are left,
//!    `endgame` searches the whole game tree instead.
//!
//! `position` is the public interface to these steps. `chain` finds a small set of constraints that
//! explains a certain cell, and `no_guess` uses the solver to generate boards.

mod budget;
mod chain;
mod component;
mod deducer;
mod distribution;
mod endgame;
mod guess;
mod neighbor_mask;
mod no_guess;
mod position;
mod probability;

pub use budget::Budget;
pub(crate) use chain::{Constraint, find_chain};
pub(crate) use no_guess::{
    INNERMOST_RING, can_be_hard, make_no_guess, make_sector_no_guess, no_guess_limits, ring_of,
};
pub use position::{Advice, Guess, GuessReason, Impossible, Odds, Position};
