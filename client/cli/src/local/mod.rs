//! Local games. All of a user's windows share one server, which runs in the background as tmux's does.
//!
//! The first window starts it, and it ends a few seconds after the last one closes. They find each other
//! through a folder that only the user can read, with three lock files in it. The system drops a lock when
//! its process ends, however that happens.

mod background;
mod import;
mod solo_rooms;
mod window;

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

pub use background::serve;
pub use window::LocalGames;

use crate::profile::{private_options, write_private};

/// The hidden command that runs the server.
pub const COMMAND: &str = "local-server";
/// In the data folder.
const DATABASE: &str = "local.db";
/// What the player's token is filed under.
const TOKEN_KEY: &str = "local";

/// Every window holds this one, shared. The server ends when it can have it alone.
const WINDOWS_LOCK: &str = "windows.lock";
/// A window holds this one while it looks for the server and starts it, so that only one does.
const START_LOCK: &str = "start.lock";
/// The server holds this one for as long as it runs.
const SERVER_LOCK: &str = "server.lock";
const CONTACT_FILE: &str = "contact.json";

/// What the server prints once it takes calls. Any other line is why it could not start.
const READY: &str = "ready";

/// How to reach the server.
#[derive(Clone, Serialize, Deserialize)]
struct Contact {
    address: SocketAddr,
    secret: String,
    /// See [`this_build`].
    build: String,
    /// What went wrong as it started, without stopping it.
    warning: Option<String>,
}

/// The folder in which the windows and the server meet.
#[derive(Clone)]
struct ServerFolder(PathBuf);

impl ServerFolder {
    fn in_data_folder(data: &Path) -> io::Result<Self> {
        let path = data.join("local-server");
        fs::create_dir_all(data)?;
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&path)?;
        Ok(Self(path))
    }

    fn lock_file(&self, name: &str) -> io::Result<File> {
        private_options()
            .create(true)
            .truncate(false)
            .read(true)
            .write(true)
            .open(self.0.join(name))
    }

    /// Takes a lock for as long as the file is kept. `None` if somebody else has it.
    fn try_lock(&self, name: &str) -> io::Result<Option<File>> {
        let file = self.lock_file(name)?;
        Ok(was_taken(file.try_lock())?.then_some(file))
    }

    fn contact(&self) -> Option<Contact> {
        serde_json::from_slice(&sweepers_limits::read_small_file(&self.0.join(CONTACT_FILE)).ok()?)
            .ok()
    }

    fn set_contact(&self, contact: &Contact) -> io::Result<()> {
        write_private(&self.0.join(CONTACT_FILE), &serde_json::to_vec(contact)?)
    }

    fn remove_contact(&self) {
        _ = fs::remove_file(self.0.join(CONTACT_FILE));
    }
}

fn was_taken(attempt: Result<(), TryLockError>) -> io::Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Tells this program from any other version of it. Two versions can have the same number, so the time
/// of its file counts too.
fn this_build() -> io::Result<String> {
    let built = fs::metadata(std::env::current_exe()?)?.modified()?;
    let seconds = built
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default()
        .as_secs();
    Ok(format!("{} {seconds}", env!("CARGO_PKG_VERSION")))
}
