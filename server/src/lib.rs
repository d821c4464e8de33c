//! The Sweepers server, as a library. `docs/architecture.md` describes its modules.
//!
//! ```
//! use sweepers_server::{Config, Server};
//!
//! # #[tokio::main] async fn main() -> anyhow::Result<()> {
//! let server = Server::start(Config::new("127.0.0.1:0".parse()?, ":memory:")).await?;
//! let client = sweepers_api::Client::new(&server.address().into(), None)?;
//! assert_eq!(client.look().await?.room, "lobby");
//! server.stop().await;
//! # Ok(()) }
//! ```

mod actor;
mod bots;
mod cli;
mod cluster;
mod config;
mod db;
mod errors;
mod identity;
mod limits;
mod local_games;
mod matchmaking;
mod metrics;
mod net;
mod online;
mod queries;
mod rooms;
mod rpc;
mod server;
#[cfg(test)]
mod simulation;
mod util;
mod wire;
mod world;

pub use cli::main;
pub use cli::signal::stop_signal;
pub use config::{Access, Config, LobbyConfig, Switches};
pub use db::DbError;
pub use limits::LimitsConfig;
pub use server::Server;
pub use sweepers_limits::Rate;

/// What the client's commands borrow from the server. It is not part of this crate's public
/// interface, and may change.
#[doc(hidden)]
pub mod operations {
    pub use crate::cli::logging::Logging;
    pub use crate::cli::signal::reload_signals;
    pub use crate::local_games::merge_games;
    pub use crate::net::{bind, serve_scrapes};
    pub use crate::rooms::random_invitation;
}
