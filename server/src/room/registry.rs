//! Finds a room's actor, and starts it on first use.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use sweepers_game::{Room, RoomName, Source};
use tokio::sync::mpsc;
use tonic::Status;

use super::actor::Actor;
use super::{Letter, RoomHandle};
use crate::caller::Peer;
use crate::cluster::{Cluster, Node};
use crate::context::Context;
use crate::limits::RoomPermit;
use crate::status;

/// Calls that wait for one room. Beyond that they wait in their handlers, which are bounded too.
const MAILBOX: usize = 256;

#[derive(Default)]
pub(crate) struct Rooms(Mutex<HashMap<RoomName, RoomHandle>>);

impl Context {
    pub async fn find_room(self: &Arc<Self>, name: &RoomName) -> Result<RoomHandle, Status> {
        match self.rooms.loaded(name) {
            Some(room) => Ok(room),
            None => Box::pin(self.load_room(name)).await,
        }
    }

    /// The node to forward a call for this room to; `None` if it is for this one.
    pub async fn other_owner(&self, name: &RoomName, peer: &Peer) -> Result<Option<Arc<Node>>, Status> {
        let Some(cluster) = self.cluster.as_ref().filter(|_| self.rooms.loaded(name).is_none()) else {
            return Ok(None);
        };
        match cluster.owner(&self.store, name, !peer.is_forwarded).await? {
            // A call is never forwarded twice, so it cannot go round in circles.
            Some(_) if peer.is_forwarded => Err(status::moved()),
            owner => Ok(owner),
        }
    }

    async fn load_room(self: &Arc<Self>, name: &RoomName) -> Result<RoomHandle, Status> {
        let cells = match self.store.find_room(name).await? {
            Some(listing) => listing.settings.width * listing.settings.height,
            None if name.is_lobby() => self.create_lobby().await?,
            None => return Err(status::no_room(name)),
        };
        self.start_room(name, self.limits.admit_room(cells, name.is_lobby())?)
    }

    /// Makes the lobby unless it exists, and returns its number of cells.
    pub async fn create_lobby(&self) -> Result<u32, Status> {
        let lobby = Room::new(self.lobby, Source::Random, None).map_err(status::invalid)?;
        self.store.create_room(&RoomName::lobby(), &lobby).await?;
        Ok(lobby.settings().size().area())
    }

    /// Stores a new room and starts it. Returns false if the name is taken.
    pub async fn create_room(self: &Arc<Self>, name: &RoomName, room: &Room) -> Result<bool, Status> {
        let permit = self.limits.admit_room(room.settings().size().area(), false)?;
        let created = !name.is_lobby() && self.store.create_room(name, room).await?;
        if created {
            self.start_room(name, permit)?;
        }
        Ok(created)
    }

    /// Closes a room in the store, and waits for its actor to notice.
    pub async fn close_room(&self, name: &RoomName) -> Result<(), Status> {
        if !self.store.close_room(name).await? {
            return Err(status::no_room(name));
        }
        let room = self.rooms.0.lock().remove(name);
        if let Some(room) = room {
            room.feed.end(status::no_room(name));
            _ = room.mailbox.send(Letter::Reload).await;
            room.mailbox.closed().await;
        }
        if name.is_lobby() { self.create_lobby().await.map(drop) } else { Ok(()) }
    }

    fn start_room(self: &Arc<Self>, name: &RoomName, permit: RoomPermit) -> Result<RoomHandle, Status> {
        let mut rooms = self.rooms.0.lock();
        if self.stopping.is_cancelled() {
            return Err(status::shutting_down());
        }
        let room = rooms.entry(name.clone()).or_insert_with(|| {
            let (mailbox, letters) = mpsc::channel(MAILBOX);
            let room = RoomHandle { mailbox, feed: Arc::default() };
            let actor = Actor {
                context: self.clone(),
                name: name.clone(),
                letters,
                feed: room.feed.clone(),
                permit,
                lease: self.cluster.as_ref().map(Cluster::lease),
            };
            self.tasks.spawn(actor.run());
            room
        });
        Ok(room.clone())
    }
}

impl Rooms {
    fn loaded(&self, name: &RoomName) -> Option<RoomHandle> {
        self.0.lock().get(name).cloned()
    }

    /// Forgets an actor that is ending. With `only_if_unused`, it does so only if nobody holds a
    /// handle or has left a letter, and so no call can be lost. Returns whether it is forgotten.
    pub(super) fn retire(&self, actor: &Actor, only_if_unused: bool) -> bool {
        let mut rooms = self.0.lock();
        if only_if_unused && (actor.letters.sender_strong_count() > 1 || !actor.letters.is_empty()) {
            return false;
        }
        if rooms.get(&actor.name).is_some_and(|room| Arc::ptr_eq(&room.feed, &actor.feed)) {
            rooms.remove(&actor.name);
        }
        true
    }
}
