//! Jobs that share a flight.

use futures_util::future::join_all;

use super::*;

pub(super) async fn open(location: &str) -> Db {
    Db::open(location, Arc::new(Metrics::new())).await.unwrap()
}

fn add(name: &str) -> Statement {
    sql!("INSERT INTO score_tables VALUES ($1) RETURNING name", name)
}

async fn added(store: &Db) -> String {
    let stored = store
        .list(sql!("SELECT name FROM score_tables ORDER BY name"))
        .await
        .unwrap();
    stored.iter().map(|row| row.text(0).unwrap()).collect()
}

async fn a_failing_job_is_undone_alone(store: Db) {
    // Each job adds two names. The second and the third fail at their second, which is taken.
    let jobs =
        [["a", "b"], ["c", "a"], ["f", "b"], ["d", "e"]].map(|pair| store.write(pair.map(add)));
    let last_added = join_all(jobs)
        .await
        .into_iter()
        .map(|done| done.ok()?[0].text(0).ok());
    assert_eq!(
        Vec::from_iter(last_added),
        [Some("b".into()), None, None, Some("e".into())]
    );
    assert_eq!(
        (added(&store).await.as_str(), store.is_healthy()),
        ("abde", true)
    );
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
async fn a_long_flight_keeps_its_order_and_a_misfit_is_never_half_committed() {
    let store = open(&test_postgres().await).await;
    let rename = |n: u32| {
        sql!(
            "UPDATE score_tables SET name = $2 WHERE name = $1",
            &n.to_string(),
            &(n + 1).to_string()
        )
    };
    store
        .write(Vec::from_iter(
            [add("0")].into_iter().chain((0..2_000).map(rename)),
        ))
        .await
        .unwrap();
    assert!(
        store
            .write([
                add("a"),
                sql!("INSERT INTO score_tables VALUES ($1)", 1_u32)
            ])
            .await
            .is_err()
    );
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
        assert_eq!((store.is_healthy(), store.backlog().as_secs()), (false, 4));
        assert!(matches!(
            store.write([add("c")]).await,
            Err(DbError::Overloaded)
        ));
    };
    tokio::join!(store.write([add("a")]), impatient).0.unwrap();
    store.probe().await;
    assert_eq!(
        (added(&store).await.as_str(), store.is_healthy()),
        ("a", true)
    );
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
        store
            .write(log::begin(&name, &log::Checkpoint::new(&(), 0, 0).unwrap()).1)
            .await
            .unwrap();
        let ClaimResult::Won { id, epoch } = store.claim(&name, 1).await.unwrap() else {
            panic!("refused")
        };
        heads.push(Head {
            id,
            epoch,
            version: 0,
        });
    }
    // A row keeps the number of the last transaction that locked it.
    let lockers = async || {
        let rows = store
            .list(sql!("SELECT xmax::TEXT FROM heads ORDER BY room"))
            .await
            .unwrap();
        Vec::from_iter(rows.iter().map(|row| row.text(0).unwrap()))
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
    assert_eq!(
        (
            added(&store).await.as_str(),
            store.list(sql!("SELECT 1 FROM log")).await.unwrap().len()
        ),
        ("ac", 2)
    );
}
