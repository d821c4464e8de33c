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

use super::{
    Contact, DATABASE, READY, SERVER_LOCK, ServerFolder, WINDOWS_LOCK, import, this_build,
};
use crate::profile::Profile;

/// How long it outlasts the last window, so that one command after another finds it running.
const LINGER: Duration = Duration::from_secs(3);
const CHECK_EVERY: Duration = Duration::from_millis(250);

/// Serves until no window is left. Its one line of output is for the window that has started it.
pub async fn serve(profile: &Profile) -> Result<()> {
    let result = run(profile).await;
    if let Err(error) = &result {
        _ = writeln!(io::stdout(), "{}", error_text::error(error));
    }
    result
}

async fn run(profile: &Profile) -> Result<()> {
    let folder = ServerFolder::in_data_folder(&profile.data)?;
    let server_lock = folder
        .try_lock(SERVER_LOCK)?
        .context("it is running already")?;
    let stop = stop_signal()?;
    // The terminal of the first window may close while others play on.
    let _hangups = reload_signals()?;
    let server = start(profile, &folder).await?;
    _ = writeln!(io::stdout(), "{READY}");

    let windows_lock = tokio::select! {
        lock = last_window_has_closed(&folder) => Some(lock?),
        () = stop => None,
    };
    server.stop().await;
    // After a signal the contact stays, so that the open windows get a new server at the same address.
    if windows_lock.is_some() {
        folder.remove_contact();
    }
    // In this order, a window that has been waiting finds that no server runs.
    drop(server_lock);
    drop(windows_lock);
    Ok(())
}

async fn start(profile: &Profile, folder: &ServerFolder) -> Result<Server> {
    let warning = import::earlier_databases(profile);
    let path = profile.data.join(DATABASE);
    let database = path
        .to_str()
        .context("the data folder's name is not UTF-8")?;
    let start_at = async |address, secret: &str| {
        let mut config = Config::new(address, database);
        config.access = Access::Secret(RoomName::new(secret)?);
        config.limits.rate_limit = false;
        Server::start(config).await
    };

    // A contact is left by a server that was killed, and its windows are still calling that address.
    let restarted = match folder.contact() {
        Some(old) => start_at(old.address, &old.secret)
            .await
            .ok()
            .map(|server| (server, old.secret)),
        None => None,
    };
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
    folder.set_contact(&Contact {
        address: server.address(),
        secret,
        build: this_build()?,
        warning,
    })?;
    Ok(server)
}

/// Returns the lock, which keeps new windows waiting until this server is gone.
async fn last_window_has_closed(folder: &ServerFolder) -> io::Result<File> {
    let mut last_seen = Instant::now();
    // One open file serves every check, so that the server still ends if its folder is deleted.
    let lock = folder.lock_file(WINDOWS_LOCK)?;
    loop {
        if !super::was_taken(lock.try_lock())? {
            last_seen = Instant::now();
        } else if last_seen.elapsed() >= LINGER {
            return Ok(lock);
        } else {
            lock.unlock()?;
        }
        sleep(CHECK_EVERY).await;
    }
}
