//! The rules, played through a room's public interface.
#![allow(clippy::unwrap_used)]

mod coop;
mod dealing;
mod hosting;
mod invariants;
mod seats;
mod shared;
mod table;
mod versus;
