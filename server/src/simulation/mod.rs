//! A simulation that checks that no acknowledged move is ever lost or played twice.
//!
//! It plays every mode, rated races and the world through the real actors and database code, on a
//! paused clock. Meanwhile commits fail, stall, or succeed while reporting failure, nodes lose
//! their leases, and the whole server crashes. At the end, everything that clients were told is
//! compared with what was stored.
//!
//! A seed fixes the faults, the boards, the world's mines and every player's choices. Ids of rows
//! and the names of race rooms stay random, since nothing that happens depends on them.
//! `FAULTS=10000` makes a long run.

mod audit;
mod diggers;
mod node;
mod players;
mod racers;

use std::ops::AddAssign;
use std::time::Duration;

use futures_util::future::{join, join_all};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use sweepers_game::{Mode, Options, Room, RoomKind, RoomName, Source};
use tokio::time::sleep;

use crate::actor::testing::identity;
use crate::db::faulty::Fault;
use audit::Audit;
use diggers::{SimDiggers, WorldViewer};
use node::{SimCluster, SimEnv};
use players::SimPlayer;
use racers::SimRacers;

const DEFAULT_FAULTS: u64 = 400;
/// The crash at the end of a run counts as one of these.
const FAULTS_PER_RUN: u64 = 10;
const CRASHES_PER_SEED: u64 = 5;
/// The width and height of the rooms' boards.
const BOARD_SIDE: u32 = 6;
/// How long a client waits before it tries again after an error.
const RETRY_DELAY: Duration = Duration::from_millis(100);
/// After the last move, this is long enough for every timeout to run and every feed to catch up.
const QUIET_PERIOD: Duration = Duration::from_secs(300);

/// Counts of what happened, which show that a simulation was not trivial.
#[derive(Debug, Default, PartialEq)]
struct SimTotals {
    answered_calls: usize,
    /// The answered calls that were retries of one that had already been committed.
    repeated_calls: usize,
    feed_views: usize,
    /// The feed views that had a table.
    tables_shown: usize,
    races_decided: usize,
    races_called_off: usize,
    cells_dug: usize,
}

impl AddAssign for SimTotals {
    fn add_assign(&mut self, other: Self) {
        self.answered_calls += other.answered_calls;
        self.repeated_calls += other.repeated_calls;
        self.tables_shown += other.tables_shown;
        self.feed_views += other.feed_views;
        self.races_decided += other.races_decided;
        self.races_called_off += other.races_called_off;
        self.cells_dug += other.cells_dug;
    }
}

/// The name of the room in which this mode is played.
fn room_name(mode: Mode) -> RoomName {
    RoomName::new(&format!("{mode:?}").to_lowercase()).unwrap()
}

fn room_names() -> Vec<RoomName> {
    Mode::ALL.iter().map(|&mode| room_name(mode)).collect()
}

/// Runs `future` on a runtime of its own. Dropping that runtime then kills every task wherever it
/// is, as a crash would. Only the database and the clients' own state survive.
fn run_then_crash<T>(future: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .start_paused(true)
        .build()
        .unwrap();
    runtime.block_on(future)
}

/// Waits a random time, and then causes one random fault on a random node.
async fn cause_fault(cluster: &SimCluster, rng: &mut ChaCha8Rng) {
    let mut duration_below = |max_ms: u64| Duration::from_millis(rng.random_range(0..max_ms));
    sleep(duration_below(1_500)).await;
    let short = duration_below(1_000);
    let long = duration_below(20_000);
    let index = rng.random_range(0..cluster.node_count());
    // A single server has no lease to lose.
    let kinds = if cluster.node_count() > 1 { 9 } else { 6 };
    match rng.random_range(0..kinds) {
        0 => cluster.inject(index, Fault::Fail).await,
        1 => cluster.inject(index, Fault::LoseAnswer).await,
        2 => cluster.inject(index, Fault::Stall(short)).await,
        3 => cluster.inject(index, Fault::Stall(long)).await,
        4 => cluster.inject(index, Fault::Straggle(short / 20)).await,
        5 => cluster.restart(index).await,
        6 => cluster.revoke_lease(index, short, &[]).await,
        _ => cluster.revoke_lease(index, short, &room_names()).await,
    }
}

async fn create_rooms(env: &SimEnv, seed: u64) {
    let store = env.open_store().await;
    for &mode in Mode::ALL {
        let options = Options {
            mode,
            width: BOARD_SIDE,
            height: BOARD_SIDE,
            mines: 5,
            freeze_ms: 0,
            ..Options::default()
        };
        let room = Room::new(RoomKind::Created(identity(1)), options, Source::Seed(seed)).unwrap();
        store
            .rooms()
            .create_room(&room_name(mode), &room)
            .await
            .unwrap();
    }
}

/// All the simulated clients that make moves. They keep their state when the servers crash.
struct SimClients {
    players: Vec<SimPlayer>,
    racers: SimRacers,
    diggers: SimDiggers,
}

/// Everything that clients have been told.
#[derive(Default)]
struct Observations {
    rooms: Audit,
    world: WorldViewer,
}

impl Observations {
    /// Watches the world, and each room both as player 1 and as a spectator. It never returns.
    async fn watch_everything(&self, cluster: &SimCluster) {
        let names = room_names();
        let mut room_feeds = Vec::new();
        for name in &names {
            for viewer in [Some(1), None] {
                room_feeds.push(players::watch_forever(cluster, &self.rooms, name, viewer));
            }
        }
        join(join_all(room_feeds), self.world.watch_forever(cluster)).await;
    }
}

/// For how long clients keep making calls.
#[derive(Clone, Copy, PartialEq)]
enum PlayUntil {
    Crash,
    /// Each client finishes the call that it has begun, if any, and makes no other.
    LastCallAnswered,
}

impl SimClients {
    fn new(rng: &mut ChaCha8Rng) -> Self {
        let mut players = Vec::new();
        for name in room_names() {
            for number in [1, 2] {
                players.push(SimPlayer::new(name.clone(), number, rng.random()));
            }
        }
        let racers = SimRacers::new(rng.random());
        let diggers = SimDiggers::new(rng.random());
        Self {
            players,
            racers,
            diggers,
        }
    }

    /// Plays while faults happen, and returns after the last of them.
    async fn play_with_faults(
        &mut self,
        cluster: &SimCluster,
        seen: &Observations,
        rng: &mut ChaCha8Rng,
    ) {
        let until = PlayUntil::Crash;
        let rooms = join_all(
            self.players
                .iter_mut()
                .map(|player| player.play(cluster, &seen.rooms, until)),
        );
        let world = self.diggers.dig(cluster, &seen.world, until);
        let faults = async {
            for _ in 1..FAULTS_PER_RUN {
                cause_fault(cluster, rng).await;
            }
        };
        tokio::select! {
            biased;
            _ = join(rooms, world) => {}
            () = self.racers.race_forever(cluster) => {}
            () = faults => {}
        }
    }

    /// Finishes the calls that the last crash interrupted, and checks all that clients were told
    /// against the database.
    async fn finish_and_check(
        &mut self,
        env: &SimEnv,
        cluster: &SimCluster,
        seen: &Observations,
    ) -> SimTotals {
        let until = PlayUntil::LastCallAnswered;
        let rooms = join_all(
            self.players
                .iter_mut()
                .map(|player| player.play(cluster, &seen.rooms, until)),
        );
        let world = self.diggers.dig(cluster, &seen.world, until);
        join(rooms, world).await;
        sleep(QUIET_PERIOD).await;

        let store = env.open_store().await;
        for &mode in Mode::ALL {
            let name = room_name(mode);
            let (initial_room, steps) = store.db.whole_log(&(&name).into()).await;
            let final_room = seen.rooms.check(&name, initial_room, &steps);
            assert_eq!(final_room.settings().mode, mode);
        }
        let mut totals = seen.rooms.totals();
        totals += self.racers.check(&store).await;
        totals += self.diggers.check(cluster, &seen.world).await;
        totals
    }
}

/// Runs and checks one simulation. An odd seed has a cluster of two nodes, and an even one a single
/// server without leases.
fn simulate(seed: u64) -> SimTotals {
    let node_count = 1 + seed as usize % 2;
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut clients = SimClients::new(&mut rng);
    let seen = Observations::default();
    let env = run_then_crash(async {
        let env = SimEnv::new(seed).await;
        create_rooms(&env, seed).await;
        env
    });
    for _ in 0..CRASHES_PER_SEED {
        run_then_crash(async {
            let cluster = SimCluster::start(&env, node_count).await;
            tokio::select! {
                biased;
                () = seen.watch_everything(&cluster) => unreachable!(),
                () = clients.play_with_faults(&cluster, &seen, &mut rng) => {}
            }
        });
    }
    run_then_crash(async {
        let cluster = SimCluster::start(&env, node_count).await;
        tokio::select! {
            biased;
            () = seen.watch_everything(&cluster) => unreachable!(),
            totals = clients.finish_and_check(&env, &cluster, &seen) => totals,
        }
    })
}

#[test]
fn no_acknowledged_move_is_lost_or_doubled_and_every_feed_agrees_with_its_room() {
    let faults: u64 = match std::env::var("FAULTS") {
        Ok(faults) => faults.parse().unwrap(),
        Err(_) => DEFAULT_FAULTS,
    };
    let mut totals = SimTotals::default();
    for seed in 0..faults.div_ceil(FAULTS_PER_RUN * CRASHES_PER_SEED) {
        println!("seed {seed}");
        totals += simulate(seed);
    }
    println!("{faults} faults: {totals:?}");
    assert!(totals.cells_dug as u64 > faults, "too little was dug");
    assert!(totals.tables_shown > 0, "no game reached a table");
    assert!(totals.races_decided > 0, "no race was decided");
    assert!(totals.races_called_off > 0, "no race was called off");
    assert!(
        totals.answered_calls as u64 > faults,
        "too few calls were answered"
    );
    assert!(totals.repeated_calls > 0, "no call was repeated");
    assert!(
        totals.feed_views as u64 > faults,
        "the feeds showed too little"
    );
}

#[test]
fn the_same_seed_gives_the_same_totals() {
    let cluster_seed = 1;
    assert_eq!(simulate(cluster_seed), simulate(cluster_seed));
}
