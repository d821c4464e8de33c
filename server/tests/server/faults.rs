//! Three nodes under load, while nodes die, freeze and restart, and PostgreSQL restarts.
//!
//! `FAULTS` says how many faults there are. It restarts the shared PostgreSQL, so it runs alone.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::time::{Duration, Instant};

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use sweepers_api::{Client, Feed};
use sweepers_game::Options;
use tokio::task::JoinHandle;
use tokio::time::sleep;
use tonic::Code;

use crate::support::*;

const ROOMS: usize = 3;
const WIDTH: u32 = 300;
const SAFE_CELLS: u32 = WIDTH * WIDTH / 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    Kill,
    Freeze,
    Terminate,
    RestartPostgres,
}

struct Sweeper {
    client: Client,
    /// How many cells, in reading order, the server has said are open.
    acknowledged: Arc<AtomicU32>,
    task: JoinHandle<Feed>,
}

/// All the sweepers of a room race for the same cells, each through another node.
fn sweeper(client: Client, stop: Arc<AtomicBool>) -> Sweeper {
    let acknowledged = Arc::new(AtomicU32::new(0));
    let (player, count, mut feed) = (client.clone(), acknowledged.clone(), client.follow());
    let task = tokio::spawn(async move {
        while !stop.load(SeqCst) {
            let next = count.load(SeqCst);
            match player.try_open(next % WIDTH, 2 * (next / WIDTH)).await {
                Ok(_) => count.store(next + 1, SeqCst),
                Err(status) => assert_eq!(status.code(), Code::Unavailable, "{status:?}"),
            }
            let version = feed.view().version();
            _ = tokio::time::timeout(
                Duration::from_millis(30),
                feed.until(|view| view.version() < version),
            )
            .await
            .map(|fell| panic!("{:?}", fell.err()));
        }
        feed
    });
    Sweeper {
        client,
        acknowledged,
        task,
    }
}

/// Waits until every sweeper has had a move answered that was sent after now.
async fn until_all_play(sweepers: &[Sweeper]) {
    let before: Vec<_> = sweepers
        .iter()
        .map(|it| it.acknowledged.load(SeqCst))
        .collect();
    eventually(async || {
        sweepers
            .iter()
            .zip(&before)
            .all(|(it, before)| it.acknowledged.load(SeqCst) > before + 1)
            .then_some(())
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn no_acknowledged_move_is_lost_or_scored_twice() {
    let (db, stop) = (Database::postgres(), Arc::new(AtomicBool::new(false)));
    let mut nodes = [(); 3].map(|()| Process::start(&db.location));
    let addresses = nodes.each_ref().map(|node| node.address.to_string());
    let starting_at = |first: usize| {
        let order: Vec<_> = addresses
            .iter()
            .cycle()
            .skip(first)
            .take(3)
            .cloned()
            .collect();
        Client::new(&order.join(",").parse().unwrap(), None).unwrap()
    };
    let mut sweepers = Vec::new();
    for room in 0..ROOMS {
        let host = starting_at(room)
            .host(Options::default(), &stripes(WIDTH as usize, WIDTH as usize))
            .await;
        for node in 0..3 {
            sweepers.push(sweeper(
                host.through(&starting_at(node))
                    .guest(&format!("p{node}"))
                    .await,
                stop.clone(),
            ));
        }
    }

    let count = std::env::var("FAULTS").map_or(6, |count| count.parse().unwrap());
    let mut rng = rand::rngs::StdRng::seed_from_u64(7);
    let mut faults: Vec<_> = [
        Fault::Kill,
        Fault::Freeze,
        Fault::Terminate,
        Fault::RestartPostgres,
    ]
    .into_iter()
    .cycle()
    .take(count)
    .collect();
    faults.shuffle(&mut rng);
    let mut longest = BTreeMap::new();
    for fault in faults {
        let (at, began) = (rng.random_range(..3_usize), Instant::now());
        match fault {
            Fault::Kill => nodes[at].signal("KILL"),
            Fault::Terminate => nodes[at].signal("TERM"),
            Fault::Freeze => nodes[at].signal("STOP"),
            Fault::RestartPostgres => {
                let restart = std::env::var("TEST_POSTGRES_RESTART").unwrap();
                assert!(
                    std::process::Command::new("sh")
                        .args(["-c", &restart])
                        .status()
                        .unwrap()
                        .success()
                );
            }
        }
        // Half of the freezes end before the lease does.
        if fault == Fault::Freeze && rng.random() {
            sleep(Duration::from_millis(rng.random_range(100..5_000))).await;
            nodes[at].signal("CONT");
        }
        until_all_play(&sweepers).await;
        let worst = longest.entry(fault).or_insert(Duration::ZERO);
        *worst = began.elapsed().max(*worst);
        match fault {
            Fault::Kill | Fault::Terminate => {
                nodes[at].child.wait().unwrap();
                nodes[at] = Process::spawn(binary(&db.location).args(["--listen", &addresses[at]]));
            }
            Fault::Freeze => nodes[at].signal("CONT"),
            Fault::RestartPostgres => {}
        }
        until_all_play(&sweepers).await;
    }

    stop.store(true, SeqCst);
    let moves: u32 = sweepers.iter().map(|it| it.acknowledged.load(SeqCst)).sum();
    let mut ended = Vec::new();
    for Sweeper {
        client,
        acknowledged,
        task,
    } in sweepers
    {
        ended.push((task.await.unwrap(), client, acknowledged.load(SeqCst)));
    }
    for (mut feed, client, acknowledged) in ended {
        eventually(async || client.look().await.ok()).await;
        assert_settles(&mut feed, &client).await;
        let view = feed.view();
        assert!((0..acknowledged).all(|at| {
            view.tile(view.size().cell(at % WIDTH, 2 * (at / WIDTH)).unwrap())
                .is_open()
        }));
        let open = u64::from(SAFE_CELLS - view.progress().safe_left);
        assert_eq!(
            view.players()
                .map(|it| (u64::from(it.opened), it.score))
                .fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1)),
            (open, open * (open + 1) / 2)
        );
    }
    println!(
        "{count} faults, {moves} moves answered; longest until everyone played again: {longest:.2?}"
    );
}
