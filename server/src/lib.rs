//! The Sweepers server, as a library. `docs/architecture.md` has the map.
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
mod admin;
mod backlog;
mod cli;
mod clock;
mod cluster;
mod config;
mod crypto;
mod db;
mod encoded;
mod errors;
mod heartbeats;
mod identity;
mod limits;
mod local_games;
mod logging;
mod maintenance;
mod matchmaking;
mod metrics;
mod net;
mod online;
mod queries;
mod rooms;
mod rpc;
mod server;
mod signal;
#[cfg(test)]
mod simulation;
mod wire;
mod world;

pub use cli::main;
pub use config::{Access, Config, LobbyConfig, Switches};
pub use db::DbError;
pub use limits::LimitsConfig;
pub use server::Server;
pub use signal::stop_signal;
pub use sweepers_limits::Rate;

/// What the client's commands share with the server's. It is no part of this crate's interface.
#[doc(hidden)]
pub mod operations {
    pub use crate::local_games::merge_games;
    pub use crate::logging::Logging;
    pub use crate::net::{bind, serve_scrapes};
    pub use crate::rooms::make_up_invitation;
    pub use crate::signal::reload_signals;
}
