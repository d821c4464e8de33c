//! Several servers as one service. PostgreSQL says who owns a room, and the others forward to them.

mod lease;
mod link;
mod relay;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context as _;
use parking_lot::Mutex;
use sweepers_game::RoomName;
use tokio::time::Instant;
use tonic::Status;

pub(crate) use lease::Lease;
pub(crate) use link::{CLIENT_HEADER, NODE_HEADER, Node};
pub(crate) use relay::relay;

use crate::store::{LeaseLine, Store};
use crate::{Config, status};

/// How long another node is taken to own a room without asking again. A wrong guess only costs
/// a refusal from that node.
const ROUTE_KEPT: Duration = Duration::from_secs(5);
const MAX_ROUTES: usize = 100_000;

pub(crate) struct Cluster {
    /// Where other nodes reach this one.
    address: String,
    pub secret: String,
    ca: Option<Vec<u8>>,
    lease: Mutex<Arc<Lease>>,
    routes: Mutex<HashMap<RoomName, (Arc<Node>, Instant)>>,
    nodes: Mutex<HashMap<String, Arc<Node>>>,
}

impl Cluster {
    pub async fn join(config: &Config, store: &Store) -> anyhow::Result<Self> {
        let address = config.advertise.clone().unwrap_or_else(|| config.listen.to_string());
        let address = address.trim_start_matches("https://").trim_start_matches("http://");
        let address = format!("{}://{address}", if config.tls_cert.is_some() { "https" } else { "http" });
        let uri: Option<tonic::transport::Uri> = address.parse().ok();
        anyhow::ensure!(uri.is_some_and(|uri| uri.port().is_some()), "--advertise must be HOST:PORT");
        if config.advertise.is_none() && config.listen.ip().is_unspecified() {
            tracing::warn!(address, "nodes on other machines cannot reach this address; give --advertise");
        }
        let ca = config
            .cluster_ca
            .as_ref()
            .map(|path| std::fs::read(path).with_context(|| format!("cannot read {}", path.display())));
        let (routes, nodes) = Default::default();
        let cluster = Self {
            address,
            secret: store.link_secret(),
            ca: ca.transpose()?,
            lease: Mutex::new(Lease::none()),
            routes,
            nodes,
        };
        cluster.begin_lease(store, &mut LeaseLine::default()).await.context("cannot take a lease")?;
        Ok(cluster)
    }

    pub fn lease(&self) -> Arc<Lease> {
        self.lease.lock().clone()
    }

    /// The other node that owns a room; `None` if this one may take it.
    pub async fn owner(
        &self,
        store: &Store,
        name: &RoomName,
        trusts_memory: bool,
    ) -> Result<Option<Arc<Node>>, Status> {
        let known = self
            .routes
            .lock()
            .get(name)
            .filter(|(_, until)| trusts_memory && Instant::now() < *until)
            .map(|(node, _)| node.clone());
        if known.is_some() {
            return Ok(known);
        }
        let Some(address) = store.other_owner(name, self.lease().node).await? else { return Ok(None) };
        let node = match self.nodes.lock().entry(address) {
            std::collections::hash_map::Entry::Occupied(node) => node.get().clone(),
            std::collections::hash_map::Entry::Vacant(place) => {
                let node = Node::new(place.key(), self.ca.as_deref(), &self.secret).map_err(|error| {
                    tracing::error!(%error, address = place.key(), "cannot link to a node");
                    status::unavailable("the room's node cannot be reached")
                })?;
                place.insert(Arc::new(node)).clone()
            }
        };
        let mut routes = self.routes.lock();
        if routes.len() < MAX_ROUTES {
            routes.insert(name.clone(), (node.clone(), Instant::now() + ROUTE_KEPT));
        }
        Ok(Some(node))
    }

    pub fn forget_owner(&self, name: &RoomName) {
        self.routes.lock().remove(name);
    }

    pub fn tidy(&self) {
        // Links that the routes still name are kept for one more round.
        self.nodes.lock().retain(|_, node| Arc::strong_count(node) > 1);
        self.routes.lock().retain(|_, (_, until)| Instant::now() < *until);
    }
}
