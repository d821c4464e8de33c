//! What all of one server's tasks share.

use std::sync::Arc;

use anyhow::Context as _;
use sweepers_game::{Options, Settings, Source};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::Config;
use crate::cluster::Cluster;
use crate::dealer::Dealer;
use crate::limits::Limits;
use crate::metrics::Metrics;
use crate::room::Rooms;
use crate::store::{self, Store};

pub(crate) struct Context {
    pub store: Store,
    /// `None` unless other nodes may share the store.
    pub cluster: Option<Cluster>,
    pub rooms: Rooms,
    pub dealer: Dealer,
    pub limits: Limits,
    pub metrics: Arc<Metrics>,
    pub lobby: Options,
    pub admin_token: Option<String>,
    pub client_ip_header: Option<String>,
    /// The rooms' actors.
    pub tasks: TaskTracker,
    /// Cancelled when the shutdown begins.
    pub stopping: CancellationToken,
}

impl Context {
    pub async fn open(config: &Config) -> anyhow::Result<Arc<Self>> {
        let lobby = config.lobby.options();
        Settings::new(lobby, &Source::Random).context("the lobby's rules cannot be played")?;
        let (location, metrics) = (config.database()?, Arc::new(Metrics::new()));
        let is_shared = store::is_postgres(&location);
        let store = tokio::task::spawn_blocking({
            let metrics = metrics.clone();
            move || {
                Store::open(&location, metrics)
                    .with_context(|| format!("cannot use {}", store::describe(&location)))
            }
        });
        let store = store.await??;
        let context = Arc::new(Self {
            cluster: if is_shared { Some(Cluster::join(config, &store).await?) } else { None },
            store,
            rooms: Rooms::default(),
            dealer: Dealer::new(),
            limits: Limits::new(config.limits.clone()),
            metrics,
            lobby,
            admin_token: config.admin_token.clone(),
            client_ip_header: config.client_ip_header.as_deref().map(str::to_ascii_lowercase),
            tasks: TaskTracker::new(),
            stopping: CancellationToken::new(),
        });
        *context.limits.bans.write() = context.store.bans().await.context("cannot read the bans")?;
        // If this fails, health says so, and the first call for the lobby tries again.
        _ = context.create_lobby().await;
        Ok(context)
    }
}
