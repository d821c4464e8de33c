//! The parts of a room that survive a reload of its state, and the services that all rooms use.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;
use sweepers_game::{Identity, Options, Racer, RoomName};
use tokio::sync::watch;
use tonic::Status;

use super::feed::RoomFeed;
use super::notifier::FeedNotifier;
use crate::actor::{ActorContext, Dealer};
use crate::errors;
use crate::limits::{Limits, RoomPermit};
use crate::online::OnlineRegistry;
use crate::queries::Store;

/// The parts of the server that all rooms use.
#[derive(Clone)]
pub(super) struct RoomServices {
    pub store: Arc<Store>,
    pub limits: Arc<Limits>,
    pub online: Arc<OnlineRegistry>,
    pub dealer: Dealer,
    /// The rules that the operator has configured for the lobby.
    pub lobby_rules: Options,
    pub adopts_client_bots: bool,
}

impl RoomServices {
    /// Whether the operator has muted this player.
    pub fn is_muted(&self, who: Identity) -> bool {
        self.limits
            .sanctions
            .is_muted(|| self.store.keys().full_id(who))
    }

    /// Returns an error if this player is banned.
    pub fn check_ban(&self, who: Identity) -> Result<(), Status> {
        self.limits
            .sanctions
            .check_player(|| self.store.keys().full_id(who))
    }
}

pub(crate) struct RoomContext {
    pub(super) name: RoomName,
    pub(super) services: Arc<RoomServices>,
    /// Counts the room and its cells against the server's limits.
    pub(super) permit: Mutex<RoomPermit>,
    /// Whether the room has just been created, and its clock has never been started.
    pub(super) is_new: AtomicBool,
    /// Whether this server has run the room's clock before. If not, its players have yet to reconnect.
    pub(super) has_started: AtomicBool,
    /// The address that created the room. It is `None` if the room has been unloaded since.
    pub(super) creator_address: Option<IpAddr>,
    /// The two racers of a rated race, once its result is committed. Until then it is empty.
    pub(super) settled_racers: watch::Sender<Vec<Racer>>,
    pub(super) feed: RoomFeed,
    pub(super) notifier: FeedNotifier,
}

impl ActorContext for RoomContext {
    fn not_found(&self) -> Status {
        errors::no_room(&self.name)
    }

    fn on_end(&self, status: &Status) {
        self.feed.end(status);
    }

    fn background_work(&self) -> impl Future<Output = Infallible> + Send {
        self.notifier.run_rounds(&self.feed)
    }
}
