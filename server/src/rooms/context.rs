//! What a room is handed, and keeps through its reloads.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;
use sweepers_game::{Identity, Options, Racer, RoomName};
use tokio::sync::watch;
use tonic::Status;

use super::broadcast::Broadcast;
use super::rounds::Rounds;
use crate::actor::ActorContext;
use crate::errors;
use crate::limits::{Limits, RoomPermit};
use crate::online::OnlineRegistry;
use crate::queries::Store;

/// What all rooms share.
pub(super) struct RoomServices {
    pub store: Arc<Store>,
    pub limits: Arc<Limits>,
    pub online: Arc<OnlineRegistry>,
    pub lobby_rules: Options,
}

impl RoomServices {
    pub fn check_ban(&self, who: Identity) -> Result<(), Status> {
        self.limits
            .sanctions
            .check_player(|| self.store.keys().full_id(who))
    }
}

pub(crate) struct RoomContext {
    pub(super) name: RoomName,
    pub(super) parts: Arc<RoomServices>,
    pub(super) permit: Mutex<RoomPermit>,
    /// Whether it has been made just now, and not yet been opened.
    pub(super) is_new: AtomicBool,
    /// The address that made it, unless it has been unloaded since.
    pub(super) creator: Option<IpAddr>,
    /// The two of a rated race, once its result is committed.
    pub(super) settled: watch::Sender<Vec<Racer>>,
    pub(super) broadcast: Broadcast,
    pub(super) rounds: Rounds,
}

impl ActorContext for RoomContext {
    fn not_found(&self) -> Status {
        errors::no_room(&self.name)
    }

    fn end(&self, status: &Status) {
        self.broadcast.end(status.clone());
    }

    fn beside(&self) -> impl Future<Output = Infallible> + Send {
        self.rounds.run(&self.broadcast)
    }
}
