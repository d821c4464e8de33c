//! The simulated servers. Each node has its real actors and database code, but no network.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use sweepers_game::{Options, RoomName};
use tokio::time::{Instant, sleep};

use crate::actor::{ActorEnv, CurrentLease, Dealer, Lease};
use crate::db::faulty::{Fault, Faulty};
use crate::db::sql::sql;
use crate::limits::{Limits, LimitsConfig};
use crate::metrics::Metrics;
use crate::queries::Store;
use crate::rooms::Rooms;
use crate::world::{World, WorldServices};

/// This is so long that no lease runs out by itself. The database measures it on the real clock,
/// which the simulation does not control.
const LEASE_TERM: Duration = Duration::from_secs(1_000_000);
/// Keeps the boards' random numbers apart from the faults', which come from the same seed.
const DEALER_STREAM: u64 = 1;

/// What all nodes share, and what survives their crashes.
#[derive(Clone)]
pub struct SimEnv {
    database: Faulty,
    dealer: Dealer,
    next_node_id: Arc<AtomicI64>,
}

impl SimEnv {
    pub async fn new(seed: u64) -> Self {
        let database = Faulty::new();
        // A new database gets a random secret, from which the world's mines follow. Replace it.
        let secret = seed.to_le_bytes().repeat(4);
        let set_secret = sql!("UPDATE server SET secret = $1", secret);
        database.db().await.write([set_secret]).await.unwrap();

        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(DEALER_STREAM);
        Self {
            database,
            dealer: Dealer::Seeded(Arc::new(Mutex::new(rng))),
            next_node_id: Arc::new(AtomicI64::new(1)),
        }
    }

    /// Opens the database on connections that have no faults.
    pub async fn open_store(&self) -> Store {
        Store::new(self.database.db().await)
    }
}

pub struct SimNode {
    /// The id of its lease, which no other node has ever had.
    id: i64,
    pub rooms: Rooms,
    pub world: World,
    pub limits: Arc<Limits>,
    pub store: Arc<Store>,
    /// The rooms that another node has claimed since this one's lease was revoked.
    pub lost_rooms: Mutex<Vec<RoomName>>,
    /// Faults that are injected here affect only this node.
    database: Faulty,
    actor_env: ActorEnv,
}

impl SimNode {
    async fn start(env: &SimEnv, is_in_cluster: bool) -> Arc<Self> {
        let id = env.next_node_id.fetch_add(1, Ordering::Relaxed);
        let database = env.database.another();
        let store = Arc::new(Store::new(database.db().await));
        store.db.begin_lease(id, 0, "", LEASE_TERM).await.unwrap();
        let lease = CurrentLease::none();
        lease.set(Lease::new(id, Instant::now() + LEASE_TERM));
        let actor_env = ActorEnv {
            db: store.db.clone(),
            lease: is_in_cluster.then(|| Arc::new(lease)),
            tasks: Default::default(),
            stopping: Default::default(),
        };

        // As in a real server, probes find out when the database works again after a failure.
        let db = store.db.clone();
        let probing = async move { db.keep_probing().await };
        tokio::spawn(
            actor_env
                .stopping
                .clone()
                .run_until_cancelled_owned(probing),
        );

        let limits = Arc::new(Limits::new(LimitsConfig {
            rate_limit: false,
            ..Default::default()
        }));
        let rooms = Rooms::new(
            actor_env.clone(),
            store.clone(),
            limits.clone(),
            Arc::default(),
            Options::default(),
        );
        let services = WorldServices {
            store: store.clone(),
            limits: limits.clone(),
            online: Arc::default(),
            metrics: Arc::new(Metrics::new()),
        };
        let world = World::new(actor_env.clone(), services);
        Arc::new(Self {
            id,
            rooms: rooms.with_dealer(env.dealer.clone()),
            world: world.with_dealer(env.dealer.clone()),
            limits,
            store,
            lost_rooms: Mutex::default(),
            database,
            actor_env,
        })
    }
}

/// The nodes that run between one crash and the next. There may be only one.
pub struct SimCluster {
    env: SimEnv,
    nodes: Mutex<Vec<Arc<SimNode>>>,
}

impl SimCluster {
    pub async fn start(env: &SimEnv, node_count: usize) -> Self {
        // The leases of the nodes that crashed would never run out.
        let db = env.database.db().await;
        db.write([sql!("DELETE FROM nodes")]).await.unwrap();
        let mut nodes = Vec::new();
        for _ in 0..node_count {
            nodes.push(SimNode::start(env, node_count > 1).await);
        }
        Self {
            env: env.clone(),
            nodes: Mutex::new(nodes),
        }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.lock().len()
    }

    /// Returns a node. The index wraps around, so a client can pass its count of failed attempts
    /// to try the nodes in turn.
    pub fn node(&self, index: usize) -> Arc<SimNode> {
        let nodes = self.nodes.lock();
        nodes[index % nodes.len()].clone()
    }

    /// Makes a node's next write suffer `fault`, and returns once that has happened.
    pub async fn inject(&self, index: usize, fault: Fault) {
        let node = self.node(index);
        node.database.inject(fault);
        sleep(Duration::from_millis(300)).await;
        // A node that owns no actor commits nothing by itself, so make it write.
        while node.database.has_faults_left() {
            node.store.db.probe().await;
        }
    }

    /// Stops a node gracefully, as SIGTERM does, and starts another in its place.
    pub async fn restart(&self, index: usize) {
        let node = self.node(index);
        node.actor_env.stopping.cancel();
        node.actor_env.tasks.close();
        node.actor_env.tasks.wait().await;
        node.store.db.close().await;
        self.end_lease(&node).await;
        self.replace(index).await;
    }

    /// Ends a node's lease in the database, and lets it run on for `unaware_for` before it notices.
    /// Until then, only the database's check of epochs stops its writes. The `stolen_rooms` are
    /// claimed at once by another node, which dies before it writes to them.
    pub async fn revoke_lease(
        &self,
        index: usize,
        unaware_for: Duration,
        stolen_rooms: &[RoomName],
    ) {
        let node = self.node(index);
        let rival = SimNode::start(&self.env, true).await;
        self.end_lease(&node).await;
        for room in stolen_rooms {
            rival.store.db.claim(&room.into(), rival.id).await.unwrap();
            node.lost_rooms.lock().push(room.clone());
        }
        self.end_lease(&rival).await;
        sleep(unaware_for).await;
        if let Some(lease) = &node.actor_env.lease {
            lease.get().lost.cancel();
        }
        self.replace(index).await;
    }

    async fn end_lease(&self, node: &SimNode) {
        let db = self.env.database.db().await;
        db.end_lease(node.id).await.unwrap();
    }

    async fn replace(&self, index: usize) {
        let replacement = SimNode::start(&self.env, self.node_count() > 1).await;
        self.nodes.lock()[index] = replacement;
    }
}
