//! The gRPC services. Each has a file or a folder, which begins with a table of its methods.
//!
//! A call is first admitted, which checks its address, token, bans and invitation. In a cluster it
//! may then be forwarded to the node that owns its room or the world. Finally it reaches its
//! handler, which is a trait implemented for the request's type. [`shared`] has those steps.

mod admin;
mod coach;
mod game;
mod player;
mod shared;
mod world;

use std::sync::Arc;

use sweepers_game::Identity;
use sweepers_limits::KeyedSemaphore;
use tokio_util::sync::CancellationToken;

pub(crate) use shared::gate::Gate;
pub(crate) use shared::guests::Guests;

use crate::cluster::Cluster;
use crate::config::Switches;
use crate::limits::Limits;
use crate::matchmaking::Matchmaking;
use crate::metrics::Metrics;
use crate::online::OnlineRegistry;
use crate::queries::Store;
use crate::rooms::{Eraser, Rooms};
use crate::wire::heartbeats::Heartbeats;
use crate::world::World;

/// The parts of the server that handlers use. This one type implements all five gRPC services.
#[derive(Clone)]
pub(crate) struct Service {
    pub gate: Arc<Gate>,
    pub guests: Arc<Guests>,
    pub heartbeats: Arc<Heartbeats>,
    pub rooms: Arc<Rooms>,
    pub matchmaking: Arc<Matchmaking>,
    pub world: Arc<World>,
    pub eraser: Arc<Eraser>,
    pub online: Arc<OnlineRegistry>,
    pub switches: Switches,
    /// `None` unless the database is PostgreSQL, which other nodes may share.
    pub cluster: Option<Arc<Cluster>>,
    pub store: Arc<Store>,
    pub limits: Arc<Limits>,
    pub metrics: Arc<Metrics>,
    /// Cancelled when the server begins to shut down.
    pub stopping: CancellationToken,
    /// Lets only one call at a time add a player's games to their statistics.
    pub statistics_locks: Arc<KeyedSemaphore<Identity>>,
}
