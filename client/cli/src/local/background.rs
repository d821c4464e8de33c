//! The background process that serves local games.

use std::fs::File;
use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use sweepers_core::text::error_text;
use sweepers_game::RoomName;
use sweepers_server::operations::reload_signals;
use sweepers_server::{Access, Config, DbError, Server, stop_signal};
use tokio::time::{Instant, sleep};

use super::folder::{SERVER_LOCK, ServerFolder, ServerInfo, WINDOWS_LOCK, build_id, was_acquired};
use super::import::import_legacy_databases;
use super::{DATABASE_FILE, READY_LINE};
use crate::storage::UserPaths;

/// How long the server outlasts the last window, so that a series of commands does not start it
/// anew for each.
const LINGER_TIME: Duration = Duration::from_secs(3);
/// How often the server checks whether any window is left.
const CHECK_INTERVAL: Duration = Duration::from_millis(250);

/// Serves until no window is left. It prints one line for the window that started it:
/// [`READY_LINE`], or an error.
pub async fn serve(paths: &UserPaths) -> Result<()> {
    let result = run(paths).await;
    if let Err(error) = &result {
        _ = writeln!(io::stdout(), "{}", error_text::error(error));
    }
    result
}

async fn run(paths: &UserPaths) -> Result<()> {
    let folder = ServerFolder::in_data_folder(&paths.data_dir)?;
    let server_lock = folder
        .try_lock(SERVER_LOCK)?
        .context("it is running already")?;
    let stop = stop_signal()?;
    // Ignore SIGHUP, because the first window's terminal may close while other windows play on.
    let _hangups = reload_signals()?;
    let server = start(paths, &folder).await?;
    _ = writeln!(io::stdout(), "{READY_LINE}");

    let windows_lock = tokio::select! {
        lock = wait_for_last_window(&folder) => Some(lock?),
        () = stop => None,
    };
    server.stop().await;
    // After a signal, windows may still be open. The file is then kept, so that the server which
    // they start next takes the same address.
    if windows_lock.is_some() {
        folder.remove_server_info();
    }
    // The server lock is released first, so that a window which is waiting for the other lock then
    // finds that no server runs.
    drop(server_lock);
    drop(windows_lock);
    Ok(())
}

async fn start(paths: &UserPaths, folder: &ServerFolder) -> Result<Server> {
    let warning = import_legacy_databases(paths);
    let path = paths.data_dir.join(DATABASE_FILE);
    let database = path
        .to_str()
        .context("the data folder's name is not UTF-8")?;
    let start_at = async |address, secret: &str| {
        let mut config = Config::new(address, database);
        config.access = Access::Secret(RoomName::new(secret)?);
        config.switches.no_page = true;
        config.limits.rate_limit = false;
        Server::start(config).await
    };

    // If the file exists, the last server was killed and its windows may still be calling it. So its
    // address and secret are tried first.
    let mut restarted = None;
    if let Some(old) = folder.server_info()
        && let Ok(server) = start_at(old.address, &old.secret).await
    {
        restarted = Some((server, old.secret));
    }
    let (server, secret) = match restarted {
        Some(restarted) => restarted,
        None => {
            let secret = hex::encode(rand::random::<[u8; 16]>());
            match start_at(SocketAddr::from((Ipv4Addr::LOCALHOST, 0)), &secret).await {
                Err(error) if matches!(error.downcast_ref(), Some(DbError::InUse)) => {
                    bail!("an older sweepers or a server is using {database}; close that first")
                }
                started => (started?, secret),
            }
        }
    };
    folder.write_server_info(&ServerInfo {
        address: server.address(),
        secret,
        build: build_id()?,
        warning,
    })?;
    Ok(server)
}

/// Waits until there has been no window for [`LINGER_TIME`]. Returns the exclusive lock, which
/// keeps new windows waiting until this server is gone.
async fn wait_for_last_window(folder: &ServerFolder) -> io::Result<File> {
    let mut last_seen = Instant::now();
    // The file is opened only once, so that the server still ends if its folder is deleted.
    let lock = folder.open_lock_file(WINDOWS_LOCK)?;
    loop {
        if !was_acquired(lock.try_lock())? {
            last_seen = Instant::now();
        } else if last_seen.elapsed() >= LINGER_TIME {
            return Ok(lock);
        } else {
            lock.unlock()?;
        }
        sleep(CHECK_INTERVAL).await;
    }
}
