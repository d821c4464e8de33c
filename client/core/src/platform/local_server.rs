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
    /// Games with friends, who come in by these doors.
    Friends(ListenAddrs),
    /// Reading the scores and replays of hosted games.
    HostedArchive,
}

/// A server that the platform has started for this player.
pub trait LocalServer: Send + Sync {
    fn address(&self) -> Address;

    /// How friends get in, if it is for them.
    fn bound_addrs(&self) -> Option<BoundAddrs> {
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
    fn claim_solo_room(&self, _room: &RoomName) -> Option<InUseGuard> {
        None
    }

    /// Takes a room off that list, once its game is over.
    fn forget_solo_room(&self, _room: &RoomName) {}

    /// Lets go of it. One that this client runs itself closes its database in good order.
    fn stop(self: Box<Self>) -> BoxFuture<'static, ()>;
}
