//! A window's side of local games: it finds or starts the background server, and keeps it running.

use std::fs::File;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use futures_util::future::BoxFuture;
use sweepers_api::Address;
use sweepers_core::platform::{InUseGuard, LocalServer};
use sweepers_game::RoomName;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

use super::folder::{
    SERVER_LOCK, START_LOCK, ServerFolder, ServerInfo, WINDOWS_LOCK, build_id, was_acquired,
};
use super::solo_rooms::SoloRooms;
use super::{READY_LINE, SERVER_COMMAND, TOKEN_KEY};

/// How long the server may take to start. It is long because the first start after an upgrade
/// rewrites the database.
const START_TIMEOUT: Duration = Duration::from_secs(120);
/// How long to wait for another version's server to end. It is enough if that one has no window
/// left.
const HAND_OVER_TIMEOUT: Duration = Duration::from_secs(6);
/// How often a window checks whether that server has ended.
const HAND_OVER_INTERVAL: Duration = Duration::from_millis(250);
/// How often a window tries again for a lock, or for the address of a server that is starting.
const RETRY_INTERVAL: Duration = Duration::from_millis(10);
/// How often an open window checks that the server has not been killed.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// A handle on the background server, which keeps running for as long as any handle exists.
pub struct LocalGames {
    server_info: ServerInfo,
    secret: RoomName,
    solo_rooms: SoloRooms,
    _windows_lock: File,
    /// Runs [`restart_when_killed`], until it is dropped.
    _watchdog: JoinSet<()>,
}

impl LocalGames {
    /// Finds the server for this data folder, or starts it.
    pub async fn connect(data_dir: &Path) -> Result<Self> {
        let folder = ServerFolder::in_data_folder(data_dir)
            .with_context(|| format!("cannot use {}", data_dir.display()))?;
        let build = build_id().context("this program's file has been replaced; start it again")?;
        let deadline = Instant::now() + HAND_OVER_TIMEOUT;
        loop {
            let windows_lock = folder.open_lock_file(WINDOWS_LOCK)?;
            retry_until_some(|| Ok(was_acquired(windows_lock.try_lock_shared())?.then_some(())))
                .await?;
            let server_info = ensure_running(&folder)
                .await
                .context("cannot start local games")?;
            if server_info.build == build {
                let mut watchdog = JoinSet::new();
                watchdog.spawn(restart_when_killed(folder));
                return Ok(Self {
                    secret: RoomName::new(&server_info.secret)?,
                    solo_rooms: SoloRooms::in_data_folder(data_dir),
                    server_info,
                    _windows_lock: windows_lock,
                    _watchdog: watchdog,
                });
            }
            // The server is of another version. Release the lock, so that this window does not keep
            // it running, and wait for it to end.
            drop(windows_lock);
            while folder.try_lock(SERVER_LOCK)?.is_none() {
                ensure!(
                    Instant::now() < deadline,
                    "another version of sweepers has your local games open; close its windows first"
                );
                sleep(HAND_OVER_INTERVAL).await;
            }
        }
    }
}

/// Repeats `attempt` until it gives a value or an error, for at most [`START_TIMEOUT`].
async fn retry_until_some<T>(attempt: impl Fn() -> Result<Option<T>>) -> Result<T> {
    let deadline = Instant::now() + START_TIMEOUT;
    loop {
        if let Some(value) = attempt()? {
            return Ok(value);
        }
        ensure!(
            Instant::now() < deadline,
            "the server of local games does not respond"
        );
        sleep(RETRY_INTERVAL).await;
    }
}

async fn ensure_running(folder: &ServerFolder) -> Result<ServerInfo> {
    let _start_lock = retry_until_some(|| Ok(folder.try_lock(START_LOCK)?)).await?;
    let is_running = folder.try_lock(SERVER_LOCK)?.is_none();
    if !is_running {
        start_server().await?;
    }
    // The server may still be starting, if the window that started it was killed meanwhile.
    retry_until_some(|| Ok(folder.server_info())).await
}

/// Runs this program again as the background server, and waits until that is ready.
async fn start_server() -> Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .arg(SERVER_COMMAND)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    // In a group of its own, it does not get the Ctrl-C that is meant for this window.
    #[cfg(unix)]
    command.process_group(0);
    #[cfg(windows)]
    {
        const DETACHED_PROCESS: u32 = 0x8;
        command.creation_flags(DETACHED_PROCESS);
    }
    let mut child = command.spawn()?;
    let output = child.stdout.take().context("it has no output")?;
    let mut lines = BufReader::new(output).lines();
    let first_line = timeout(START_TIMEOUT, lines.next_line())
        .await
        .context("their server does not respond")??;
    match first_line {
        Some(line) if line == READY_LINE => Ok(()),
        Some(why) => bail!(why),
        None => bail!("their server has ended at once"),
    }
}

/// Starts a new server whenever none is running. The new one takes the address of the old, so a
/// game goes on after a short "Reconnecting".
async fn restart_when_killed(folder: ServerFolder) {
    loop {
        sleep(CHECK_INTERVAL).await;
        _ = ensure_running(&folder).await;
    }
}

impl LocalServer for LocalGames {
    fn address(&self) -> Address {
        self.server_info.address.into()
    }

    fn token_key(&self) -> &str {
        TOKEN_KEY
    }

    fn invitation(&self) -> Option<RoomName> {
        Some(self.secret.clone())
    }

    fn warning(&self) -> Option<String> {
        self.server_info.warning.clone()
    }

    fn solo_rooms(&self) -> Vec<RoomName> {
        self.solo_rooms.list()
    }

    fn claim_solo_room(&self, room: &RoomName) -> Option<InUseGuard> {
        Some(Box::new(self.solo_rooms.claim(room)?))
    }

    fn forget_solo_room(&self, room: &RoomName) {
        self.solo_rooms.forget(room);
    }

    fn stop(self: Box<Self>) -> BoxFuture<'static, ()> {
        Box::pin(async {})
    }
}
