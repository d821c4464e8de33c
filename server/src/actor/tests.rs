//! The base, under an actor that is no room: a running total.

use parking_lot::Mutex;

use super::*;
use crate::db::log::{self, Checkpoint, Tail};
use crate::db::sql::{Rows, Statement, sql};
use crate::db::{DbError, LogName};
use crate::errors;
use crate::metrics::Metrics;
use crate::queries::{Pruning, Store};

/// Every total that was published.
#[derive(Default)]
struct Onlookers(Mutex<Vec<u64>>);

impl ActorContext for Onlookers {
    fn not_found(&self) -> Status {
        errors::not_found("NO_SUCH_TOTAL", "there is no such total")
    }

    fn end(&self, _: &Status) {}
}

struct Sum(u64);

impl Stored for Sum {
    fn read(tail: &Tail) -> Result<Self, DbError> {
        Ok(Self(tail.steps::<u64>()?.iter().sum()))
    }
}

struct Additions(Vec<u64>);

/// The store refuses to add this.
const UNLUCKY: u64 = 13;

impl Change for Additions {
    type Step = u64;
    type Receipt = ();

    fn steps(&self) -> &[u64] {
        &self.0
    }

    fn statements(&self, _: i64) -> Vec<Statement> {
        Vec::from_iter(
            self.0
                .contains(&UNLUCKY)
                .then(|| sql!("UPDATE server SET secret = NULL")),
        )
    }

    fn receipt(self, _: &[Rows]) {}
}

enum Ask {
    Add(u64),
    Panic,
}

struct Total {
    onlookers: Arc<Onlookers>,
    sum: u64,
    pending: Vec<u64>,
}

impl ActorState for Total {
    type Context = Onlookers;
    type Stored = Sum;
    type Change = Additions;
    type Request = Ask;
    type Reply = u64;

    fn open(onlookers: Arc<Onlookers>, Sum(sum): Sum) -> Self {
        Self {
            onlookers,
            sum,
            pending: Vec::new(),
        }
    }

    fn deadline(&self) -> Option<Instant> {
        None
    }

    async fn catch_up(&mut self) {}

    async fn answer(&mut self, ask: Ask) -> Result<u64, Status> {
        let Ask::Add(number) = ask else {
            panic!("asked to")
        };
        self.sum += number;
        self.pending.push(number);
        Ok(self.sum)
    }

    async fn sweep(&mut self) {}

    async fn suspend(&mut self) {}

    fn take_change(&mut self) -> Option<Additions> {
        (!self.pending.is_empty()).then(|| Additions(std::mem::take(&mut self.pending)))
    }

    fn publish(&mut self, receipt: Option<()>) {
        self.onlookers.0.lock().extend(receipt.map(|()| self.sum));
    }

    fn is_vacant(&self) -> bool {
        true
    }
}

async fn base_with(location: &str, names: &[&'static str]) -> ActorEnv {
    let db = Arc::new(Db::open(location, Arc::new(Metrics::new())).await.unwrap());
    for &name in names {
        db.write(log::begin(&LogName::new(name), &Checkpoint::new(&(), 0, 0).unwrap()).1)
            .await
            .unwrap();
    }
    ActorEnv {
        db,
        lease: None,
        tasks: TaskTracker::new(),
        stopping: CancellationToken::new(),
    }
}

fn start(base: &ActorEnv, name: &str) -> Handle<Total> {
    Directory::new(base.clone())
        .start(&LogName::new(name), Onlookers::default())
        .unwrap()
}

#[tokio::test]
async fn a_batch_that_fails_or_panics_is_never_shown_and_takes_down_no_other_actor() {
    let base = base_with(":memory:", &["@a", "@b"]).await;
    let (a, b) = (start(&base, "@a"), start(&base, "@b"));
    assert_eq!(a.request(Ask::Add(1)).await.unwrap(), 1);
    let (failed, other) = tokio::join!(a.request(Ask::Add(UNLUCKY)), b.request(Ask::Add(7)));
    assert!(failed.is_err() && other.is_ok() && base.db.is_healthy());
    let (lost, panicked) = tokio::join!(a.request(Ask::Add(100)), a.request(Ask::Panic));
    assert!(lost.is_err() && panicked.is_err());
    assert_eq!(
        (
            a.request(Ask::Add(2)).await.unwrap(),
            b.request(Ask::Add(1)).await.unwrap()
        ),
        (3, 8)
    );
    assert_eq!(*a.context().0.lock(), [1, 3]);
}

#[tokio::test]
async fn what_is_no_room_is_not_listed_or_pruned_and_says_itself_when_it_is_missing() {
    let base = base_with(":memory:", &["@a"]).await;
    let store = Store::new(base.db.clone());
    assert_eq!(
        store
            .rooms()
            .list_rooms((false, String::new()), 10)
            .await
            .unwrap(),
        []
    );
    let pruned = store
        .retention()
        .prune(Pruning::Rooms, crate::clock::unix_ms() + 1)
        .await;
    assert_eq!(pruned.unwrap(), Pruning::Done);
    let missing = start(&base, "@b").request(Ask::Add(1)).await.unwrap_err();
    assert_eq!(
        sweepers_api::reason(&missing).as_deref(),
        Some("NO_SUCH_TOTAL")
    );
}

#[cfg(feature = "postgres")]
#[tokio::test]
#[ignore = "needs PostgreSQL; run it through .ci/postgres"]
async fn any_name_has_one_owner_and_is_handed_over_with_its_lease() {
    let url = crate::db::test_postgres().await;
    let mut nodes = Vec::new();
    for node in [1, 2] {
        let (base, lease) = (base_with(&url, &["@a"]).await, CurrentLease::none());
        let term = Duration::from_secs(600);
        base.db
            .begin_lease(node, 0, &format!("node-{node}"), term)
            .await
            .unwrap();
        lease.set(Lease::new(node, Instant::now() + term));
        nodes.push(ActorEnv {
            lease: Some(Arc::new(lease)),
            ..base
        });
    }
    let first = start(&nodes[0], "@a");
    assert_eq!(first.request(Ask::Add(1)).await.unwrap(), 1);
    assert!(start(&nodes[1], "@a").request(Ask::Add(10)).await.is_err());
    assert_eq!(
        nodes[1]
            .db
            .other_owner(&LogName::new("@a"), 2)
            .await
            .unwrap()
            .as_deref(),
        Some("node-1")
    );

    nodes[0].db.end_lease(1).await.unwrap();
    assert_eq!(
        start(&nodes[1], "@a").request(Ask::Add(2)).await.unwrap(),
        3
    );
    assert!(
        first.request(Ask::Add(100)).await.is_err(),
        "the old owner is fenced"
    );
}
