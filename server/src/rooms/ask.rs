//! What a call asks of a room, and what comes of it.

use std::net::IpAddr;

use sweepers_api::pb;
use sweepers_game::{Command, Identity, Outcome, PlayerId};

use crate::identity::Caller;

/// One call's business with a room.
pub(crate) struct Ask {
    pub(super) who: Option<Identity>,
    pub(super) address: IpAddr,
    /// Run in order, up to the first that hits a mine or is refused.
    pub(super) commands: Vec<Command>,
    pub(super) wants_snapshot: bool,
    pub(super) cursor: Option<pb::Cursor>,
}

impl Ask {
    pub fn new(caller: &Caller) -> Self {
        let (who, address) = (caller.identity, caller.peer.address);
        Self { who, address, commands: Vec::new(), wants_snapshot: false, cursor: None }
    }

    pub fn with_commands(self, commands: Vec<Command>) -> Self {
        Self { commands, ..self }
    }

    pub fn with_snapshot(self) -> Self {
        Self { wants_snapshot: true, ..self }
    }

    pub fn with_cursor(self, x: u32, y: u32, ping: bool) -> Self {
        Self { cursor: Some(pb::Cursor { player_id: 0, x, y, ping }), ..self }
    }
}

/// What came of an [`Ask`]. It is released only once all that it tells is committed.
#[derive(Default)]
pub(crate) struct Answer {
    /// The caller's version.
    pub version: u64,
    pub outcomes: Vec<Outcome>,
    /// What the caller's moves opened, marked or set off.
    pub cells: Vec<pb::CellRun>,
    pub score: u64,
    pub snapshot: Option<Box<pb::Snapshot>>,
    pub(super) seat: Option<PlayerId>,
    pub(super) room_version: u64,
}
