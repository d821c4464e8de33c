//! What a call asks of a room, and what comes of it.

use std::net::{IpAddr, Ipv4Addr};

use sweepers_api::pb;
use sweepers_game::{Command, Identity, PlayerId};

use crate::identity::Caller;

/// Stands for an address where the server itself has caused some work.
pub(super) const THE_SERVER: IpAddr = IpAddr::V4(Ipv4Addr::UNSPECIFIED);

/// One call's business with a room.
pub(crate) struct RoomRequest {
    pub(super) who: Option<Identity>,
    pub(super) address: IpAddr,
    /// Run in order, up to the first that hits a mine or is refused.
    pub(super) commands: Vec<Command>,
    /// Empty if the commands are to be run however often they come.
    pub(super) request_id: String,
    pub(super) snapshot: Option<Payment>,
    pub(super) cursor: Option<pb::Cursor>,
    /// False for a snapshot that a feed takes by itself, which it does for a frozen client too.
    pub(super) is_sign_of_life: bool,
}

/// Whether a snapshot is still to be charged to its caller's address.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Payment {
    Due,
    Made,
}

impl RoomRequest {
    pub fn new(caller: &Caller) -> Self {
        Self::empty(caller.identity, caller.peer.address)
    }

    /// For a command that is nobody's call.
    pub(super) fn of_the_server(command: Command) -> Self {
        Self::empty(None, THE_SERVER).with_commands(vec![command])
    }

    fn empty(who: Option<Identity>, address: IpAddr) -> Self {
        Self {
            who,
            address,
            commands: Vec::new(),
            request_id: String::new(),
            snapshot: None,
            cursor: None,
            is_sign_of_life: true,
        }
    }

    pub fn with_commands(self, commands: Vec<Command>) -> Self {
        Self { commands, ..self }
    }

    pub fn with_request_id(self, request_id: String) -> Self {
        Self { request_id, ..self }
    }

    pub fn with_snapshot(self) -> Self {
        Self {
            snapshot: Some(Payment::Due),
            ..self
        }
    }

    pub fn with_cursor(self, x: u32, y: u32, ping: bool) -> Self {
        Self {
            cursor: Some(pb::Cursor {
                player_id: 0,
                x,
                y,
                ping,
            }),
            ..self
        }
    }
}

/// What came of an [`RoomRequest`]. It is released only once all that it tells is committed.
pub(crate) struct RoomReply {
    pub played: pb::PlayResponse,
    /// Whether `played` is the reply to an earlier call with the same id.
    pub is_repeat: bool,
    pub snapshot: Option<Box<pb::Snapshot>>,
    pub creator: Option<Identity>,
    pub(super) seat: Option<PlayerId>,
    pub(super) is_bot: bool,
    pub(super) room_version: u64,
}
