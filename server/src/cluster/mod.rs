//! Several servers as one service. PostgreSQL says which node owns a name, and the others forward
//! its calls there.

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

/// A node that is shutting down frees what it owns well within these tries.
const HAND_OVER_TRIES: u32 = 12;
const HAND_OVER_PAUSE: Duration = Duration::from_millis(40);
/// How long another node is taken to own a name after its last answer. A wrong guess only costs
/// a refusal from that node.
const ROUTE_KEPT: Duration = Duration::from_secs(5);
const MAX_ROUTES: usize = 100_000;

pub(crate) struct Cluster {
    /// Where other nodes reach this one.
    address: String,
    secret: String,
    ca: Option<Vec<u8>>,
    store: Arc<Store>,
    lease: Arc<CurrentLease>,
    stopping: CancellationToken,
    routes: Mutex<HashMap<LogName, (Arc<Node>, Instant)>>,
    nodes: Mutex<HashMap<String, Arc<Node>>>,
}

impl Cluster {
    pub async fn join(
        config: &Config,
        store: Arc<Store>,
        stopping: CancellationToken,
    ) -> anyhow::Result<Self> {
        let address = config
            .advertise
            .clone()
            .unwrap_or_else(|| config.listen.to_string());
        let address = address
            .trim_start_matches("https://")
            .trim_start_matches("http://");
        let address = format!(
            "{}://{address}",
            if config.tls_cert.is_some() {
                "https"
            } else {
                "http"
            }
        );
        let uri: Option<tonic::transport::Uri> = address.parse().ok();
        anyhow::ensure!(
            uri.is_some_and(|uri| uri.port().is_some()),
            "--advertise must be HOST:PORT"
        );
        if config.advertise.is_none() && config.listen.ip().is_unspecified() {
            tracing::warn!(
                address,
                "nodes on other machines cannot reach this address; give --advertise"
            );
        }
        let ca = config.cluster_ca.as_ref().map(|path| {
            sweepers_limits::read_small_file(path)
                .with_context(|| format!("cannot read {}", path.display()))
        });
        let (ca, lease) = (ca.transpose()?, Arc::new(CurrentLease::none()));
        lease::begin(&store.db, &lease, &address)
            .await
            .context("cannot take a lease")?;
        let (secret, routes, nodes) = (
            store.keys().node_secret(),
            Mutex::default(),
            Mutex::default(),
        );
        Ok(Self {
            address,
            secret,
            ca,
            store,
            lease,
            stopping,
            routes,
            nodes,
        })
    }

    /// What this node's actors run under.
    pub fn lease(&self) -> Arc<CurrentLease> {
        self.lease.clone()
    }

    /// Keeps a lease for as long as it runs.
    pub async fn keep_lease(&self) {
        lease::keep(&self.store.db, &self.lease, &self.address).await;
    }

    /// Hands everything over, by ceasing to answer for it and then telling the database.
    pub async fn resign(&self) {
        let lease = self.lease.get();
        lease.lost.cancel();
        _ = self.store.db.end_lease(lease.node).await;
    }

    /// Whether a caller's [`NODE_HEADER`] proves it to be one of this cluster's nodes.
    pub fn is_node(&self, secret: &str) -> bool {
        is_same_secret(secret, &self.secret)
    }

    /// Takes a call to the owner of `name`, and rides out a hand-over. `call` makes it on another
    /// node, or with `None` on this one. `is_here` says whether its actor is running on this one.
    pub async fn route<Reply, Calling: Future<Output = Result<Reply, Status>>>(
        &self,
        name: &LogName,
        peer: &Peer,
        is_here: impl Fn() -> bool,
        call: impl Fn(Option<Arc<Node>>) -> Calling,
    ) -> Result<Reply, Status> {
        let mut tries_left = if peer.is_forwarded {
            0
        } else {
            HAND_OVER_TRIES
        };
        loop {
            let owner = if is_here() {
                None
            } else {
                self.other_owner(name, peer).await?
            };
            let is_forwarded = owner.is_some();
            let refusal = match call(owner).await {
                Err(refusal) if refusal.code() == Code::Unavailable => refusal,
                answered if is_forwarded => {
                    // So that a running room's moves never wait for the store to say where it is.
                    if let Some((_, until)) = self.routes.lock().get_mut(name) {
                        *until = Instant::now() + ROUTE_KEPT;
                    }
                    return answered;
                }
                answered => return answered,
            };
            self.routes.lock().remove(name);
            let was_not_made = matches!(
                sweepers_api::reason(&refusal).as_deref(),
                Some("ROOM_MOVING" | "SHUTTING_DOWN")
            );
            if !was_not_made || tries_left == 0 || self.stopping.is_cancelled() {
                return Err(refusal);
            }
            tries_left -= 1;
            tokio::time::sleep(HAND_OVER_PAUSE).await;
        }
    }

    /// The other node that owns `name`; `None` if this one may take it.
    async fn other_owner(&self, name: &LogName, peer: &Peer) -> Result<Option<Arc<Node>>, Status> {
        let known = self.routes.lock().get(name).cloned();
        if let Some((node, _)) =
            known.filter(|(_, until)| !peer.is_forwarded && Instant::now() < *until)
        {
            return Ok(Some(node));
        }
        let Some(address) = self
            .store
            .db
            .other_owner(name, self.lease.get().node)
            .await?
        else {
            return Ok(None);
        };
        // A call is never forwarded twice, so it cannot go round in circles.
        if peer.is_forwarded {
            return Err(errors::moved());
        }
        let node = self.node_at(address)?;
        let mut routes = self.routes.lock();
        if routes.len() < MAX_ROUTES {
            routes.insert(name.clone(), (node.clone(), Instant::now() + ROUTE_KEPT));
        }
        Ok(Some(node))
    }

    pub async fn other_nodes(&self) -> Result<Vec<Arc<Node>>, Status> {
        self.store
            .db
            .other_nodes(self.lease.get().node)
            .await?
            .into_iter()
            .map(|address| self.node_at(address))
            .collect()
    }

    fn node_at(&self, address: String) -> Result<Arc<Node>, Status> {
        match self.nodes.lock().entry(address) {
            Entry::Occupied(node) => Ok(node.get().clone()),
            Entry::Vacant(place) => {
                let node =
                    Node::new(place.key(), self.ca.as_deref(), &self.secret).map_err(|error| {
                        tracing::error!(%error, address = place.key(), "cannot link to a node");
                        errors::unavailable("the room's node cannot be reached")
                    })?;
                Ok(place.insert(Arc::new(node)).clone())
            }
        }
    }

    pub fn tidy(&self) {
        // Nodes go first, so one whose last route has just expired keeps its connections one more round.
        self.nodes
            .lock()
            .retain(|_, node| Arc::strong_count(node) > 1);
        self.routes
            .lock()
            .retain(|_, (_, until)| Instant::now() < *until);
    }
}
