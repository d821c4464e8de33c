//! One window's link to the server of local games.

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

use super::solo_rooms::SoloRooms;
use super::{
    COMMAND, Contact, READY, SERVER_LOCK, START_LOCK, ServerFolder, TOKEN_KEY, WINDOWS_LOCK,
    this_build, was_taken,
};

/// The first start after an upgrade rewrites the database.
const START_TIMEOUT: Duration = Duration::from_secs(120);
/// Long enough for another version's server to end, if it has no window left.
const HAND_OVER_TIMEOUT: Duration = Duration::from_secs(6);
const RETRY_EVERY: Duration = Duration::from_millis(10);
/// How often an open window checks that the server has not been killed.
const CHECK_EVERY: Duration = Duration::from_secs(1);

/// Keeps the server running for as long as it exists.
pub struct LocalGames {
    contact: Contact,
    secret: RoomName,
    solo_rooms: SoloRooms,
    _windows_lock: File,
    _watchdog: JoinSet<()>,
}

impl LocalGames {
    /// Finds the server for the data folder `data`, or starts it.
    pub async fn connect(data: &Path) -> Result<Self> {
        let folder = ServerFolder::in_data_folder(data)
            .with_context(|| format!("cannot use {}", data.display()))?;
        let build =
            this_build().context("this program's file has been replaced; start it again")?;
        let give_up = Instant::now() + HAND_OVER_TIMEOUT;
        loop {
            let windows_lock = folder.lock_file(WINDOWS_LOCK)?;
            wait_for(|| Ok(was_taken(windows_lock.try_lock_shared())?.then_some(()))).await?;
            let contact = ensure_running(&folder)
                .await
                .context("cannot start local games")?;
            if contact.build == build {
                let mut watchdog = JoinSet::new();
                watchdog.spawn(restart_when_killed(folder));
                return Ok(Self {
                    secret: RoomName::new(&contact.secret)?,
                    solo_rooms: SoloRooms::in_data_folder(data),
                    contact,
                    _windows_lock: windows_lock,
                    _watchdog: watchdog,
                });
            }
            // This window must not be what keeps the other version's server running.
            drop(windows_lock);
            while folder.try_lock(SERVER_LOCK)?.is_none() {
                ensure!(
                    Instant::now() < give_up,
                    "another version of sweepers has your local games open; close its windows first"
                );
                sleep(CHECK_EVERY / 4).await;
            }
        }
    }
}

async fn wait_for<T>(attempt: impl Fn() -> Result<Option<T>>) -> Result<T> {
    let give_up = Instant::now() + START_TIMEOUT;
    loop {
        if let Some(value) = attempt()? {
            return Ok(value);
        }
        ensure!(
            Instant::now() < give_up,
            "the server of local games does not respond"
        );
        sleep(RETRY_EVERY).await;
    }
}

async fn ensure_running(folder: &ServerFolder) -> Result<Contact> {
    let _start_lock = wait_for(|| Ok(folder.try_lock(START_LOCK)?)).await?;
    let is_running = folder.try_lock(SERVER_LOCK)?.is_none();
    if !is_running {
        start_server().await?;
    }
    // If the window that started it was killed, it may still be starting.
    wait_for(|| Ok(folder.contact())).await
}

async fn start_server() -> Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .arg(COMMAND)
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
    let mut lines = BufReader::new(child.stdout.take().context("it has no output")?).lines();
    match timeout(START_TIMEOUT, lines.next_line())
        .await
        .context("their server does not respond")??
    {
        Some(line) if line == READY => Ok(()),
        Some(why) => bail!(why),
        None => bail!("their server has ended at once"),
    }
}

/// The new server takes the old one's address, so a game goes on after a short "Reconnecting".
async fn restart_when_killed(folder: ServerFolder) {
    loop {
        sleep(CHECK_EVERY).await;
        _ = ensure_running(&folder).await;
    }
}

impl LocalServer for LocalGames {
    fn address(&self) -> Address {
        self.contact.address.into()
    }

    fn token_key(&self) -> &str {
        TOKEN_KEY
    }

    fn invitation(&self) -> Option<RoomName> {
        Some(self.secret.clone())
    }

    fn warning(&self) -> Option<String> {
        self.contact.warning.clone()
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
