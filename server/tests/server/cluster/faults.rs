//! Three nodes under load, while nodes die, freeze and restart, and PostgreSQL restarts.
//!
//! The environment variable `FAULTS` sets the number of faults. The test restarts the PostgreSQL
//! server that all tests share, so it must run alone.

use std::collections::BTreeMap;
use std::env;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::time::{Duration, Instant};

use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use sweepers_api::{Client, Feed, View};
use sweepers_game::Options;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};
use tonic::Code;

use crate::support::*;

const NODES: usize = 3;
const ROOMS: usize = 3;
const DEFAULT_FAULT_COUNT: usize = 6;
/// The width and the height of each board.
const SIDE: u32 = 300;
const SAFE_CELLS: u32 = SIDE * SIDE / 2;
/// How long a player reads its feed between two moves.
const MOVE_INTERVAL: Duration = Duration::from_millis(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    Kill,
    Freeze,
    Terminate,
    RestartPostgres,
}

/// Returns `count` faults in random order, with each kind about equally often.
fn shuffled_faults(count: usize, rng: &mut StdRng) -> Vec<Fault> {
    let kinds = [
        Fault::Kill,
        Fault::Freeze,
        Fault::Terminate,
        Fault::RestartPostgres,
    ];
    let mut faults: Vec<_> = kinds.into_iter().cycle().take(count).collect();
    faults.shuffle(rng);
    faults
}

/// The coordinates of a striped layout's safe cell with this index, in reading order.
fn safe_cell(index: u32) -> (u32, u32) {
    (index % SIDE, 2 * (index / SIDE))
}

/// A task that opens the safe cells one after another. All the players of a room race for the same
/// cells, each through a different node.
struct Player {
    client: Client,
    /// How many safe cells the server has told this player are open.
    acknowledged: Arc<AtomicU32>,
    /// Ends with the feed that the player has followed throughout.
    task: JoinHandle<Feed>,
}

impl Player {
    /// Plays until `stop` is set.
    fn spawn(client: Client, stop: Arc<AtomicBool>) -> Self {
        let acknowledged = Arc::new(AtomicU32::new(0));
        let task = tokio::spawn(play(client.clone(), acknowledged.clone(), stop));
        Self {
            client,
            acknowledged,
            task,
        }
    }

    fn acknowledged(&self) -> u32 {
        self.acknowledged.load(SeqCst)
    }
}

async fn play(client: Client, acknowledged: Arc<AtomicU32>, stop: Arc<AtomicBool>) -> Feed {
    let mut feed = client.follow();
    while !stop.load(SeqCst) {
        let index = acknowledged.load(SeqCst);
        let (x, y) = safe_cell(index);
        match client.try_open(x, y).await {
            Ok(_) => acknowledged.store(index + 1, SeqCst),
            Err(status) => assert_eq!(status.code(), Code::Unavailable, "{status:?}"),
        }

        // The feed must neither fail nor go back to an older version, so this has to time out.
        let version = feed.view().version();
        let went_back = feed.until(|view| view.version() < version);
        if let Ok(result) = timeout(MOVE_INTERVAL, went_back).await {
            panic!("the feed failed or went back: {:?}", result.err());
        }
    }
    feed
}

/// A client that knows every node, and starts with the one at index `first`.
fn client_starting_at(addresses: &[String], first: usize) -> Client {
    let mut addresses = addresses.to_vec();
    addresses.rotate_left(first);
    Client::new(&addresses.join(",").parse().unwrap(), None).unwrap()
}

/// Creates the rooms, and starts one player for each node in each of them.
async fn spawn_players(addresses: &[String], stop: &Arc<AtomicBool>) -> Vec<Player> {
    let layout = striped_layout(SIDE as usize, SIDE as usize);
    let mut players = Vec::new();
    for room in 0..ROOMS {
        let host = client_starting_at(addresses, room % NODES)
            .host(Options::default(), &layout)
            .await;
        for node in 0..NODES {
            let at_node = host.connected_via(&client_starting_at(addresses, node));
            let client = at_node.add_player(&format!("p{node}")).await;
            players.push(Player::spawn(client, stop.clone()));
        }
    }
    players
}

/// Waits until every player has had an answer to a move that was sent after now. That takes two
/// answers, because the first may be to a move that is already on its way.
async fn until_all_play(players: &[Player]) {
    let before: Vec<_> = players.iter().map(Player::acknowledged).collect();
    poll_until(async || {
        players
            .iter()
            .zip(&before)
            .all(|(player, before)| player.acknowledged() >= before + 2)
    })
    .await;
}

/// Checks that the first `acknowledged` safe cells are open, and that each open cell scored once.
fn assert_nothing_lost_or_repeated(view: &View, acknowledged: u32) {
    for (x, y) in (0..acknowledged).map(safe_cell) {
        let cell = view.size().cell(x, y).unwrap();
        assert!(view.tile(cell).is_open(), "({x}, {y}) was lost");
    }
    let open = u64::from(SAFE_CELLS - view.progress().safe_left);
    let total_opened: u64 = view.players().map(|player| u64::from(player.opened)).sum();
    let total_score: u64 = view.players().map(|player| player.score).sum();
    assert_eq!(total_opened, open);
    // The nth cell to be opened scores n.
    assert_eq!(total_score, open * (open + 1) / 2);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn no_acknowledged_move_is_lost_or_scored_twice() {
    let db = Database::postgres();
    let stop = Arc::new(AtomicBool::new(false));
    let mut nodes: Vec<_> = (0..NODES)
        .map(|_| ServerProcess::start(&db.location))
        .collect();
    let addresses: Vec<_> = nodes.iter().map(|node| node.address.to_string()).collect();
    let players = spawn_players(&addresses, &stop).await;

    let count = env::var("FAULTS").map_or(DEFAULT_FAULT_COUNT, |count| count.parse().unwrap());
    let mut rng = StdRng::seed_from_u64(7);
    let mut longest_outages = BTreeMap::new();
    for fault in shuffled_faults(count, &mut rng) {
        let index = rng.random_range(..NODES);
        let node = &mut nodes[index];
        let began = Instant::now();
        match fault {
            Fault::Kill => node.signal("KILL"),
            Fault::Terminate => node.signal("TERM"),
            Fault::Freeze => node.signal("STOP"),
            Fault::RestartPostgres => run_shell(&env::var("TEST_POSTGRES_RESTART").unwrap()),
        }
        // Half of the freezes end before the node's lease on its rooms runs out.
        if fault == Fault::Freeze && rng.random() {
            sleep(Duration::from_millis(rng.random_range(100..5_000))).await;
            node.signal("CONT");
        }
        until_all_play(&players).await;
        let longest = longest_outages.entry(fault).or_insert(Duration::ZERO);
        *longest = began.elapsed().max(*longest);

        // Bring the node back before the next fault.
        match fault {
            Fault::Kill | Fault::Terminate => {
                node.child.wait().unwrap();
                *node = ServerProcess::spawn(
                    binary(&db.location).args(["--listen", &addresses[index]]),
                );
            }
            Fault::Freeze => node.signal("CONT"),
            Fault::RestartPostgres => {}
        }
        until_all_play(&players).await;
    }

    // Every player must have stopped before any room is checked.
    stop.store(true, SeqCst);
    let moves: u32 = players.iter().map(Player::acknowledged).sum();
    let mut stopped = Vec::new();
    for player in players {
        let feed = player.task.await.unwrap();
        stopped.push((feed, player.client, player.acknowledged.load(SeqCst)));
    }
    for (mut feed, client, acknowledged) in stopped {
        eventually(async || client.look().await.ok()).await;
        assert_feed_catches_up(&mut feed, &client).await;
        assert_nothing_lost_or_repeated(feed.view(), acknowledged);
    }
    println!(
        "{count} faults, {moves} moves answered; longest until everyone played again: {longest_outages:.2?}"
    );
}
