//! Tests of the rules, which play games through the public interface of a room. `support` has the
//! helpers that they share.
#![allow(clippy::unwrap_used)]

mod arranged;
mod bots;
mod coop;
mod dealing;
mod erasure;
mod evening;
mod fairness;
mod flags;
mod hosting;
mod invariants;
mod moves;
mod race;
mod refereeing;
mod results;
mod seats;
mod support;
mod versus;
