//! The folder through which the windows and the background server find each other.
//!
//! Only the user can read it. It holds the server's address and secret, and three lock files. The
//! system releases a lock when its process ends, however that happens, so no lock is ever stale.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use crate::storage::{private_options, write_private};

/// Every window holds a shared lock on this file. The server ends when it can lock it exclusively.
pub const WINDOWS_LOCK: &str = "windows.lock";
/// A window holds this lock while it looks for the server and starts it, so that only one does so.
pub const START_LOCK: &str = "start.lock";
/// The server holds this lock for as long as it runs.
pub const SERVER_LOCK: &str = "server.lock";
const SERVER_INFO_FILE: &str = "contact.json";

/// How to reach the server.
#[derive(Clone, Serialize, Deserialize)]
pub struct ServerInfo {
    pub address: SocketAddr,
    /// Every call to the server needs this.
    pub secret: String,
    /// The server's [`build_id`].
    pub build: String,
    /// A problem at startup that did not stop the server, for the windows to show.
    pub warning: Option<String>,
}

/// The path of the folder.
#[derive(Clone)]
pub struct ServerFolder(PathBuf);

impl ServerFolder {
    /// Creates the folder if it is missing.
    pub fn in_data_folder(data_dir: &Path) -> io::Result<Self> {
        let path = data_dir.join("local-server");
        fs::create_dir_all(data_dir)?;
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&path)?;
        Ok(Self(path))
    }

    pub fn open_lock_file(&self, name: &str) -> io::Result<File> {
        private_options()
            .create(true)
            .truncate(false)
            .read(true)
            .write(true)
            .open(self.0.join(name))
    }

    /// Takes an exclusive lock, which lasts until the file is dropped. Returns `None` if somebody
    /// else holds it.
    pub fn try_lock(&self, name: &str) -> io::Result<Option<File>> {
        let file = self.open_lock_file(name)?;
        Ok(was_acquired(file.try_lock())?.then_some(file))
    }

    pub fn server_info(&self) -> Option<ServerInfo> {
        let bytes = sweepers_limits::read_small_file(&self.0.join(SERVER_INFO_FILE)).ok()?;
        serde_json::from_slice(&bytes).ok()
    }

    pub fn write_server_info(&self, server_info: &ServerInfo) -> io::Result<()> {
        write_private(
            &self.0.join(SERVER_INFO_FILE),
            &serde_json::to_vec(server_info)?,
        )
    }

    pub fn remove_server_info(&self) {
        _ = fs::remove_file(self.0.join(SERVER_INFO_FILE));
    }
}

/// Tells a lock that somebody else holds, which gives `false`, from a real error.
pub fn was_acquired(attempt: Result<(), TryLockError>) -> io::Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Identifies this build of the program. Two builds can have the same version number, so the
/// modification time of the executable is included.
pub fn build_id() -> io::Result<String> {
    let built = fs::metadata(std::env::current_exe()?)?.modified()?;
    let seconds = built
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default()
        .as_secs();
    Ok(format!("{} {seconds}", env!("CARGO_PKG_VERSION")))
}
