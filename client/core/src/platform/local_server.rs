//! Servers that a platform starts for its player: for games alone, and for hosting friends.

use futures_util::future::BoxFuture;
use sweepers_api::Address;
use sweepers_game::RoomName;

use super::InUseGuard;
use crate::room::invitation::{BoundAddrs, ListenAddrs};

/// What a local server is wanted for.
#[derive(Clone)]
pub enum ServerPurpose {
    /// Games alone or against bots, and their scores and replays.
    PrivateGames,
    /// Games with friends, who connect to these addresses.
    Friends(ListenAddrs),
    /// Reading the scores and replays of hosted games.
    HostedArchive,
}

/// A server that the platform has started for this player.
pub trait LocalServer: Send + Sync {
    fn address(&self) -> Address;

    /// The addresses that friends can connect to. `None` unless the server is for friends.
    fn bound_addrs(&self) -> Option<BoundAddrs> {
        None
    }

    /// The key under which its tokens are stored. The address cannot be used, since its port
    /// changes.
    fn token_key(&self) -> &str;

    /// The secret that calls must carry. `None` if anybody may connect.
    fn invitation(&self) -> Option<RoomName> {
        None
    }

    /// A problem during the server's start that the player should be told about.
    fn warning(&self) -> Option<String> {
        None
    }

    /// The rooms of this player's solo games that may be unfinished, the latest first.
    fn solo_rooms(&self) -> Vec<RoomName> {
        Vec::new()
    }

    /// Adds a room to [`LocalServer::solo_rooms`], and marks it as shown by this window. Returns
    /// `None` if another window shows it.
    fn claim_solo_room(&self, _room: &RoomName) -> Option<InUseGuard> {
        None
    }

    /// Removes a room from [`LocalServer::solo_rooms`], once its game is over.
    fn forget_solo_room(&self, _room: &RoomName) {}

    /// Releases the server. If it runs inside this client, it shuts down and closes its database.
    fn stop(self: Box<Self>) -> BoxFuture<'static, ()>;
}
