//! Runs one workload against one server, and measures it.
//!
//! The load is open-loop: each move is sent at a planned time, whether or not the earlier ones have
//! been answered. Latency counts from that planned time, so a slow server cannot hide its backlog.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};

use super::board::StripedBoard;
use super::clients::{
    CONCURRENT_CONNECTS, MoveReceiver, MoveSender, colyseus, grpc_web, ssh, sweepers, workerd,
};
use super::measurement::Measurement;
use super::process::{ServerKind, ServerProcess, Usage};
use crate::stats::{millis, quantile};

/// The pause after everybody has connected, which lets the server finish that work.
const SETTLE_TIME: Duration = Duration::from_millis(500);
/// An update that has not arrived this long after the last move counts as lost.
const UPDATE_TIMEOUT: Duration = Duration::from_secs(20);
const UPDATE_POLL_INTERVAL: Duration = Duration::from_millis(20);

/// The standard workload, of many small and busy rooms. The others are variations on it.
pub const TABLES: Workload = Workload {
    rooms: 250,
    players: 4,
    watchers: 0,
    moves_per_second: 20,
    board: StripedBoard::EXPERT,
    warm_up_seconds: 2,
    measured_seconds: 4,
    latency_at_mover: false,
    idle_ms: 0,
    as_browsers: false,
};

#[derive(Clone, Copy)]
pub struct Workload {
    pub rooms: u32,
    /// The number of players in each room.
    pub players: u32,
    /// The number of spectators in each room.
    pub watchers: u32,
    /// The rate in each room. Its players take turns to move.
    pub moves_per_second: u32,
    pub board: StripedBoard,
    /// The first seconds of play are not measured, which gives a peer's JIT compiler time to work.
    pub warm_up_seconds: u32,
    pub measured_seconds: u32,
    /// If true, latency is the time until the mover sees their own move. Otherwise it is the time
    /// until everybody else sees it.
    pub latency_at_mover: bool,
    /// How long to wait before the first move, to measure the cost of idle connections.
    pub idle_ms: u64,
    /// Whether players call our server by gRPC-Web over HTTP/1.1, instead of by gRPC.
    pub as_browsers: bool,
}

/// One player or spectator.
#[derive(Clone, Copy)]
struct Participant {
    room: u32,
    /// `None` for a spectator.
    seat: Option<u32>,
}

/// What all the connections of a run have seen.
#[derive(Default)]
struct Recorder {
    /// When the first move was due.
    start: OnceLock<Instant>,
    /// This is counted only over SSH.
    bytes_received: AtomicUsize,
    updates: Mutex<Updates>,
}

/// An update is one move being seen by one participant.
#[derive(Default)]
struct Updates {
    count: u64,
    /// The latencies of the updates that are measured.
    latencies_ms: Vec<f64>,
}

/// The running totals at one moment.
struct Sample {
    server: Usage,
    generator: Usage,
    bytes_received: f64,
}

impl Recorder {
    fn updates(&self) -> MutexGuard<'_, Updates> {
        self.updates.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn sample(&self, server: &ServerProcess) -> Result<Sample> {
        Ok(Sample {
            server: server.usage()?,
            generator: Usage::of_generator()?,
            bytes_received: self.bytes_received.load(Ordering::Relaxed) as f64,
        })
    }
}

/// One run of a workload, against a server of its own.
struct Run<'a> {
    workload: Workload,
    kind: &'a ServerKind,
    server: ServerProcess,
    recorder: Arc<Recorder>,
}

impl Workload {
    /// Starts a server, connects everybody and plays. It fails if any update is lost.
    pub async fn run(self, kind: &ServerKind) -> Result<Measurement> {
        let run = Run {
            workload: self,
            kind,
            server: ServerProcess::start(kind)?,
            recorder: Arc::default(),
        };
        let mut connections = JoinSet::new();
        let players = run.connect_all(&mut connections).await?;
        sleep(SETTLE_TIME).await;
        tokio::select! {
            measurement = run.measure(&players) => measurement,
            Some(ended) = connections.join_next() => {
                ended??;
                Err(anyhow!("a connection ended"))
            }
        }
    }

    fn moves_per_room(&self) -> u32 {
        self.moves_per_second * (self.warm_up_seconds + self.measured_seconds)
    }

    /// How long after the start a room's nth move is due. The rooms are staggered evenly over the
    /// time between two moves.
    fn due_after(&self, room: u32, n: u32) -> Duration {
        let stagger = f64::from(room) / f64::from(self.rooms);
        Duration::from_secs_f64((f64::from(n) + stagger) / f64::from(self.moves_per_second))
    }

    /// Everybody, room by room. In each room the players come first, in the order of their seats.
    fn participants(self) -> impl Iterator<Item = Participant> {
        (0..self.rooms).flat_map(move |room| {
            (0..self.players + self.watchers).map(move |n| Participant {
                room,
                seat: (n < self.players).then_some(n),
            })
        })
    }
}

impl Run<'_> {
    /// Creates the rooms, and spawns a task in `connections` for each participant. Returns the
    /// channel for each player's moves, ordered by room and then by seat.
    async fn connect_all(&self, connections: &mut JoinSet<Result<()>>) -> Result<Vec<MoveSender>> {
        let room_names: Vec<_> = stream::iter(0..self.workload.rooms)
            .map(|room| self.create_room(room))
            .buffered(CONCURRENT_CONNECTS)
            .try_collect()
            .await?;
        let connect = async |participant: Participant| {
            let capacity = self.workload.moves_per_room().max(1) as usize;
            let (sender, moves) = mpsc::channel(capacity);
            let room_name = &room_names[participant.room as usize];
            let task = self.connect(participant, room_name, moves).await?;
            anyhow::Ok((participant, sender, task))
        };
        let mut connected = stream::iter(self.workload.participants())
            .map(connect)
            .buffered(CONCURRENT_CONNECTS);
        let mut players = Vec::new();
        while let Some((participant, sender, task)) = connected.try_next().await? {
            if participant.seat.is_some() {
                players.push(sender);
            }
            connections.spawn(task);
        }
        Ok(players)
    }

    /// Returns the new room's name.
    async fn create_room(&self, number: u32) -> Result<String> {
        let Workload { board, players, .. } = self.workload;
        let address = self.server.address;
        match self.kind {
            ServerKind::Sweepers(_) | ServerKind::LimitedServer => {
                sweepers::create_striped_room(address, board, players).await
            }
            ServerKind::Gateway(server) | ServerKind::LimitedGateway(server) => {
                sweepers::create_striped_room(*server, board, players).await
            }
            ServerKind::ColyseusImmediate | ServerKind::ColyseusPatches => {
                colyseus::create_room(address, board, players).await
            }
            // workerd creates a room when somebody first connects to it.
            ServerKind::Workerd => Ok(number.to_string()),
        }
    }

    /// Connects one participant. The returned future plays `moves` and records the updates.
    async fn connect(
        &self,
        participant: Participant,
        room: &str,
        moves: MoveReceiver,
    ) -> Result<BoxFuture<'static, Result<()>>> {
        let address = self.server.address;
        let board = self.workload.board;
        let seat = participant.seat;
        let on_opened = self.update_recorder(participant);
        Ok(match self.kind {
            ServerKind::Sweepers(_) if self.workload.as_browsers => {
                grpc_web::connect(address, room, board, moves, on_opened)
                    .await?
                    .boxed()
            }
            ServerKind::Sweepers(_) | ServerKind::LimitedServer => {
                let player =
                    sweepers::Player::connect(address, room, seat.is_some(), board).await?;
                player.play(moves, on_opened).boxed()
            }
            ServerKind::Gateway(_) | ServerKind::LimitedGateway(_) => {
                let recorder = self.recorder.clone();
                let on_bytes = move |count| {
                    recorder.bytes_received.fetch_add(count, Ordering::Relaxed);
                };
                ssh::connect(address, room, board, moves, on_opened, on_bytes)
                    .await?
                    .boxed()
            }
            ServerKind::ColyseusImmediate | ServerKind::ColyseusPatches => {
                colyseus::connect(address, room, seat, moves, on_opened)
                    .await?
                    .boxed()
            }
            ServerKind::Workerd => workerd::connect(address, room, board, seat, moves, on_opened)
                .await?
                .boxed(),
        })
    }

    /// Makes the callback that a participant's connection calls with the index of each open cell
    /// that it sees. Only the first call for a cell counts.
    fn update_recorder(&self, participant: Participant) -> impl FnMut(u32) + Send + use<> {
        let workload = self.workload;
        let recorder = self.recorder.clone();
        let mut seen = vec![false; workload.moves_per_room() as usize];
        move |cell_index| {
            let n = workload.board.move_number(cell_index);
            match seen.get_mut(n as usize) {
                Some(is_seen) if !*is_seen => *is_seen = true,
                _ => return,
            }
            let Some(&start) = recorder.start.get() else {
                return;
            };
            let mut updates = recorder.updates();
            updates.count += 1;
            let is_mover = participant.seat == Some(n % workload.players);
            let is_warm = n >= workload.moves_per_second * workload.warm_up_seconds;
            if is_warm && is_mover == workload.latency_at_mover {
                let due = start + workload.due_after(participant.room, n);
                updates.latencies_ms.push(millis(due.elapsed()));
            }
        }
    }

    async fn measure(&self, players: &[MoveSender]) -> Result<Measurement> {
        let workload = &self.workload;
        let before_idle = self.recorder.sample(&self.server)?;
        sleep(Duration::from_millis(workload.idle_ms)).await;
        let after_idle = self.recorder.sample(&self.server)?;

        let start = *self.recorder.start.get_or_init(Instant::now);
        let sample_at = async |seconds: u32| {
            sleep_until(start + Duration::from_secs(seconds.into())).await;
            self.recorder.sample(&self.server)
        };
        let ((), before, after) = tokio::join!(
            self.send_moves(start, players),
            sample_at(workload.warm_up_seconds),
            sample_at(workload.warm_up_seconds + workload.measured_seconds)
        );
        let before = before?;
        let after = after?;
        self.wait_for_all_updates().await?;

        let latencies_ms = self.recorder.updates().latencies_ms.clone();
        let seconds = f64::from(workload.measured_seconds);
        let moves = f64::from(workload.rooms * workload.moves_per_second) * seconds;
        let cpu_seconds = after.server.cpu_seconds - before.server.cpu_seconds;
        let generator_seconds = after.generator.cpu_seconds - before.generator.cpu_seconds;
        let bytes = after.bytes_received - before.bytes_received;
        let idle_seconds = workload.idle_ms as f64 / 1e3;
        let idle_cpu_seconds = after_idle.server.cpu_seconds - before_idle.server.cpu_seconds;
        Ok(Measurement {
            cpu_percent: 100.0 * cpu_seconds / seconds,
            cpu_us_per_move: 1e6 * cpu_seconds / moves,
            writes_per_move: (after.server.writes - before.server.writes) / moves,
            p50_ms: quantile(&latencies_ms, 0.5),
            p99_ms: quantile(&latencies_ms, 0.99),
            memory_mib: after.server.memory_mib,
            generator_percent: 100.0 * generator_seconds / seconds,
            idle_cpu_percent: 100.0 * idle_cpu_seconds / idle_seconds,
            bytes_per_update: bytes / moves / f64::from(workload.players),
            idle_bytes: after_idle.bytes_received - before_idle.bytes_received,
        })
    }

    /// Hands each move to its player at the time when it is due.
    async fn send_moves(&self, start: Instant, players: &[MoveSender]) {
        let workload = &self.workload;
        for n in 0..workload.moves_per_room() {
            let seat = n % workload.players;
            for room in 0..workload.rooms {
                sleep_until(start + workload.due_after(room, n)).await;
                let player = &players[(room * workload.players + seat) as usize];
                // The channel has space for every move, and a closed one is noticed elsewhere.
                _ = player.try_send(workload.board.nth_safe_cell(n));
            }
        }
    }

    /// Waits until every participant has seen every move in their room.
    async fn wait_for_all_updates(&self) -> Result<()> {
        let workload = &self.workload;
        let participants = workload.rooms * (workload.players + workload.watchers);
        let expected = u64::from(workload.moves_per_room()) * u64::from(participants);
        let deadline = Instant::now() + UPDATE_TIMEOUT;
        loop {
            let missing = expected.saturating_sub(self.recorder.updates().count);
            if missing == 0 {
                return Ok(());
            }
            ensure!(
                Instant::now() <= deadline,
                "{:?} lost {missing} of {expected} updates",
                self.kind
            );
            sleep(UPDATE_POLL_INTERVAL).await;
        }
    }
}
