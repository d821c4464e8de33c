//! The rules, played through a room's public interface.
#![allow(clippy::unwrap_used)]

mod arranged;
mod coop;
mod dealing;
mod erasure;
mod fairness;
mod flags;
mod hosting;
mod invariants;
mod race;
mod refereeing;
mod seats;
mod shared;
mod table;
mod versus;
