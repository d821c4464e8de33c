//! The benchmarks that run a server as a separate process and put load on it. They read `/proc`, so
//! they need Linux.
//!
//! This process is the *generator* of the load. A *peer* is another game server, Colyseus or
//! workerd, that is given the same load for comparison. Their code is in `bench/peers`.
//!
//! The public modules are the benchmarks. They use the private ones, and never each other.

pub mod bots;
pub mod compare;
pub mod fairness;
pub mod growth;
pub mod soak;
pub mod world;

mod board;
mod clients;
mod measurement;
mod process;
mod report;
mod workload;
