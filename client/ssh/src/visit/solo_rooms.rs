//! A visitor's private games, alone or against bots.
//!
//! The installed client starts a local server for these. A visitor plays them on the gateway's
//! server, and the gateway remembers which of them may be unfinished.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use sweepers_api::Address;
use sweepers_core::platform::{InUseGuard, LocalServer, Memory};
use sweepers_game::RoomName;

use crate::identity::VisitorState;

/// The note in a visitor's [`Memory`] that lists the solo games which may be unfinished. It holds
/// the names of their rooms, the latest first, separated by spaces.
const MEMORY_KEY: &str = "solo_room";
const MAX_SOLO_ROOMS: usize = 16;

/// Presents the gateway's server as the visitor's [`LocalServer`].
pub struct UnlistedRooms {
    address: Address,
    token_key: String,
    visitor: Arc<VisitorState>,
}

impl UnlistedRooms {
    pub fn new(address: Address, visitor: Arc<VisitorState>) -> Self {
        Self {
            token_key: address.server(),
            address,
            visitor,
        }
    }

    fn change_solo_rooms(&self, change: impl FnOnce(&mut Vec<RoomName>)) {
        self.visitor.memory.send_modify(|memory| {
            let mut rooms = solo_rooms(memory);
            change(&mut rooms);
            let names: Vec<_> = rooms
                .iter()
                .take(MAX_SOLO_ROOMS)
                .map(RoomName::as_str)
                .collect();
            memory.set(MEMORY_KEY, &names.join(" "));
        });
    }
}

fn solo_rooms(memory: &Memory) -> Vec<RoomName> {
    let names: String = memory.get(MEMORY_KEY).unwrap_or_default();
    names
        .split_whitespace()
        .filter_map(|name| RoomName::new(name).ok())
        .collect()
}

impl LocalServer for UnlistedRooms {
    fn address(&self) -> Address {
        self.address.clone()
    }

    fn token_key(&self) -> &str {
        &self.token_key
    }

    fn solo_rooms(&self) -> Vec<RoomName> {
        solo_rooms(&self.visitor.memory.borrow())
    }

    fn claim_solo_room(&self, room: &RoomName) -> Option<InUseGuard> {
        let claim = self.visitor.claim_room(room)?;
        if !self.solo_rooms().contains(room) {
            self.change_solo_rooms(|rooms| rooms.insert(0, room.clone()));
        }
        Some(claim)
    }

    fn forget_solo_room(&self, room: &RoomName) {
        self.change_solo_rooms(|rooms| rooms.retain(|listed| listed != room));
    }

    fn stop(self: Box<Self>) -> BoxFuture<'static, ()> {
        Box::pin(async {})
    }
}
