//! Runs one load test in the world, in which every player of a [`Scenario`] follows their script.
//!
//! The load is open-loop: each move has a planned time, and its latency counts from then.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt, stream};
use prost::Message;
use sweepers_api::{Client, Terrain, pb};
use sweepers_game::Tile;
use sweepers_game::world::{Claim, SectorId, WorldCell};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};

use super::scenario::{MOVES_PER_PLAYER, Scenario};
use crate::load::clients::CONCURRENT_CONNECTS;
use crate::load::clients::grpc::{Connection, Received};
use crate::load::measurement::Measurement;
use crate::load::process::{ServerKind, ServerProcess, Usage, temp_folder_on_disk};
use crate::stats::{millis, quantile};

/// The time between two moves of one player.
const MOVE_INTERVAL: Duration = Duration::from_millis(200);
/// This many moves of each player are not measured.
const WARM_UP_MOVES: usize = 10;
/// The pause after everybody has connected, which lets the server finish that work.
const SETTLE_TIME: Duration = Duration::from_millis(500);
/// An update that has not arrived this long after the last move counts as lost.
const UPDATE_TIMEOUT: Duration = Duration::from_secs(40);

pub struct WorldMeasurement {
    pub load: Measurement,
    /// From starting the server until the first message of a feed arrives.
    pub start_up_ms: f64,
}

struct Digger {
    connection: Connection,
    window: pb::Window,
    terrain: Terrain,
}

fn watch_request(window: pb::Window) -> pb::WatchWorldRequest {
    pb::WatchWorldRequest {
        window: Some(window),
        ..Default::default()
    }
}

impl Digger {
    /// Joins the world, opens the feed of `window` and waits for its first sectors.
    async fn connect(server: SocketAddr, window: pb::Window) -> Result<Self> {
        let token = Client::new(&server.into(), None)?
            .call(pb::JoinWorldRequest::default())
            .await?
            .token;
        let mut connection = Connection::open(server, Some(&token)).await?;
        connection
            .call("WorldService/WatchWorld", &watch_request(window))
            .await?;
        let mut digger = Self {
            connection,
            window,
            terrain: Terrain::default(),
        };
        while digger.terrain.sectors().next().is_none() {
            digger.connection.read().await?;
            digger.handle_messages().await?;
        }
        Ok(digger)
    }

    /// Applies the feed's messages that have been read, and checks the replies to moves.
    async fn handle_messages(&mut self) -> Result<()> {
        let on_message = |received: Received| {
            match received {
                Received::Feed(bytes) => {
                    let message = pb::WatchWorldResponse::decode(bytes)?;
                    self.terrain.apply(self.window, &message);
                }
                Received::Reply(bytes) => {
                    let reply = pb::DigResponse::decode(bytes)?;
                    ensure!(reply.frozen_ms == 0, "a move was wrong");
                }
            }
            Ok(())
        };
        self.connection.dispatch(on_message).await
    }

    /// A move is allowed only beside an open cell. In a crowd, that may take a neighbour's move.
    fn can_reach(&self, cell: WorldCell) -> bool {
        cell.neighbors()
            .any(|neighbor| self.terrain.tile(neighbor).is_some_and(Tile::is_open))
    }

    fn is_hidden(&self, cell: WorldCell) -> bool {
        self.terrain.tile(cell) == Some(Tile::Hidden)
    }

    /// Plays `moves`, of which the first is due at `start`. For each move after the warm-up, it
    /// returns the milliseconds from when it was due until this digger's own feed showed it.
    async fn play(&mut self, moves: &[(Claim, WorldCell)], start: Instant) -> Result<Vec<f64>> {
        let due = |n: usize| start + MOVE_INTERVAL * n as u32;
        let cell = |n: usize| moves[n].1;
        let mut sent = 0;
        let mut shown = 0;
        let mut latencies_ms = Vec::new();
        while shown < moves.len() {
            let can_send = sent < moves.len() && self.can_reach(cell(sent));
            tokio::select! {
                () = sleep_until(due(sent)), if can_send => {
                    self.send_move(moves[sent].into()).await?;
                    sent += 1;
                }
                result = self.connection.read() => {
                    result?;
                    self.handle_messages().await?;
                }
            }
            while shown < sent && !self.is_hidden(cell(shown)) {
                if shown >= WARM_UP_MOVES {
                    latencies_ms.push(millis(due(shown).elapsed()));
                }
                shown += 1;
            }
        }
        Ok(latencies_ms)
    }

    async fn send_move(&mut self, dig: pb::DigMove) -> Result<()> {
        let request = pb::DigRequest {
            moves: vec![dig],
            request_id: String::new(),
        };
        self.connection.call("WorldService/Dig", &request).await
    }

    /// Keeps reading until this digger's terrain equals what a new feed of its window shows. If an
    /// update was lost, that never happens.
    async fn catch_up(mut self, server: SocketAddr) -> Result<()> {
        let client = Client::new(&server.into(), None)?;
        let mut new_feed = client.call(watch_request(self.window)).await?;
        let first_message = new_feed.message().await?.context("the feed ended")?;
        let mut expected = Terrain::default();
        expected.apply(self.window, &first_message);
        while !self.matches(&expected) {
            self.connection.read().await?;
            self.handle_messages().await?;
        }
        Ok(())
    }

    fn matches(&self, expected: &Terrain) -> bool {
        let mut cells = expected.sectors().flat_map(SectorId::cells);
        cells.all(|cell| self.terrain.tile(cell) == expected.tile(cell))
    }
}

/// How long after the start the nth digger makes their first move.
///
/// Each group of 200 diggers is spread evenly over one move interval, so that a crowd of that size
/// is too. The groups are shifted slightly against each other.
fn stagger(n: usize) -> Duration {
    const GROUP_SIZE: usize = 200;
    let within_group = (n % GROUP_SIZE) as f64 / GROUP_SIZE as f64;
    let group_shift = (n / GROUP_SIZE) as f64 * 0.001;
    MOVE_INTERVAL.mul_f64(within_group + group_shift)
}

/// Starts a server on a copy of the scenario's database, and plays the scripts.
pub async fn run(scenario: &Scenario) -> Result<WorldMeasurement> {
    let folder = temp_folder_on_disk()?;
    let database = folder.path().join("world.db");
    std::fs::copy(scenario.database(), &database)?;
    std::fs::File::open(&database)?.sync_all()?;

    let kind = ServerKind::Sweepers(Some(database.to_string_lossy().into()));
    let began = Instant::now();
    let server = ServerProcess::start(&kind)?;
    Digger::connect(server.address, scenario.scripts[0].window).await?;
    let start_up_ms = millis(began.elapsed());

    let load = measure_load(&server, scenario).await?;
    Ok(WorldMeasurement { load, start_up_ms })
}

async fn measure_load(server: &ServerProcess, scenario: &Scenario) -> Result<Measurement> {
    let diggers: Vec<_> = stream::iter(&scenario.scripts)
        .map(|script| Digger::connect(server.address, script.window))
        .buffered(CONCURRENT_CONNECTS)
        .try_collect()
        .await?;
    let start = Instant::now() + SETTLE_TIME;
    let mut tasks = JoinSet::new();
    for (n, (mut digger, script)) in diggers.into_iter().zip(&scenario.scripts).enumerate() {
        let moves = script.moves.clone();
        tasks.spawn(async move {
            let latencies_ms = digger.play(&moves, start + stagger(n)).await?;
            anyhow::Ok((digger, latencies_ms))
        });
    }
    let usage_after = async |moves: usize| {
        sleep_until(start + MOVE_INTERVAL * moves as u32).await;
        anyhow::Ok((server.usage()?, Usage::of_generator()?))
    };
    let (server_before, generator_before) = usage_after(WARM_UP_MOVES).await?;
    let (server_after, generator_after) = usage_after(MOVES_PER_PLAYER).await?;

    let results = timeout(UPDATE_TIMEOUT, tasks.join_all())
        .await
        .context("a move never showed")?;
    let mut latencies_ms = Vec::new();
    let mut catching_up = Vec::new();
    for result in results {
        let (digger, own_latencies_ms) = result?;
        latencies_ms.extend(own_latencies_ms);
        catching_up.push(digger.catch_up(server.address));
    }
    timeout(UPDATE_TIMEOUT, try_join_all(catching_up))
        .await
        .context("an update was lost")??;

    let seconds = MOVE_INTERVAL.as_secs_f64() * (MOVES_PER_PLAYER - WARM_UP_MOVES) as f64;
    let cpu_seconds = server_after.cpu_seconds - server_before.cpu_seconds;
    let generator_seconds = generator_after.cpu_seconds - generator_before.cpu_seconds;
    Ok(Measurement {
        cpu_us_per_move: 1e6 * cpu_seconds / latencies_ms.len() as f64,
        p50_ms: quantile(&latencies_ms, 0.5),
        p99_ms: quantile(&latencies_ms, 0.99),
        memory_mib: server_after.memory_mib,
        generator_percent: 100.0 * generator_seconds / seconds,
        ..Measurement::default()
    })
}
