//! One run of open-loop load against one server.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};

use super::process::{self, Kind, Process};
use super::{colyseus, ssh, sweepers, workerd};
use crate::stats::quantile;

const CONNECTING_AT_ONCE: usize = 32;
/// An update that has not arrived this long after the last move is lost.
const PATIENCE: Duration = Duration::from_secs(20);

/// The cells that one player is told to open.
pub type Moves = mpsc::Receiver<(u32, u32)>;

/// Has mines on its odd rows, so that each move opens one cell.
#[derive(Clone, Copy)]
pub struct Board {
    pub width: u32,
    pub height: u32,
}

impl Board {
    pub fn nth_safe(self, n: u32) -> (u32, u32) {
        (n % self.width, 2 * (n / self.width))
    }
}

#[derive(Clone, Copy)]
pub struct Workload {
    pub rooms: u32,
    pub players: u32,
    pub watchers: u32,
    /// In each room, by its players in turn.
    pub moves_a_second: u32,
    pub board: Board,
    /// Not measured, so that the peer's compiler has done its work.
    pub warm_up: u32,
    pub seconds: u32,
    /// Whether latency runs to the mover's own view, and not to the others'.
    pub times_the_mover: bool,
    /// Before the first move, in which the cost of doing nothing is measured.
    pub quiet_ms: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Measured {
    pub cpu_percent: f64,
    pub cpu_us_a_move: f64,
    pub writes_a_move: f64,
    pub p50_ms: f64,
    pub p99_ms: f64,
    pub memory_mib: f64,
    pub generator_percent: f64,
    pub quiet_cpu_percent: f64,
    /// These two are counted only over SSH.
    pub bytes_an_update: f64,
    pub quiet_bytes: f64,
}

#[derive(Default)]
struct Tally {
    start: OnceLock<Instant>,
    bytes: AtomicUsize,
    /// How many updates have arrived, and the latencies of those that count.
    seen: Mutex<(u64, Vec<f64>)>,
}

impl Workload {
    fn moves(&self) -> u32 {
        self.moves_a_second * (self.warm_up + self.seconds)
    }

    /// When a room's nth move is due. The rooms are spread evenly between two moves.
    fn planned(&self, room: u32, n: u32) -> Duration {
        Duration::from_secs_f64(
            (f64::from(n) + f64::from(room) / f64::from(self.rooms))
                / f64::from(self.moves_a_second),
        )
    }

    fn observer(
        self,
        tally: Arc<Tally>,
        room: u32,
        seat: Option<u32>,
    ) -> impl FnMut(u32) + Send + use<> {
        let mut seen = vec![false; self.moves() as usize];
        move |cell| {
            let n = cell / self.board.width / 2 * self.board.width + cell % self.board.width;
            let fresh = seen
                .get_mut(n as usize)
                .is_some_and(|seen| !std::mem::replace(seen, true));
            if let (true, Some(start), Ok(mut tally)) =
                (fresh, tally.start.get(), tally.seen.lock())
            {
                tally.0 += 1;
                if (seat == Some(n % self.players)) == self.times_the_mover
                    && n >= self.moves_a_second * self.warm_up
                {
                    tally
                        .1
                        .push((*start + self.planned(room, n)).elapsed().as_secs_f64() * 1e3);
                }
            }
        }
    }

    pub async fn run(self, kind: &Kind) -> Result<Measured> {
        let (server, tally, mut connections) = (
            Process::start(kind)?,
            Arc::new(Tally::default()),
            JoinSet::new(),
        );
        let address = server.address;
        let creating = stream::iter(0..self.rooms).map(async |room| match kind {
            Kind::Sweepers(_) => sweepers::create_striped(address, self.board, self.players).await,
            Kind::Gateway(server) => {
                sweepers::create_striped(*server, self.board, self.players).await
            }
            Kind::Workerd => Ok(room.to_string()),
            _ => colyseus::create(address, self.board, self.players).await,
        });
        let names: Vec<_> = creating.buffered(CONNECTING_AT_ONCE).try_collect().await?;
        let seats = (0..self.players)
            .map(Some)
            .chain((0..self.watchers).map(|_| None));
        let places = (0..self.rooms).flat_map(|room| seats.clone().map(move |seat| (room, seat)));
        let connecting = places.map(async |(room, seat)| {
            let ((sender, moves), saw, name) = (
                mpsc::channel(self.moves().max(1) as usize),
                self.observer(tally.clone(), room, seat),
                &names[room as usize],
            );
            let playing = match kind {
                Kind::Sweepers(_) => {
                    sweepers::Player::connect(address, name, seat.is_some(), self.board.width)
                        .await?
                        .play(moves, saw)
                        .boxed()
                }
                Kind::Gateway(_) => {
                    let tally = tally.clone();
                    let received = move |bytes| _ = tally.bytes.fetch_add(bytes, Ordering::Relaxed);
                    ssh::connect(address, (name, self.board), moves, saw, received)
                        .await?
                        .boxed()
                }
                Kind::Workerd => workerd::connect(address, (name, self.board), seat, moves, saw)
                    .await?
                    .boxed(),
                _ => colyseus::connect(address, name, seat, moves, saw)
                    .await?
                    .boxed(),
            };
            anyhow::Ok((seat.map(|_| sender), playing))
        });
        let (mut connecting, mut players) = (
            stream::iter(connecting).buffered(CONNECTING_AT_ONCE),
            Vec::new(),
        );
        while let Some((sender, playing)) = connecting.try_next().await? {
            players.extend(sender);
            connections.spawn(playing);
        }
        sleep(Duration::from_millis(500)).await;
        tokio::select! {
            measured = self.drive(kind, &server, &tally, &players) => measured,
            Some(ended) = connections.join_next() => Err(ended?.err().unwrap_or(anyhow!("a connection ended"))),
        }
    }

    async fn drive(
        &self,
        kind: &Kind,
        server: &Process,
        tally: &Tally,
        players: &[mpsc::Sender<(u32, u32)>],
    ) -> Result<Measured> {
        let bytes = || tally.bytes.load(Ordering::Relaxed) as f64;
        let (rested, bytes_at_rest) = (server.usage()?, bytes());
        sleep(Duration::from_millis(self.quiet_ms)).await;
        let quiet_cpu_percent =
            1e5 * (server.usage()?.cpu_seconds - rested.cpu_seconds) / self.quiet_ms as f64;
        let quiet_bytes = bytes() - bytes_at_rest;

        let start = *tally.start.get_or_init(Instant::now);
        let play = async {
            for (n, room) in
                (0..self.moves()).flat_map(|n| (0..self.rooms).map(move |room| (n, room)))
            {
                sleep_until(start + self.planned(room, n)).await;
                _ = players[(room * self.players + n % self.players) as usize]
                    .try_send(self.board.nth_safe(n));
            }
        };
        let usage_at = async |seconds: u32| {
            sleep_until(start + Duration::from_secs(seconds.into())).await;
            anyhow::Ok((
                server.usage()?,
                process::usage(std::process::id())?,
                bytes(),
            ))
        };
        let ((), before, after) = tokio::join!(
            play,
            usage_at(self.warm_up),
            usage_at(self.warm_up + self.seconds)
        );
        let ((before, own_before, bytes_before), (after, own_after, bytes_after)) =
            (before?, after?);

        let expected =
            u64::from(self.moves()) * u64::from(self.rooms * (self.players + self.watchers));
        let (arrived, give_up) = (
            || tally.seen.lock().map_or(0, |seen| seen.0),
            Instant::now() + PATIENCE,
        );
        while arrived() < expected {
            if Instant::now() > give_up {
                bail!(
                    "{:?} lost {} of {expected} updates",
                    kind,
                    expected - arrived()
                );
            }
            sleep(Duration::from_millis(20)).await;
        }
        let latencies = tally
            .seen
            .lock()
            .map(|seen| seen.1.clone())
            .unwrap_or_default();
        let (cpu, seconds) = (
            after.cpu_seconds - before.cpu_seconds,
            f64::from(self.seconds),
        );
        let moves = f64::from(self.rooms * self.moves_a_second) * seconds;
        Ok(Measured {
            cpu_percent: 100.0 * cpu / seconds,
            cpu_us_a_move: 1e6 * cpu / moves,
            writes_a_move: (after.writes - before.writes) / moves,
            p50_ms: quantile(&latencies, 0.5),
            p99_ms: quantile(&latencies, 0.99),
            memory_mib: after.memory_mib,
            bytes_an_update: (bytes_after - bytes_before) / moves / f64::from(self.players),
            quiet_cpu_percent,
            quiet_bytes,
            generator_percent: 100.0 * (own_after.cpu_seconds - own_before.cpu_seconds) / seconds,
        })
    }
}
