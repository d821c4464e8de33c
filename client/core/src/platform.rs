//! What differs between a player at their own terminal and a visitor on somebody else's machine.

use std::any::Any;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;
use futures_util::future::BoxFuture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sweepers_api::{Address, Client, pb};
use sweepers_game::{PlayerName, RoomName};

use crate::bots::BotAllowance;
use crate::compute::Compute;
use crate::invitation::{Doors, Entrance};

/// Where one player's identity and preferences live, and what they may reach. A platform refuses
/// what it does not allow with an error that says why.
pub trait Platform: Send + Sync {
    /// The token for this server and name, which is the same each time. A player's own servers have no
    /// name for them.
    fn credentials(&self, server: &str, name: &str) -> Result<Credentials>;

    /// Whether [`Platform::credentials`] would give a token from before, and not make one.
    fn has_token(&self, server: &str, name: &str) -> Result<bool>;

    /// Makes `token` the one for this server and name. Returns where the one that it replaces is kept.
    fn import_token(&self, server: &str, name: &str, token: &str) -> Result<Option<PathBuf>>;

    /// The name to offer somebody who has never chosen one.
    fn login(&self) -> Option<PlayerName>;

    fn memory(&self) -> Memory;

    fn remember(&self, memory: &Memory);

    /// A connection without a token.
    fn connect(&self, address: &Address) -> Result<Client>;

    fn open_file(&self, path: &Path) -> io::Result<Box<dyn Read>>;

    /// Never replaces a file.
    fn create_file(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;

    fn start_server(&self, purpose: ServerPurpose) -> BoxFuture<'_, Result<Box<dyn LocalServer>>>;

    fn hosting(&self) -> Hosting;

    /// The frames of another program's video. `None` if it is no video, or a damaged one.
    fn read_video(&self, _bytes: &[u8]) -> Result<Option<Vec<pb::ReplayFrame>>> {
        Ok(None)
    }

    /// The server has erased this player. A platform that is not their own machine forgets them too.
    fn player_was_erased(&self) {}

    /// `None` on the player's own machine.
    fn confinement(&self) -> Option<&Confinement> {
        None
    }

    fn compute(&self) -> Compute {
        self.confinement()
            .map(|visitor| visitor.compute.clone())
            .unwrap_or_default()
    }

    fn bot_allowance(&self) -> BotAllowance {
        self.confinement()
            .map(|visitor| visitor.bots.clone())
            .unwrap_or_default()
    }
}

/// What a visitor over SSH has in place of a machine of their own.
pub struct Confinement {
    /// The gateway's host and port, which stand for the one server behind it.
    pub server: Address,
    pub bots: BotAllowance,
    pub compute: Compute,
    pub max_replay_bytes: usize,
    /// Said on the start screen, and at the start of a game.
    pub notice: Option<&'static str>,
}

/// Somebody's token for one server.
pub struct Credentials {
    pub token: String,
    /// Whether another running client has it too.
    pub in_use: bool,
    /// Whatever marks the token as in use, for as long as this is kept.
    pub claim: Claim,
}

/// Marks something as in use by one window, until it is dropped.
pub type Claim = Box<dyn Any + Send + Sync>;

/// Conveniences only. If they cannot be read or written, that is no reason not to play.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub name: Option<String>,
    /// The latest first.
    pub servers: Vec<String>,
    pub has_played_bots: bool,
    /// What other parts of the client keep, each under its own key.
    #[serde(flatten)]
    notes: serde_json::Map<String, serde_json::Value>,
}

impl Memory {
    /// `None` also if it no longer makes sense.
    pub fn note<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        T::deserialize(self.notes.get(key)?).ok()
    }

    pub fn set_note(&mut self, key: &str, note: &impl Serialize) {
        self.notes.insert(
            key.to_owned(),
            serde_json::to_value(note).unwrap_or_default(),
        );
    }
}

/// Whether this player has a hosted game to go back to.
#[derive(Clone, Copy, PartialEq)]
pub enum Hosting {
    NeverDone,
    DoneBefore,
}

/// What a local server is wanted for.
#[derive(Clone)]
pub enum ServerPurpose {
    /// Games alone or against bots, and their scores and replays.
    PrivateGames,
    /// Games with friends, who come in by these doors.
    Friends(Doors),
    /// Reading the scores and replays of hosted games.
    HostedArchive,
}

/// A server that the platform has started for this player.
pub trait LocalServer: Send + Sync {
    fn address(&self) -> Address;

    /// How friends get in, if it is for them.
    fn entrance(&self) -> Option<Entrance> {
        None
    }

    /// What its tokens are filed under, since its port changes.
    fn token_key(&self) -> &str;

    /// What calls must show to get in, unless anybody may.
    fn invitation(&self) -> Option<RoomName> {
        None
    }

    /// Something that went wrong as it started, and that the player should know.
    fn warning(&self) -> Option<String> {
        None
    }

    /// The rooms of this player's solo games that may be unfinished, the latest first.
    fn solo_rooms(&self) -> Vec<RoomName> {
        Vec::new()
    }

    /// Adds a room to those, and marks it as shown by this window. `None` if another window shows it.
    fn claim_solo_room(&self, _room: &RoomName) -> Option<Claim> {
        None
    }

    /// Takes a room off that list, once its game is over.
    fn forget_solo_room(&self, _room: &RoomName) {}

    /// Lets go of it. One that this client runs itself closes its database in good order.
    fn stop(self: Box<Self>) -> BoxFuture<'static, ()>;
}
