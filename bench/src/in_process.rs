//! Runs a server inside the benchmark's own process, for benchmarks that time single calls.

use std::path::Path;

use anyhow::Result;
use sweepers_api::Client;
use sweepers_server::{Config, Server};

/// Starts a server without rate limits on the SQLite file `database`, and makes a client for it.
pub async fn start(database: &Path) -> Result<(Server, Client)> {
    let mut config = Config::new("127.0.0.1:0".parse()?, database.to_string_lossy());
    config.limits.rate_limit = false;
    let server = Server::start(config).await?;
    let client = Client::new(&server.address().into(), None)?;
    Ok((server, client))
}

/// Creates a database with the server's schema, by starting a server on it and stopping that again.
pub async fn create_database(path: &Path) -> Result<()> {
    let (server, _client) = start(path).await?;
    server.stop().await;
    Ok(())
}
