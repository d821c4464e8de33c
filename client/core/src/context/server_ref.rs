//! A server or one of its rooms, together with what the player needs to be recognised there.

use sweepers_api::Address;
use sweepers_game::RoomName;

use crate::platform::LocalServer;

/// The address of a server or a room, and how to find the player's token for it.
#[derive(Clone)]
pub struct ServerRef {
    pub address: Address,
    /// The key under which the platform stores the tokens for this server.
    pub(super) token_key: String,
    /// Whether the platform started this server for the player. They have a single token there,
    /// whatever name they use.
    pub(super) is_local: bool,
    /// The secret that a local server requires with every call.
    pub(super) invitation: Option<RoomName>,
}

impl From<Address> for ServerRef {
    fn from(address: Address) -> Self {
        Self {
            token_key: address.server(),
            address,
            is_local: false,
            invitation: None,
        }
    }
}

impl ServerRef {
    /// Refers to a server that the platform has started for this player.
    pub fn local(server: &dyn LocalServer) -> Self {
        Self {
            address: server.address(),
            token_key: server.token_key().to_owned(),
            is_local: true,
            invitation: server.invitation(),
        }
    }

    /// Refers to `room` on the same server.
    pub fn in_room(&self, room: RoomName) -> Self {
        Self {
            address: self.address.with_room(room),
            ..self.clone()
        }
    }
}
