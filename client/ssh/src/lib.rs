//! The screens of Sweepers, served over SSH. To the server, a gateway is an ordinary client. It
//! runs no shell and starts no process. A visitor is somebody who logs in, and a visit is one run
//! of the client for them.
//!
//! This crate is part of the `sweepers` command and has no stable interface. It reads no files and
//! uses no standard streams: the caller hands it a socket, its secrets and a [`VisitorStore`].
//!
//! Imports go down this list:
//!
//! - `gateway` accepts connections.
//! - `connection` runs the SSH protocol on one of them.
//! - `visit` runs the command that the visitor asks for.
//! - `state` is what all connections share.
//! - `input` reads what a visitor types, and `output` sends them text and screens.
//! - `identity` tells who a visitor is, and `admission` what their address may use.
//! - `config`, `liveness`, `metrics` and `stop` import nothing else of this crate.
#![doc(hidden)]

mod admission;
mod config;
mod connection;
mod gateway;
mod identity;
mod input;
mod liveness;
mod metrics;
mod output;
mod state;
mod stop;
mod visit;

pub use config::{GatewayConfig, GatewayLimits, PageAddress};
pub use gateway::Gateway;
pub use identity::{GatewaySecrets, VisitorStore};
