//! What differs between a player on their own machine and a visitor at an SSH gateway.
//!
//! [`Platform`] is what every player has. [`FileSystem`] is what only some have, and
//! [`Environment`] is plain data that describes the rest.

pub mod compute;
mod environment;
pub mod files;
mod local_server;
mod memory;

use std::any::Any;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;
use futures_util::future::BoxFuture;
use sweepers_api::{Address, Client, pb};

pub use environment::{Environment, ReplayLimit, Route, TokenSource, Watching};
pub use local_server::{LocalServer, ServerPurpose};
pub use memory::Memory;

/// Where one player's identity and preferences are kept, and what they may reach. A platform
/// refuses what it does not allow with an error that says why.
pub trait Platform: Send + Sync {
    fn environment(&self) -> &Environment;

    /// The token for this server and name, which is made the first time and the same from then
    /// on. `name` is empty for the player's own servers, where they have one token whatever they
    /// are called.
    fn credentials(&self, server: &str, name: &str) -> Result<Credentials>;

    /// Whether [`Platform::credentials`] would return an existing token instead of making one.
    fn has_token(&self, server: &str, name: &str) -> Result<bool>;

    /// Loads what is remembered about the player.
    fn memory(&self) -> Memory;

    /// Saves what is remembered about the player. A failure is ignored.
    fn remember(&self, memory: &Memory);

    /// Called when a server has erased this player. A gateway then erases its own data too.
    fn player_was_erased(&self) {}

    /// Makes a connection that has no token yet.
    fn connect(&self, address: &Address) -> Result<Client>;

    /// Starts a server for this player, or connects to the one that is running for that purpose.
    fn start_server(&self, purpose: ServerPurpose) -> BoxFuture<'_, Result<Box<dyn LocalServer>>>;

    /// The player's files, or the reason why they have none here.
    fn files(&self) -> io::Result<&dyn FileSystem>;
}

/// The files on a player's own machine.
pub trait FileSystem: Sync {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>>;

    /// Writes a new file. It fails if the file exists.
    fn create(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;

    /// Makes `token` the one for this server and name. If it replaces a token, that one is moved
    /// to the path that is returned.
    fn import_token(&self, server: &str, name: &str, token: &str) -> Result<Option<PathBuf>>;

    /// Whether the database of a game that the player hosted earlier exists.
    fn has_hosted_game(&self) -> bool {
        false
    }

    /// Converts a video from another Minesweeper program. Returns `None` if the bytes are not a
    /// video, or are a damaged one.
    fn read_video(&self, _bytes: &[u8]) -> Result<Option<Vec<pb::ReplayFrame>>> {
        Ok(None)
    }
}

/// A player's token for one server.
pub struct Credentials {
    pub token: String,
    /// Whether another running client is using the same token.
    pub in_use: bool,
    /// Tells other clients that this one is using the token.
    pub guard: InUseGuard,
}

/// Marks a token or a room as in use by one window, until it is dropped.
pub type InUseGuard = Box<dyn Any + Send + Sync>;
