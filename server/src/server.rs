//! Starting and stopping a server. This is the only place that knows every part.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context as _;
use futures_util::FutureExt;
use sweepers_game::{Settings, Source};
use sweepers_limits::KeyedSemaphore;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use crate::actor::ActorEnv;
use crate::cluster::Cluster;
use crate::config::{Access, Config};
use crate::db::{Db, Location};
use crate::limits::Limits;
use crate::maintenance::{Maintenance, load_sanctions};
use crate::matchmaking::{Matchmaking, MatchmakingServices};
use crate::metrics::{Metrics, Readings};
use crate::net::{Certificate, Protocols, Services, Transport, bind, serve_scrapes};
use crate::online::OnlineRegistry;
use crate::queries::Store;
use crate::rooms::{Eraser, Rooms};
use crate::rpc::{Gate, Guests, Service};
use crate::world::{self, World};

/// The four waits of a shutdown come to under 5 s.
const SHUTDOWN_STEP: Duration = Duration::from_millis(1_100);

/// A running server. Dropping it begins its shutdown.
pub struct Server {
    address: SocketAddr,
    metrics_address: Option<SocketAddr>,
    certificate: Option<Arc<Certificate>>,
    stopping: CancellationToken,
    finished: JoinHandle<()>,
}

impl Server {
    /// Opens the database, and returns once the server takes calls.
    #[inline(never)]
    pub fn start(config: Config) -> impl Future<Output = anyhow::Result<Self>> + Send {
        // Without the box, every crate that calls this would compile the whole server again.
        Self::launch(config).boxed()
    }

    async fn launch(mut config: Config) -> anyhow::Result<Self> {
        config.check()?;
        let files = config.tls_cert.as_ref().zip(config.tls_key.as_ref());
        let certificate = files
            .map(|(chain, key)| Certificate::read(chain, key))
            .transpose()?
            .map(Arc::new);
        let protocols = Protocols::new(&config, certificate.clone())?;
        let listener = bind(config.listen)?;
        let scrapes = config.metrics_listen.map(bind).transpose()?;
        let (address, metrics_address) = (
            listener.local_addr()?,
            scrapes.as_ref().map(TcpListener::local_addr).transpose()?,
        );
        config.listen = address;
        let (stopping, actors) = (CancellationToken::new(), TaskTracker::new());
        let service = assemble(&config, actors.clone(), stopping.clone()).await?;
        let maintenance = Maintenance {
            service: service.clone(),
            is_serving: watch::Sender::new(true),
            certificate: certificate.clone(),
            retention_days: config.retention_days,
        };
        let services = Services::new(
            Arc::new(service.clone()),
            maintenance.is_serving.subscribe(),
        )?;
        let transport = Transport::new(
            protocols,
            services,
            service.limits.clone(),
            service.metrics.clone(),
        );

        let serving = tokio::spawn(transport.run(listener, stopping.clone()));
        if let Some(scrapes) = scrapes {
            let (certificate, is_serving) =
                (certificate.clone(), maintenance.is_serving.subscribe());
            let render = move || render_metrics(&service, certificate.as_deref());
            let answering = serve_scrapes(scrapes, render, move || *is_serving.borrow());
            tokio::spawn(stopping.clone().run_until_cancelled_owned(answering));
        }
        let finished = tokio::spawn(run(maintenance, actors, serving, stopping.clone()));
        Ok(Self {
            address,
            metrics_address,
            certificate,
            stopping,
            finished,
        })
    }

    /// Where it takes calls.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Where it serves metrics, if it does.
    pub fn metrics_address(&self) -> Option<SocketAddr> {
        self.metrics_address
    }

    /// Reads the TLS certificate and its key again, if there are any, for new connections. After an
    /// error the old ones stay in use.
    pub fn reload_certificate(&self) -> anyhow::Result<()> {
        self.certificate
            .as_ref()
            .map_or(Ok(()), |certificate| certificate.reload())
    }

    /// Ends the feeds with `UNAVAILABLE` and closes the database, within 5 s.
    pub async fn stop(mut self) {
        self.stopping.cancel();
        _ = (&mut self.finished).await;
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopping.cancel();
    }
}

fn render_metrics(service: &Service, certificate: Option<&Certificate>) -> String {
    let (store, [online, searching]) = (&service.store, service.online.counts());
    let certificate_expiry = certificate.and_then(Certificate::expiry);
    let readings = Readings {
        is_store_healthy: store.db.is_healthy(),
        backlog: store.db.backlog(),
        online,
        searching,
        certificate_expiry,
    };
    service.metrics.render(&service.limits, readings)
}

/// Opens the database, and builds everything below the transport.
async fn assemble(
    config: &Config,
    actors: TaskTracker,
    stopping: CancellationToken,
) -> anyhow::Result<Service> {
    let lobby_rules = config.lobby.options();
    Settings::new(lobby_rules, &Source::Random).context("the lobby's rules cannot be played")?;
    let (location, metrics) = (config.database()?, Arc::new(Metrics::new()));
    let kind = Location::of(&location)?;
    let is_open = matches!(config.access, Access::Open);
    anyhow::ensure!(
        is_open || kind != Location::Postgres,
        "a server on PostgreSQL cannot be by invitation"
    );
    let db = Db::open(&location, metrics.clone()).await;
    let store = Arc::new(Store::new(Arc::new(
        db.with_context(|| format!("cannot use {kind}"))?,
    )));
    let cluster = if kind == Location::Postgres {
        Some(Arc::new(
            Cluster::join(config, store.clone(), stopping.clone()).await?,
        ))
    } else {
        // If this fails, health says so, and the counts are put right as rooms load.
        _ = store.rooms().empty_listings().await;
        None
    };
    let limits = Arc::new(Limits::new(config.limits.clone()));
    let online = Arc::new(OnlineRegistry::default());
    load_sanctions(&store, &limits, &online)
        .await
        .context("cannot read the bans")?;

    let lease = cluster.as_ref().map(|cluster| cluster.lease());
    let base = ActorEnv {
        db: store.db.clone(),
        lease,
        tasks: actors,
        stopping: stopping.clone(),
    };
    let rooms = Arc::new(Rooms::new(
        base.clone(),
        store.clone(),
        limits.clone(),
        online.clone(),
        lobby_rules,
    ));
    // If this fails, health says so, and the first call for the lobby tries again.
    _ = rooms.create_lobby().await;
    let parts = MatchmakingServices {
        store: store.clone(),
        rooms: rooms.clone(),
        limits: limits.clone(),
        online: online.clone(),
        walkouts: Arc::default(),
    };
    let world = world::WorldServices {
        store: store.clone(),
        limits: limits.clone(),
        online: online.clone(),
        metrics: metrics.clone(),
    };
    let guests = Guests::load(config.access.clone(), limits.clone(), store.clone()).await;
    Ok(Service {
        guests: Arc::new(guests.context("cannot read the list of guests")?),
        heartbeats: Arc::default(),
        world: Arc::new(World::new(base.clone(), world)),
        gate: Arc::new(Gate::new(
            config,
            limits.clone(),
            cluster.clone(),
            store.keys(),
        )),
        matchmaking: Arc::new(Matchmaking::new(base, parts)),
        eraser: Arc::new(Eraser::new(rooms.clone(), store.clone())),
        counting: Arc::new(KeyedSemaphore::new(1)),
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

/// Does the maintenance until the shutdown begins, and then stops each part in turn.
async fn run(
    maintenance: Maintenance,
    actors: TaskTracker,
    serving: JoinHandle<()>,
    stopping: CancellationToken,
) {
    stopping.run_until_cancelled(maintenance.run()).await;
    maintenance.is_serving.send_replace(false);
    // Actors end their feeds, without which connections would never finish.
    actors.close();
    _ = timeout(SHUTDOWN_STEP, actors.wait()).await;
    if let Some(cluster) = &maintenance.service.cluster {
        _ = timeout(SHUTDOWN_STEP, cluster.resign()).await;
    }
    _ = timeout(SHUTDOWN_STEP, AbortOnDropHandle::new(serving)).await;
    _ = timeout(SHUTDOWN_STEP, maintenance.service.store.db.close()).await;
}
