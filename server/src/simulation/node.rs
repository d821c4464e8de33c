//! The servers of one life, from the store up to the rooms.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use sweepers_game::{Options, RoomName};
use tokio::time::{Instant, sleep};

use crate::actor::{ActorEnv, CurrentLease, Lease};
use crate::db::faulty::{Fault, Faulty};
use crate::db::sql::sql;
use crate::limits::{Limits, LimitsConfig};
use crate::metrics::Metrics;
use crate::queries::Store;
use crate::rooms::Rooms;
use crate::world::{World, WorldServices};

/// No lease runs out by itself, since the database's clock is not the paused one.
const TERM: Duration = Duration::from_secs(1_000_000);

pub struct Node {
    /// New for each lease.
    id: i64,
    pub rooms: Rooms,
    pub world: World,
    pub limits: Arc<Limits>,
    /// The rooms that have been claimed since its lease ended.
    pub lost: Mutex<Vec<RoomName>>,
    database: Faulty,
    pub store: Arc<Store>,
    pub base: ActorEnv,
}

impl Node {
    async fn start(database: &Faulty, has_lease: bool) -> Arc<Self> {
        let (database, id) = (database.another(), rand::random_range(1..i64::MAX));
        let (store, lease) = (
            Arc::new(Store::new(database.db().await)),
            CurrentLease::none(),
        );
        store.db.begin_lease(id, 0, "", TERM).await.unwrap();
        lease.set(Lease::new(id, Instant::now() + TERM));
        let lease = has_lease.then(|| Arc::new(lease));
        let base = ActorEnv {
            db: store.db.clone(),
            lease,
            tasks: Default::default(),
            stopping: Default::default(),
        };
        let db = store.db.clone();
        tokio::spawn(
            base.stopping
                .clone()
                .run_until_cancelled_owned(async move { db.keep_probing().await }),
        );
        let limits = Arc::new(Limits::new(LimitsConfig {
            rate_limit: false,
            ..Default::default()
        }));
        let rooms = Rooms::new(
            base.clone(),
            store.clone(),
            limits.clone(),
            Arc::default(),
            Options::default(),
        );
        let (online, metrics) = (Arc::default(), Arc::new(Metrics::new()));
        let world = World::new(
            base.clone(),
            WorldServices {
                store: store.clone(),
                limits: limits.clone(),
                online,
                metrics,
            },
        );
        Arc::new(Self {
            id,
            rooms,
            world,
            limits,
            lost: Mutex::default(),
            database,
            store,
            base,
        })
    }
}

pub struct Nodes {
    database: Faulty,
    running: Mutex<Vec<Arc<Node>>>,
}

impl Nodes {
    pub async fn start(database: &Faulty, count: usize) -> Self {
        database
            .db()
            .await
            .write([sql!("DELETE FROM nodes")])
            .await
            .unwrap();
        let mut running = Vec::new();
        for _ in 0..count {
            running.push(Node::start(database, count > 1).await);
        }
        Self {
            database: database.clone(),
            running: Mutex::new(running),
        }
    }

    pub fn count(&self) -> usize {
        self.running.lock().len()
    }

    /// The one that a caller reaches after so many failures.
    pub fn get(&self, failures: usize) -> Arc<Node> {
        let running = self.running.lock();
        running[failures % running.len()].clone()
    }

    /// Returns once the fault has struck.
    pub async fn inject(&self, place: usize, fault: Fault) {
        let node = self.get(place);
        node.database.inject(fault);
        sleep(Duration::from_millis(300)).await;
        // A node that owns nothing has nothing else to commit.
        while node.database.has_faults_left() {
            node.store.db.probe().await;
        }
    }

    /// Stops it as SIGTERM does, and starts another.
    pub async fn restart(&self, place: usize) {
        let node = self.get(place);
        node.base.stopping.cancel();
        node.base.tasks.close();
        node.base.tasks.wait().await;
        node.store.db.close().await;
        self.end_lease(&node).await;
        self.replace(place).await;
    }

    /// Ends its lease behind its back. It notices only after a while, so nothing but fencing stops it.
    /// The `usurped` rooms are claimed at once, by a node that dies before it writes.
    pub async fn depose(&self, place: usize, unaware_for: Duration, usurped: &[RoomName]) {
        let (node, usurper) = (self.get(place), Node::start(&self.database, true).await);
        self.end_lease(&node).await;
        for room in usurped {
            usurper
                .store
                .db
                .claim(&room.into(), usurper.id)
                .await
                .unwrap();
            node.lost.lock().push(room.clone());
        }
        self.end_lease(&usurper).await;
        sleep(unaware_for).await;
        node.base
            .lease
            .iter()
            .for_each(|lease| lease.get().lost.cancel());
        self.replace(place).await;
    }

    async fn end_lease(&self, node: &Node) {
        self.database.db().await.end_lease(node.id).await.unwrap();
    }

    async fn replace(&self, place: usize) {
        let heir = Node::start(&self.database, self.count() > 1).await;
        self.running.lock()[place] = heir;
    }
}
