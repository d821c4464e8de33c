//! What differs between a player at their own terminal and a visitor on somebody else's machine.

use std::any::Any;
use std::io::{self, Read};
use std::net::{IpAddr, SocketAddr};
use std::path::Path;

use anyhow::Result;
use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use sweepers_api::{Address, Client};
use sweepers_game::{PlayerName, RoomName};

/// Where one player's identity and preferences live, and what they may reach. A platform refuses
/// what it does not allow with an error that says why.
pub trait Platform: Send + Sync {
    /// The token for this server and name, which is the same each time.
    fn credentials(&self, server: &str, name: &str) -> Result<Credentials>;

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
}

/// Somebody's token for one server.
pub struct Credentials {
    pub token: String,
    /// Whether another running client has it too.
    pub in_use: bool,
    /// Whatever marks the token as in use, for as long as this is kept.
    pub claim: Box<dyn Any + Send + Sync>,
}

/// Conveniences only. If they cannot be read or written, that is no reason not to play.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub name: Option<String>,
    /// The latest first.
    pub servers: Vec<String>,
    pub has_played_bots: bool,
}

/// Whether this player can run a server for friends.
#[derive(Clone, Copy, PartialEq)]
pub enum Hosting {
    Impossible,
    NeverDone,
    DoneBefore,
}

/// What a local server is wanted for.
#[derive(Clone, Copy)]
pub enum ServerPurpose {
    /// Games alone, or against bots.
    PrivateGames,
    /// Games with friends, who reach it at this address.
    Friends(SocketAddr),
    /// Reading the scores and replays of private games.
    PrivateArchive,
    /// Reading those of hosted games.
    HostedArchive,
}

/// A server that the platform has started for this player.
pub trait LocalServer: Send + Sync {
    fn address(&self) -> SocketAddr;

    /// The machine's addresses on its networks, each with the network's name.
    fn networks(&self) -> Vec<(IpAddr, String)>;

    /// What its tokens are filed under, since its port changes.
    fn token_key(&self) -> &str;

    /// Whether another game has the usual database, so that this one's scores are kept apart.
    fn is_spare(&self) -> bool;

    /// The room of the last solo game.
    fn solo_room(&self) -> Option<RoomName>;

    fn set_solo_room(&self, room: &RoomName);

    /// Closes its database in good order.
    fn stop(self: Box<Self>) -> BoxFuture<'static, ()>;
}
