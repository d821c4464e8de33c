//! The request that a room's actor takes, and its reply.

use std::net::{IpAddr, Ipv4Addr};

use sweepers_api::pb;
use sweepers_game::{Command, Identity, PlayerId};

use crate::identity::Caller;

/// The address that is charged for work that no client has caused.
pub(super) const SERVER_ADDRESS: IpAddr = IpAddr::V4(Ipv4Addr::UNSPECIFIED);

/// All that one call asks of a room: any of commands to run, a cursor to share, and a snapshot.
pub(crate) struct RoomRequest {
    pub(super) who: Option<Identity>,
    pub(super) address: IpAddr,
    /// These run in order, up to the first that hits a mine or is refused.
    pub(super) commands: Vec<Command>,
    /// A request with the same id as the player's latest gets the same reply, and is not run
    /// again. If it is empty, the commands always run.
    pub(super) request_id: String,
    /// `Some` if the reply is to include a snapshot.
    pub(super) snapshot: Option<SnapshotCharge>,
    pub(super) cursor: Option<pb::Cursor>,
    /// Whether the reply is to include the racers' boards.
    pub(super) wants_race_boards: bool,
    /// Whether the request shows that the player is still there. That is false when a feed asks
    /// for a snapshot by itself, which it also does for a client that has frozen.
    pub(super) is_sign_of_life: bool,
}

/// Whether a snapshot is still to be charged to its caller's address.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SnapshotCharge {
    Due,
    Paid,
}

impl RoomRequest {
    /// A request that asks for nothing yet.
    pub fn new(caller: &Caller) -> Self {
        Self::empty(caller.identity, caller.peer.address)
    }

    /// A request for a command that comes from the server, and not from a client.
    pub(super) fn from_server(command: Command) -> Self {
        Self::empty(None, SERVER_ADDRESS).with_commands(vec![command])
    }

    /// A request of the server's own for the room as a spectator sees it.
    pub(super) fn for_server_snapshot() -> Self {
        Self {
            snapshot: Some(SnapshotCharge::Paid),
            ..Self::empty(None, SERVER_ADDRESS)
        }
    }

    fn empty(who: Option<Identity>, address: IpAddr) -> Self {
        Self {
            who,
            address,
            commands: Vec::new(),
            request_id: String::new(),
            snapshot: None,
            cursor: None,
            wants_race_boards: false,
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
            snapshot: Some(SnapshotCharge::Due),
            ..self
        }
    }

    pub fn with_race_boards(self) -> Self {
        Self {
            wants_race_boards: true,
            ..self
        }
    }

    pub fn with_cursor(self, x: u32, y: u32, ping: bool) -> Self {
        Self {
            cursor: Some(pb::Cursor {
                // The room fills in the caller's seat.
                player_id: 0,
                x,
                y,
                ping,
            }),
            ..self
        }
    }
}

/// The reply to a [`RoomRequest`]. It is sent only after all that it reports has been committed.
pub(crate) struct RoomReply {
    pub played: pb::PlayResponse,
    /// Whether `played` is the reply to an earlier call with the same id.
    pub is_repeat: bool,
    pub snapshot: Option<Box<pb::Snapshot>>,
    pub race_boards: Option<Box<pb::GetRaceBoardsResponse>>,
    /// The player who created the room, if one did.
    pub creator: Option<Identity>,
    /// The bot that the request has seated, if any.
    pub added_bot: Option<PlayerId>,
    /// See [`Room::is_first_open_safe`](sweepers_game::Room::is_first_open_safe).
    pub is_first_open_safe: bool,
    /// The caller's seat, if they have one.
    pub(super) seat: Option<PlayerId>,
    pub(super) is_bot: bool,
    pub(super) room_version: u64,
}
