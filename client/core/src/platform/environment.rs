//! Plain facts about where a client runs. The defaults describe a player's own machine.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use sweepers_api::Address;
use sweepers_game::PlayerName;

use super::compute::Compute;
use crate::room::invitation::{
    challenge_line, join_line, ssh_challenge_line, ssh_line, ssh_world_line, world_line,
};

/// What a [`Platform`](super::Platform) tells the client about its surroundings.
#[derive(Default)]
pub struct Environment {
    pub route: Route,
    /// Over SSH: where browsers reach the server behind the gateway, if the gateway knows.
    pub gateway_page: Option<Address>,
    pub token_source: TokenSource,
    /// The name to offer to somebody who has never chosen one.
    pub login: Option<PlayerName>,
    /// A sentence to show on the start screen, and at the start of a game.
    pub notice: Option<&'static str>,
    /// Whether frames are drawn on a machine that many players share, and then sent over a network.
    /// Animations are costly there, and the round trip to the server is not the player's own.
    pub draws_remotely: bool,
    /// Where heavy work on replays and files runs.
    pub compute: Compute,
    /// A limit on fetched replays that is below the client's own.
    pub replay_limit: Option<ReplayLimit>,
    pub watching: Watching,
}

impl Environment {
    /// Where a browser finds the page of the server at `address`, if that is known.
    pub fn page_address<'a>(&'a self, address: &'a Address) -> Option<&'a Address> {
        match self.route {
            Route::Direct => Some(address),
            Route::Gateway(_) => self.gateway_page.as_ref(),
        }
    }
}

/// Tells a gateway whether the player is watching a room, and so has no reason to type.
#[derive(Clone, Default)]
pub struct Watching(Arc<AtomicUsize>);

/// The player counts as watching until this is dropped.
pub struct WatchingGuard(Watching);

impl Watching {
    pub fn begin(&self) -> WatchingGuard {
        self.0.fetch_add(1, Ordering::Relaxed);
        WatchingGuard(self.clone())
    }

    pub fn is_active(&self) -> bool {
        self.0.load(Ordering::Relaxed) > 0
    }
}

impl Drop for WatchingGuard {
    fn drop(&mut self) {
        self.0.0.fetch_sub(1, Ordering::Relaxed);
    }
}

/// How the player reaches servers.
#[derive(Default)]
pub enum Route {
    /// The installed client connects to any server, and can run servers of its own.
    #[default]
    Direct,
    /// The player has come through the SSH gateway at this address. It stands for the one server
    /// behind the gateway, where all of their games are played.
    Gateway(Address),
}

impl Route {
    /// The server that the player is tied to, if they cannot choose.
    pub fn only_server(&self) -> Option<&Address> {
        match self {
            Self::Direct => None,
            Self::Gateway(gateway) => Some(gateway),
        }
    }

    /// The command that brings a friend to the room at `address` by the same route.
    pub fn join_command(&self, address: &Address) -> String {
        match self {
            Self::Direct => join_line(address),
            Self::Gateway(gateway) => ssh_line(&with_room_of(gateway, address)),
        }
    }

    /// The command with which a friend accepts the challenge at `address` by the same route.
    pub fn challenge_command(&self, address: &Address) -> String {
        match self {
            Self::Direct => challenge_line(address),
            Self::Gateway(gateway) => ssh_challenge_line(&with_room_of(gateway, address)),
        }
    }

    /// The command that brings a friend to the world at `address` by the same route.
    pub fn world_command(&self, address: &Address) -> String {
        match self {
            Self::Direct => world_line(address),
            Self::Gateway(gateway) => ssh_world_line(&with_room_of(gateway, address)),
        }
    }
}

/// The address of `server`, with the room that `other` names, if any.
fn with_room_of(server: &Address, other: &Address) -> Address {
    match other.room() {
        Some(room) => server.with_room(room.clone()),
        None => server.clone(),
    }
}

/// Where the player's token comes from.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum TokenSource {
    /// There is a token file for each server and name, so another name is another player.
    #[default]
    TokenFiles,
    /// The token is derived from an SSH key or a guest's code, whatever the name.
    SshLogin,
}

/// The largest replay that may be fetched.
#[derive(Clone, Copy)]
pub struct ReplayLimit {
    pub bytes: usize,
    /// Added to the error about a larger replay, to say how to watch it.
    pub remedy: &'static str,
}
