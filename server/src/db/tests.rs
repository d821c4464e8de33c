//! Tests of rows, and of jobs that share a batch.

use futures_util::future::join_all;

use super::*;

pub(super) async fn open(location: &str) -> Db {
    Db::open(location, Arc::new(Metrics::new())).await.unwrap()
}

/// Inserts a name into a table whose names are unique.
fn add(name: &str) -> Statement {
    sql!("INSERT INTO score_tables VALUES ($1) RETURNING name", name)
}

/// All names that were inserted, sorted and joined.
async fn added(store: &Db) -> String {
    let stored = store
        .list(sql!("SELECT name FROM score_tables ORDER BY name"))
        .await
        .unwrap();
    stored
        .iter()
        .map(|row| row.string("name").unwrap())
        .collect()
}

async fn columns_are_read_by_name(store: Db) {
    // The second round uses the names that the connection has kept.
    for _ in 0..2 {
        let query = sql!("SELECT 7 AS seven, secret FROM server");
        let row = store.list(query).await.unwrap().remove(0);
        assert_eq!(row.blob("secret").unwrap(), store.secret());
        assert_eq!(row.int::<u8>("seven").unwrap(), 7);
        let missing = row.int::<u8>("eight");
        assert!(matches!(missing, Err(DbError::Failed(why)) if why.contains("eight")));
    }
}

#[tokio::test]
async fn columns_are_read_by_name_on_sqlite() {
    columns_are_read_by_name(open(":memory:").await).await;
}

#[cfg(feature = "postgres")]
#[tokio::test]
#[ignore = "needs PostgreSQL; run it through .ci/postgres"]
async fn columns_are_read_by_name_on_postgres() {
    columns_are_read_by_name(open(&test_postgres().await).await).await;
}

async fn a_failing_job_is_undone_alone(store: Db) {
    // Each job adds two names. The second and the third fail at their second, which is taken.
    let jobs =
        [["a", "b"], ["c", "a"], ["f", "b"], ["d", "e"]].map(|pair| store.write(pair.map(add)));
    let last_added = join_all(jobs)
        .await
        .into_iter()
        .map(|rows| rows.ok()?[0].string("name").ok());
    assert_eq!(
        Vec::from_iter(last_added),
        [Some("b".into()), None, None, Some("e".into())]
    );
    assert_eq!(added(&store).await, "abde");
    assert!(store.is_healthy());
}

#[tokio::test]
async fn a_failing_job_is_undone_alone_on_sqlite() {
    a_failing_job_is_undone_alone(open(":memory:").await).await;
}

#[cfg(feature = "postgres")]
#[tokio::test]
#[ignore = "needs PostgreSQL; run it through .ci/postgres"]
async fn a_failing_job_is_undone_alone_on_postgres() {
    a_failing_job_is_undone_alone(open(&test_postgres().await).await).await;
}

#[cfg(feature = "postgres")]
#[tokio::test]
#[ignore = "needs PostgreSQL; run it through .ci/postgres"]
async fn a_long_batch_keeps_its_order_and_a_mistyped_parameter_commits_nothing() {
    let store = open(&test_postgres().await).await;
    let rename = |n: u32| {
        sql!(
            "UPDATE score_tables SET name = $2 WHERE name = $1",
            &n.to_string(),
            &(n + 1).to_string()
        )
    };
    let mut statements = vec![add("0")];
    statements.extend((0..2_000).map(rename));
    store.write(statements).await.unwrap();
    let mistyped = sql!("INSERT INTO score_tables VALUES ($1)", 1_u32);
    assert!(store.write([add("a"), mistyped]).await.is_err());
    assert_eq!(added(&store).await, "2000");
}

#[tokio::test(start_paused = true)]
async fn a_late_store_says_so_refuses_at_once_and_drops_what_nobody_waits_for() {
    let database = faulty::Faulty::new();
    let store = database.db().await;
    database.inject(faulty::Fault::Stall(Duration::from_secs(8)));
    let impatient = async {
        tokio::time::sleep(Duration::from_secs(1)).await;
        assert!(store.is_healthy());
        tokio::time::timeout(Duration::from_secs(3), store.write([add("b")]))
            .await
            .unwrap_err();
        assert!(!store.is_healthy());
        assert_eq!(store.backlog().as_secs(), 4);
        assert!(matches!(
            store.write([add("c")]).await,
            Err(DbError::Overloaded)
        ));
    };
    let (stalled, ()) = tokio::join!(store.write([add("a")]), impatient);
    stalled.unwrap();
    store.probe().await;
    assert_eq!(added(&store).await, "a");
    assert!(store.is_healthy());
}

#[cfg(feature = "postgres")]
#[tokio::test]
#[ignore = "needs PostgreSQL; run it through .ci/postgres"]
async fn a_refused_claim_locks_nothing_and_a_fenced_append_fails_alone() {
    let store = open(&test_postgres().await).await;
    let mut heads = Vec::new();
    for node in [1, 2] {
        store
            .begin_lease(node, 0, "", Duration::from_secs(600))
            .await
            .unwrap();
    }
    for name in ["@a", "@b", "@c"].map(LogName::new) {
        store.register(&name).await.unwrap();
        let ClaimResult::Won { id, epoch } = store.claim(&name, 1).await.unwrap() else {
            panic!("refused")
        };
        heads.push(Head {
            id,
            epoch,
            version: 0,
        });
    }
    // In `xmax`, a row keeps the number of the last transaction that locked it.
    let lockers = async || {
        let rows = store
            .list(sql!("SELECT xmax::TEXT AS locker FROM heads ORDER BY room"))
            .await
            .unwrap();
        Vec::from_iter(rows.iter().map(|row| row.string("locker").unwrap()))
    };
    let before = lockers().await;
    assert!(store.claim(&LogName::new("@a"), 2).await.unwrap() == ClaimResult::Refused);
    assert_eq!(lockers().await, before);

    heads[1].epoch -= 1;
    let jobs = heads.iter().zip(["a", "b", "c"]).map(|(&head, name)| {
        let append = Some(engine::Append {
            head,
            count: 1,
            steps: vec![0],
        });
        store.moves.submit(Job {
            append,
            ..Job::new([add(name)])
        })
    });
    assert_eq!(
        Vec::from_iter(join_all(jobs).await.iter().map(Result::is_ok)),
        [true, false, true]
    );
    assert_eq!(added(&store).await, "ac");
    let commits = store.list(sql!("SELECT 1 FROM log")).await.unwrap();
    assert_eq!(commits.len(), 2);
}
