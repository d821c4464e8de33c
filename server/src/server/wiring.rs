//! Builds the parts of a server, and hands each the others that it uses.

use std::sync::Arc;

use anyhow::Context as _;
use sweepers_game::{Settings, Source};
use sweepers_limits::KeyedSemaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::maintenance::load_sanctions;
use crate::actor::ActorEnv;
use crate::cluster::Cluster;
use crate::config::{Access, Config};
use crate::db::{Db, Location};
use crate::limits::Limits;
use crate::matchmaking::{Matchmaking, MatchmakingServices};
use crate::metrics::Metrics;
use crate::online::OnlineRegistry;
use crate::queries::Store;
use crate::rooms::{Eraser, Rooms};
use crate::rpc::{Gate, Guests, Service};
use crate::world::{World, WorldServices};

/// Opens the database, and builds everything that the gRPC services need. The actors' tasks are
/// spawned on `actors`.
pub(super) async fn build_service(
    config: &Config,
    actors: TaskTracker,
    stopping: CancellationToken,
) -> anyhow::Result<Service> {
    let lobby_rules = config.lobby.options();
    Settings::new(lobby_rules, &Source::Random).context("the lobby's rules cannot be played")?;
    let metrics = Arc::new(Metrics::new());
    let (store, cluster) = open_store(config, &metrics, &stopping).await?;
    let limits = Arc::new(Limits::new(config.limits.clone()));
    let online = Arc::new(OnlineRegistry::default());
    load_sanctions(&store, &limits, &online)
        .await
        .context("cannot read the bans")?;

    let actor_env = ActorEnv {
        db: store.db.clone(),
        lease: cluster.as_ref().map(|cluster| cluster.lease()),
        tasks: actors,
        stopping: stopping.clone(),
    };
    let rooms = Arc::new(
        Rooms::new(
            actor_env.clone(),
            store.clone(),
            limits.clone(),
            online.clone(),
            lobby_rules,
        )
        .adopting_client_bots(config.is_hosted),
    );
    // A failure shows in the health check, and the first call for the lobby tries again.
    _ = rooms.create_lobby().await;
    let matchmaking_services = MatchmakingServices {
        store: store.clone(),
        rooms: rooms.clone(),
        limits: limits.clone(),
        online: online.clone(),
        walkouts: Arc::default(),
    };
    let world_services = WorldServices {
        store: store.clone(),
        limits: limits.clone(),
        online: online.clone(),
        metrics: metrics.clone(),
    };
    let guests = Guests::load(config.access.clone(), limits.clone(), store.clone())
        .await
        .context("cannot read the list of guests")?;
    let gate = Gate::new(config, limits.clone(), cluster.clone(), store.keys());
    Ok(Service {
        gate: Arc::new(gate),
        guests: Arc::new(guests),
        heartbeats: Arc::default(),
        world: Arc::new(World::new(actor_env.clone(), world_services)),
        matchmaking: Arc::new(Matchmaking::new(actor_env, matchmaking_services)),
        eraser: Arc::new(Eraser::new(rooms.clone(), store.clone())),
        statistics_locks: Arc::new(KeyedSemaphore::new(1)),
        switches: config.switches,
        rooms,
        online,
        cluster,
        store,
        limits,
        metrics,
        stopping,
    })
}

/// Opens the database. If it is PostgreSQL, this also joins the cluster of nodes that share it.
async fn open_store(
    config: &Config,
    metrics: &Arc<Metrics>,
    stopping: &CancellationToken,
) -> anyhow::Result<(Arc<Store>, Option<Arc<Cluster>>)> {
    let database = config.database()?;
    let location = Location::of(&database)?;
    let is_postgres = location == Location::Postgres;
    let is_open = matches!(config.access, Access::Open);
    anyhow::ensure!(
        is_open || !is_postgres,
        "a server on PostgreSQL cannot be by invitation"
    );
    let db = Db::open(&database, metrics.clone())
        .await
        .with_context(|| format!("cannot use {location}"))?;
    let store = Arc::new(Store::new(Arc::new(db)));
    if is_postgres {
        let cluster = Cluster::join(config, store.clone(), stopping.clone()).await?;
        return Ok((store, Some(Arc::new(cluster))));
    }
    // No other node uses this database, so every room is empty now. A failure shows in the health
    // check, and each room's count of players is corrected when the room loads.
    _ = store.rooms().reset_player_counts().await;
    Ok((store, None))
}
