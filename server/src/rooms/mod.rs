//! Rooms: one durable actor each, started on first use.

mod broadcast;
mod context;
mod eraser;
mod history;
mod live;
mod names;
mod presence;
mod replay_encoder;
mod request;
mod rounds;
#[cfg(test)]
mod tests;
mod watcher;

use std::net::IpAddr;
use std::sync::Arc;

use crate::queries::Store;
use parking_lot::Mutex;
use sweepers_game::{Command, Options, Racer, Room, RoomKind, RoomName, Source};
use tokio::sync::watch;
use tonic::Status;

pub(crate) use eraser::Eraser;
pub(crate) use live::RoomHandle;
pub use names::make_up_invitation;
pub(crate) use names::make_up_name;
pub(crate) use replay_encoder::ReplayEncoder;
pub(crate) use request::{RoomReply, RoomRequest};
pub(crate) use watcher::Watcher;

use crate::actor::{ActorEnv, Directory};
use crate::errors;
use crate::limits::{INDEXED_ROW_BYTES, Limits, RoomPermit};
use crate::online::OnlineRegistry;
use context::{RoomContext, RoomServices};
use live::LiveRoom;

pub(crate) struct Rooms {
    directory: Directory<LiveRoom>,
    parts: Arc<RoomServices>,
}

impl Rooms {
    pub fn new(
        base: ActorEnv,
        store: Arc<Store>,
        limits: Arc<Limits>,
        online: Arc<OnlineRegistry>,
        lobby_rules: Options,
    ) -> Self {
        let parts = RoomServices {
            store,
            limits,
            online,
            lobby_rules,
        };
        Self {
            directory: Directory::new(base),
            parts: Arc::new(parts),
        }
    }

    pub fn is_loaded(&self, name: &RoomName) -> bool {
        self.directory.running(&name.into()).is_some()
    }

    pub async fn find(&self, name: &RoomName) -> Result<RoomHandle, Status> {
        match self.directory.running(&name.into()) {
            Some(room) => Ok(room),
            None => Box::pin(self.load(name)).await,
        }
    }

    async fn load(&self, name: &RoomName) -> Result<RoomHandle, Status> {
        let cells = match self.parts.store.rooms().find_room(name).await? {
            Some(listing) => listing.settings.width * listing.settings.height,
            None if name.is_lobby() => self.create_lobby().await?,
            None => return Err(errors::no_room(name)),
        };
        self.start(
            name,
            self.parts.limits.admit_room(cells, name.is_lobby())?,
            None,
        )
    }

    /// Makes the lobby unless it exists, and returns its number of cells.
    pub async fn create_lobby(&self) -> Result<u32, Status> {
        let lobby = Room::new(RoomKind::Lobby, self.parts.lobby_rules, Source::Random)
            .map_err(errors::invalid)?;
        self.parts
            .store
            .rooms()
            .create_room(&RoomName::lobby(), &lobby)
            .await?;
        Ok(lobby.settings().size().area())
    }

    /// Stores a new room and starts it. The `creator`'s address pays for that, and for the first deal.
    pub async fn create(
        &self,
        name: &RoomName,
        room: &Room,
        creator: IpAddr,
    ) -> Result<RoomHandle, Status> {
        let RoomServices { store, limits, .. } = &*self.parts;
        if name.is_lobby() {
            return Err(errors::room_exists(name));
        }
        let permit = limits.admit_room(room.settings().size().area(), false)?;
        let bytes = store
            .rooms()
            .create_room(name, room)
            .await?
            .ok_or_else(|| errors::room_exists(name))?;
        limits.storage.charge(creator, bytes + INDEXED_ROW_BYTES);
        self.start(name, permit, Some(creator))
    }

    /// Runs a command that is nobody's call, in a room that this node owns or can claim.
    pub async fn order(&self, name: &RoomName, command: Command) -> Result<(), Status> {
        self.find(name)
            .await?
            .request(RoomRequest::of_the_server(command))
            .await
            .map(drop)
    }

    /// Closes a room in the store, and waits for its actor to end.
    pub async fn close(&self, name: &RoomName) -> Result<(), Status> {
        if !self.parts.store.rooms().close_room(name).await? {
            return Err(errors::no_room(name));
        }
        self.directory.close(&name.into()).await;
        if name.is_lobby() {
            self.create_lobby().await.map(drop)
        } else {
            Ok(())
        }
    }

    fn start(
        &self,
        name: &RoomName,
        permit: RoomPermit,
        creator: Option<IpAddr>,
    ) -> Result<RoomHandle, Status> {
        let context = RoomContext {
            name: name.clone(),
            parts: self.parts.clone(),
            permit: Mutex::new(permit),
            is_new: creator.is_some().into(),
            creator,
            settled: watch::Sender::default(),
            broadcast: Default::default(),
            rounds: Default::default(),
        };
        self.directory.start(&name.into(), context)
    }
}

/// Waits until a rated race is decided or called off, and returns its two racers. They are missing if the
/// room was unloaded first.
pub(crate) async fn settled_racers(room: RoomHandle) -> Vec<Racer> {
    let mut settled = room.context().settled.subscribe();
    // A handle would keep the room loaded.
    drop(room);
    let racers = settled.wait_for(|racers| !racers.is_empty()).await;
    racers.map(|racers| racers.clone()).unwrap_or_default()
}
