//! Tests of the commit loop, with the simplest possible actor: a running total.

use parking_lot::Mutex;

use super::*;
use crate::db::log::{self, Checkpoint, Tail};
use crate::db::sql::{Rows, Statement, sql};
use crate::db::{DbError, LogName};
use crate::errors;
use crate::metrics::Metrics;
use crate::queries::{PruneProgress, Store};

/// Every total that was published.
#[derive(Default)]
struct PublishedTotals(Mutex<Vec<u64>>);

impl ActorContext for PublishedTotals {
    fn not_found(&self) -> Status {
        errors::not_found("NO_SUCH_TOTAL", "there is no such total")
    }

    fn on_end(&self, _: &Status) {}
}

struct StoredSum(u64);

impl Stored for StoredSum {
    fn read(tail: &Tail) -> Result<Self, DbError> {
        Ok(Self(tail.steps::<u64>()?.iter().sum()))
    }
}

struct Additions(Vec<u64>);

/// Adding this number makes the commit fail, because it breaks a constraint of the database.
const FAILS_TO_COMMIT: u64 = 13;

impl Change for Additions {
    type Step = u64;
    type Receipt = ();

    fn steps(&self) -> &[u64] {
        &self.0
    }

    fn statements(&self, _: i64) -> Vec<Statement> {
        if self.0.contains(&FAILS_TO_COMMIT) {
            vec![sql!("UPDATE server SET secret = NULL")]
        } else {
            Vec::new()
        }
    }

    fn receipt(self, _: &[Rows]) {}
}

enum TotalRequest {
    Add(u64),
    Panic,
}

struct Total {
    published: Arc<PublishedTotals>,
    sum: u64,
    pending: Vec<u64>,
}

impl ActorState for Total {
    type Context = PublishedTotals;
    type Stored = StoredSum;
    type Change = Additions;
    type Request = TotalRequest;
    type Reply = u64;

    fn from_stored(published: Arc<PublishedTotals>, StoredSum(sum): StoredSum) -> Self {
        Self {
            published,
            sum,
            pending: Vec::new(),
        }
    }

    fn deadline(&self) -> Option<Instant> {
        None
    }

    async fn run_due_work(&mut self) {}

    async fn handle_request(&mut self, request: TotalRequest) -> Result<u64, Status> {
        let TotalRequest::Add(number) = request else {
            panic!("asked to")
        };
        self.sum += number;
        self.pending.push(number);
        Ok(self.sum)
    }

    async fn sweep(&mut self) {}

    async fn suspend(&mut self) {}

    fn take_change(&mut self) -> Option<Additions> {
        if self.pending.is_empty() {
            return None;
        }
        Some(Additions(std::mem::take(&mut self.pending)))
    }

    fn publish(&mut self, receipt: Option<()>) {
        if receipt.is_some() {
            self.published.0.lock().push(self.sum);
        }
    }

    fn can_unload(&self) -> bool {
        true
    }
}

/// Opens the database at `location`, and creates an empty log for each of the `names`.
async fn env_with(location: &str, names: &[&'static str]) -> ActorEnv {
    let db = Arc::new(Db::open(location, Arc::new(Metrics::new())).await.unwrap());
    for &name in names {
        let checkpoint = Checkpoint::new(&(), 0, 0).unwrap();
        let (_, statements) = log::begin(&LogName::new(name), &checkpoint);
        db.write(statements).await.unwrap();
    }
    ActorEnv {
        db,
        lease: None,
        tasks: TaskTracker::new(),
        stopping: CancellationToken::new(),
    }
}

fn start(env: &ActorEnv, name: &str) -> ActorHandle<Total> {
    Directory::new(env.clone())
        .start(&LogName::new(name), PublishedTotals::default())
        .unwrap()
}

#[tokio::test]
async fn a_batch_that_fails_or_panics_is_never_shown_and_takes_down_no_other_actor() {
    let env = env_with(":memory:", &["@a", "@b"]).await;
    let a = start(&env, "@a");
    let b = start(&env, "@b");
    assert_eq!(a.request(TotalRequest::Add(1)).await.unwrap(), 1);
    let (failed, other) = tokio::join!(
        a.request(TotalRequest::Add(FAILS_TO_COMMIT)),
        b.request(TotalRequest::Add(7))
    );
    assert!(failed.is_err() && other.is_ok() && env.db.is_healthy());
    let (lost, panicked) = tokio::join!(
        a.request(TotalRequest::Add(100)),
        a.request(TotalRequest::Panic)
    );
    assert!(lost.is_err() && panicked.is_err());
    assert_eq!(a.request(TotalRequest::Add(2)).await.unwrap(), 3);
    assert_eq!(b.request(TotalRequest::Add(1)).await.unwrap(), 8);
    assert_eq!(*a.context().0.lock(), [1, 3]);
}

#[tokio::test]
async fn an_actor_that_is_not_a_room_is_never_listed_or_pruned_and_has_its_own_not_found_error() {
    let env = env_with(":memory:", &["@a"]).await;
    let store = Store::new(env.db.clone());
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
        .prune(PruneProgress::Rooms, crate::util::clock::unix_ms() + 1)
        .await;
    assert_eq!(pruned.unwrap(), PruneProgress::Done);
    let missing = start(&env, "@b")
        .request(TotalRequest::Add(1))
        .await
        .unwrap_err();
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
        let env = env_with(&url, &["@a"]).await;
        let lease = CurrentLease::none();
        let term = Duration::from_secs(600);
        env.db
            .begin_lease(node, 0, &format!("node-{node}"), term)
            .await
            .unwrap();
        lease.set(Lease::new(node, Instant::now() + term));
        nodes.push(ActorEnv {
            lease: Some(Arc::new(lease)),
            ..env
        });
    }
    let first = start(&nodes[0], "@a");
    assert_eq!(first.request(TotalRequest::Add(1)).await.unwrap(), 1);
    assert!(
        start(&nodes[1], "@a")
            .request(TotalRequest::Add(10))
            .await
            .is_err()
    );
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
        start(&nodes[1], "@a")
            .request(TotalRequest::Add(2))
            .await
            .unwrap(),
        3
    );
    assert!(
        first.request(TotalRequest::Add(100)).await.is_err(),
        "the old owner is fenced"
    );
}
