//! Rooms. Each has an actor of its own, which is started when the room is first used.
//!
//! [`Rooms`] finds, creates and closes them. `live` is the actor's state, which runs commands by
//! the game's rules. What it commits goes into the `feed`, from which each `watcher` streams it.

mod context;
mod eraser;
mod feed;
mod history;
mod live;
mod names;
mod notifier;
mod presence;
mod replay_encoder;
mod request;
#[cfg(test)]
mod tests;
mod watcher;

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;
use sweepers_api::pb;
use sweepers_game::{Command, Options, Racer, Room, RoomKind, RoomName, Source};
use tokio::sync::watch;
use tonic::Status;

pub(crate) use eraser::Eraser;
pub(crate) use live::RoomHandle;
pub use names::random_invitation;
pub(crate) use names::{random_room_name, short_room_name};
pub(crate) use replay_encoder::ReplayEncoder;
pub(crate) use request::{RoomReply, RoomRequest};
pub(crate) use watcher::RoomWatcher;

use crate::actor::{ActorEnv, Dealer, Directory};
use crate::errors;
use crate::limits::{INDEXED_ROW_BYTES, Limits, RoomPermit};
use crate::online::OnlineRegistry;
use crate::queries::Store;
use context::{RoomContext, RoomServices};
use live::LiveRoom;

pub(crate) struct Rooms {
    directory: Directory<LiveRoom>,
    services: Arc<RoomServices>,
}

impl Rooms {
    pub fn new(
        env: ActorEnv,
        store: Arc<Store>,
        limits: Arc<Limits>,
        online: Arc<OnlineRegistry>,
        lobby_rules: Options,
    ) -> Self {
        let services = RoomServices {
            store,
            limits,
            online,
            dealer: Dealer::Pooled,
            lobby_rules,
            adopts_client_bots: false,
        };
        Self {
            directory: Directory::new(env),
            services: Arc::new(services),
        }
    }

    /// Whether each room runs [`Command::AdoptClientBots`] when it is loaded.
    pub fn adopting_client_bots(mut self, adopts: bool) -> Self {
        Arc::make_mut(&mut self.services).adopts_client_bots = adopts;
        self
    }

    #[cfg(test)]
    pub fn with_dealer(mut self, dealer: Dealer) -> Self {
        Arc::make_mut(&mut self.services).dealer = dealer;
        self
    }

    /// Whether the room's actor is running on this node.
    pub fn is_loaded(&self, name: &RoomName) -> bool {
        self.directory.get(&name.into()).is_some()
    }

    /// Returns the room's actor, and starts it unless it is running.
    pub async fn find(&self, name: &RoomName) -> Result<RoomHandle, Status> {
        match self.directory.get(&name.into()) {
            Some(room) => Ok(room),
            // Loading is rare. Boxing it keeps the future of every other call small.
            None => Box::pin(self.load(name)).await,
        }
    }

    async fn load(&self, name: &RoomName) -> Result<RoomHandle, Status> {
        let cells = match self.services.store.rooms().find_room(name).await? {
            Some(listing) => listing.settings.width * listing.settings.height,
            None if name.is_lobby() => self.create_lobby().await?,
            None => return Err(errors::no_room(name)),
        };
        let permit = self.services.limits.admit_room(cells, name.is_lobby())?;
        self.start(name, permit, None)
    }

    /// Creates the lobby unless it exists, and returns its number of cells.
    pub async fn create_lobby(&self) -> Result<u32, Status> {
        let lobby = Room::new(RoomKind::Lobby, self.services.lobby_rules, Source::Random)
            .map_err(errors::invalid)?;
        self.services
            .store
            .rooms()
            .create_room(&RoomName::lobby(), &lobby)
            .await?;
        Ok(lobby.settings().size().area())
    }

    /// Stores a new room and starts it. The `creator`'s address is charged for the storage, and
    /// for the first deal.
    pub async fn create(
        &self,
        name: &RoomName,
        room: &Room,
        creator: IpAddr,
    ) -> Result<RoomHandle, Status> {
        let RoomServices { store, limits, .. } = &*self.services;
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

    /// Runs a command on the server's own behalf, in a room that this node owns or can claim.
    pub async fn run_server_command(
        &self,
        name: &RoomName,
        command: Command,
    ) -> Result<(), Status> {
        let room = self.find(name).await?;
        room.request(RoomRequest::from_server(command)).await?;
        Ok(())
    }

    /// The chat that a room still shows. This node must own the room, or be able to claim it.
    pub async fn chat(&self, name: &RoomName) -> Result<Vec<pb::LogLine>, Status> {
        let room = self.find(name).await?;
        let reply = room.request(RoomRequest::for_server_snapshot()).await?;
        Ok(reply.snapshot.unwrap_or_default().chat)
    }

    /// Closes a room in the database, and waits for its actor to end. The lobby is created anew.
    pub async fn close(&self, name: &RoomName) -> Result<(), Status> {
        if !self.services.store.rooms().close_room(name).await? {
            return Err(errors::no_room(name));
        }
        self.directory.close(&name.into()).await;
        if name.is_lobby() {
            self.create_lobby().await?;
        }
        Ok(())
    }

    /// Starts a room's actor. `creator` is `Some` only for a room that has just been created.
    fn start(
        &self,
        name: &RoomName,
        permit: RoomPermit,
        creator: Option<IpAddr>,
    ) -> Result<RoomHandle, Status> {
        let context = RoomContext {
            name: name.clone(),
            services: self.services.clone(),
            permit: Mutex::new(permit),
            is_new: AtomicBool::new(creator.is_some()),
            creator_address: creator,
            has_started: AtomicBool::new(creator.is_some()),
            settled_racers: watch::Sender::default(),
            feed: Default::default(),
            notifier: Default::default(),
        };
        self.directory.start(&name.into(), context)
    }
}

/// Waits until a rated race is decided or called off, and returns its two racers. The list is
/// empty if the room was unloaded first.
pub(crate) async fn settled_racers(room: RoomHandle) -> Vec<Racer> {
    let mut settled = room.context().settled_racers.subscribe();
    // Holding the handle would keep the room loaded for ever.
    drop(room);
    let racers = settled.wait_for(|racers| !racers.is_empty()).await;
    racers.map(|racers| racers.clone()).unwrap_or_default()
}
