//! One task owns each room. Everything else reaches it through a [`RoomHandle`].

mod actor;
mod audience;
mod feed;
mod history;
mod live;
mod presence;
mod registry;
mod watcher;

use std::net::IpAddr;
use std::sync::Arc;

use sweepers_api::pb;
use sweepers_game::{Command, Identity, Outcome, PlayerId};
use tokio::sync::{mpsc, oneshot};
use tonic::Status;

pub(crate) use registry::Rooms;

use crate::caller::Caller;
use crate::status;
use feed::Feed;

/// One call's business with a room.
pub(crate) struct Ask {
    who: Option<Identity>,
    address: IpAddr,
    /// Run in order, up to the first that hits a mine or is refused.
    commands: Vec<Command>,
    wants_snapshot: bool,
    cursor: Option<pb::Cursor>,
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
    seat: Option<PlayerId>,
    room_version: u64,
}

type Reply = oneshot::Sender<Result<Answer, Status>>;

enum Letter {
    Ask(Ask, Reply),
    /// The store has changed under the room.
    Reload,
    #[cfg(test)]
    Panic,
}

/// While one of these exists outside the registry, the room stays loaded.
#[derive(Clone)]
pub(crate) struct RoomHandle {
    mailbox: mpsc::Sender<Letter>,
    feed: Arc<Feed>,
}

impl RoomHandle {
    pub async fn ask(&self, ask: Ask) -> Result<Answer, Status> {
        let (reply, answer) = oneshot::channel();
        _ = self.mailbox.send(Letter::Ask(ask, reply)).await;
        answer.await.unwrap_or_else(|_| {
            Err(self.feed.ended().unwrap_or_else(|| status::unavailable("the room is reloading; try again")))
        })
    }
}
