//! Lets several servers that share a PostgreSQL database act as one.
//!
//! Each room, the world and the matchmaking queue is owned by one node at a time. The database says
//! which, and the other nodes forward their calls to it.

mod lease;
mod node;
mod relay;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context as _;
use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tonic::{Code, Status};

pub(crate) use node::{NODE_HEADER, Node};
pub(crate) use relay::relay;

use crate::actor::CurrentLease;
use crate::config::Config;
use crate::db::LogName;
use crate::errors;
use crate::identity::{Peer, is_same_secret};
use crate::queries::Store;

/// How often a call is retried while its room changes owner. A node that is shutting down frees
/// what it owns well within these retries.
const MAX_HAND_OVER_RETRIES: u32 = 12;
const HAND_OVER_RETRY_INTERVAL: Duration = Duration::from_millis(40);
/// How long a route stays cached after the owner's last answer. A stale route only costs a refusal
/// from that node.
const ROUTE_TTL: Duration = Duration::from_secs(5);
const MAX_ROUTES: usize = 100_000;

/// This node's membership of a cluster, and its links to the other nodes.
pub(crate) struct Cluster {
    /// Where other nodes reach this one.
    address: String,
    /// What nodes show each other in [`NODE_HEADER`].
    secret: String,
    /// The PEM certificates to trust for other nodes, in place of the system's.
    ca: Option<Vec<u8>>,
    store: Arc<Store>,
    lease: Arc<CurrentLease>,
    stopping: CancellationToken,
    routes: Mutex<HashMap<LogName, Route>>,
    /// The links to other nodes, by their addresses.
    nodes: Mutex<HashMap<String, Arc<Node>>>,
}

/// A cached answer to which other node owns a name.
struct Route {
    node: Arc<Node>,
    expires_at: Instant,
}

impl Cluster {
    /// Joins the cluster by taking a lease in the shared database.
    pub async fn join(
        config: &Config,
        store: Arc<Store>,
        stopping: CancellationToken,
    ) -> anyhow::Result<Self> {
        let address = advertised_url(config)?;
        let ca = match &config.cluster_ca {
            Some(path) => {
                let pem = sweepers_limits::read_small_file(path)
                    .with_context(|| format!("cannot read {}", path.display()))?;
                Some(pem)
            }
            None => None,
        };
        let lease = Arc::new(CurrentLease::none());
        lease::acquire(&store.db, &lease, &address)
            .await
            .context("cannot take a lease")?;
        Ok(Self {
            address,
            secret: store.keys().node_secret(),
            ca,
            store,
            lease,
            stopping,
            routes: Mutex::default(),
            nodes: Mutex::default(),
        })
    }

    /// The lease that this node's actors must hold in order to answer.
    pub fn lease(&self) -> Arc<CurrentLease> {
        self.lease.clone()
    }

    /// Keeps renewing the lease. It never returns.
    pub async fn keep_lease(&self) {
        lease::keep_alive(&self.store.db, &self.lease, &self.address).await;
    }

    /// Gives up everything that this node owns. It stops answering first, and only then tells the
    /// database, so that no room ever has two owners.
    pub async fn resign(&self) {
        let lease = self.lease.get();
        lease.lost.cancel();
        _ = self.store.db.end_lease(lease.node).await;
    }

    /// Whether a caller's [`NODE_HEADER`] proves it to be one of this cluster's nodes.
    pub fn is_node(&self, secret: &str) -> bool {
        is_same_secret(secret, &self.secret)
    }

    /// Runs `call` with the owner of `name`, and retries it while the owner changes.
    ///
    /// `call` gets the other node that owns the name, or `None` if this node does or may take it.
    /// `is_here` says whether the actor is already running on this node.
    pub async fn route<Reply, Fut: Future<Output = Result<Reply, Status>>>(
        &self,
        name: &LogName,
        peer: &Peer,
        is_here: impl Fn() -> bool,
        call: impl Fn(Option<Arc<Node>>) -> Fut,
    ) -> Result<Reply, Status> {
        let mut retries_left = if peer.is_forwarded {
            0
        } else {
            MAX_HAND_OVER_RETRIES
        };
        loop {
            let owner = if is_here() {
                None
            } else {
                self.other_owner(name, peer).await?
            };
            let is_remote = owner.is_some();
            let refusal = match call(owner).await {
                Err(refusal) if refusal.code() == Code::Unavailable => refusal,
                result if is_remote => {
                    // Keep the route fresh, so that a busy room's moves never wait for the database
                    // to say where the room is.
                    if let Some(route) = self.routes.lock().get_mut(name) {
                        route.expires_at = Instant::now() + ROUTE_TTL;
                    }
                    return result;
                }
                result => return result,
            };
            self.routes.lock().remove(name);
            let is_safe_to_retry = matches!(
                sweepers_api::reason(&refusal).as_deref(),
                Some("ROOM_MOVING" | "SHUTTING_DOWN")
            );
            if !is_safe_to_retry || retries_left == 0 || self.stopping.is_cancelled() {
                return Err(refusal);
            }
            retries_left -= 1;
            tokio::time::sleep(HAND_OVER_RETRY_INTERVAL).await;
        }
    }

    /// The other node that owns `name`; `None` if this one may take it.
    async fn other_owner(&self, name: &LogName, peer: &Peer) -> Result<Option<Arc<Node>>, Status> {
        // The sender of a forwarded call took this node for the owner, so ask the database afresh.
        if !peer.is_forwarded
            && let Some(node) = self.cached_owner(name)
        {
            return Ok(Some(node));
        }
        let own_node = self.lease.get().node;
        let Some(address) = self.store.db.other_owner(name, own_node).await? else {
            return Ok(None);
        };
        // A call is never forwarded twice, so it cannot go round in circles.
        if peer.is_forwarded {
            return Err(errors::moved());
        }
        let node = self.node_at(address)?;
        let mut routes = self.routes.lock();
        if routes.len() < MAX_ROUTES {
            let route = Route {
                node: node.clone(),
                expires_at: Instant::now() + ROUTE_TTL,
            };
            routes.insert(name.clone(), route);
        }
        Ok(Some(node))
    }

    fn cached_owner(&self, name: &LogName) -> Option<Arc<Node>> {
        let routes = self.routes.lock();
        let route = routes.get(name)?;
        (Instant::now() < route.expires_at).then(|| route.node.clone())
    }

    /// Links to all the other nodes that hold a lease.
    pub async fn other_nodes(&self) -> Result<Vec<Arc<Node>>, Status> {
        let addresses = self.store.db.other_nodes(self.lease.get().node).await?;
        addresses
            .into_iter()
            .map(|address| self.node_at(address))
            .collect()
    }

    /// The link to the node at `address`, which is created on first use.
    fn node_at(&self, address: String) -> Result<Arc<Node>, Status> {
        match self.nodes.lock().entry(address) {
            Entry::Occupied(node) => Ok(node.get().clone()),
            Entry::Vacant(entry) => {
                let node =
                    Node::new(entry.key(), self.ca.as_deref(), &self.secret).map_err(|error| {
                        tracing::error!(%error, address = entry.key(), "cannot link to a node");
                        errors::unavailable("the room's node cannot be reached")
                    })?;
                Ok(entry.insert(Arc::new(node)).clone())
            }
        }
    }

    /// Forgets expired routes, and the links that nothing uses any more.
    pub fn remove_stale_routes(&self) {
        // Links are removed before routes, so a link whose last route has just expired keeps its
        // connections until the next round.
        self.nodes
            .lock()
            .retain(|_, node| Arc::strong_count(node) > 1);
        self.routes
            .lock()
            .retain(|_, route| Instant::now() < route.expires_at);
    }
}

/// The URL at which other nodes reach this one.
fn advertised_url(config: &Config) -> anyhow::Result<String> {
    let given = match &config.advertise {
        Some(address) => address.clone(),
        None => config.listen.to_string(),
    };
    let host_and_port = given
        .trim_start_matches("https://")
        .trim_start_matches("http://");
    let scheme = if config.tls_cert.is_some() {
        "https"
    } else {
        "http"
    };
    let address = format!("{scheme}://{host_and_port}");
    let has_port = address
        .parse::<tonic::transport::Uri>()
        .is_ok_and(|uri| uri.port().is_some());
    anyhow::ensure!(has_port, "--advertise must be HOST:PORT");
    if config.advertise.is_none() && config.listen.ip().is_unspecified() {
        tracing::warn!(
            address,
            "nodes on other machines cannot reach this address; give --advertise"
        );
    }
    Ok(address)
}
