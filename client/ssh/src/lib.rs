//! The screens of Sweepers, served over SSH. To the server, a gateway is an ordinary client. It runs
//! no shell and starts no process: each visitor is one task.
//!
//! This is part of the `sweepers` command and has no interface of its own. It touches nothing of
//! its process: its socket, its secrets and a place for preferences are handed to it.
#![doc(hidden)]

mod admission;
mod arguments;
mod connection;
mod ending;
mod fair_share;
mod frames;
mod gateway;
mod handshake;
mod input;
mod keyboard;
mod line_editor;
mod liveness;
mod metrics;
mod outbox;
mod pen;
mod remembered;
mod secrets;
mod setup;
mod terminal;
mod visit;
mod visitor;

pub use gateway::Gateway;
pub use secrets::Secrets;
pub use setup::{Limits, Memories, Setup};
