//! The `load` benchmark: runs each workload against our server and against its peers, in turn.

mod failover;
mod flat_out;
mod relay;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::board::StripedBoard;
use super::measurement::{
    CPU, CPU_PER_MOVE, Figure, GENERATOR, MEMORY, Measurement, P50, P99, WRITES,
};
use super::process::{ServerKind, ServerProcess};
use super::report::Report;
use super::workload::{TABLES, Workload};
use crate::stats::Summary;

const HALF_TABLES: Workload = Workload {
    rooms: TABLES.rooms / 2,
    ..TABLES
};
/// The tables, at a rate that workerd can sustain too.
const SLOW_TABLES: Workload = Workload {
    moves_per_second: 5,
    measured_seconds: 6,
    ..TABLES
};
/// One very busy room with many spectators.
const CROWD: Workload = Workload {
    rooms: 1,
    watchers: 1_000,
    moves_per_second: 200,
    board: StripedBoard {
        width: 50,
        height: 50,
    },
    ..TABLES
};
/// Many spectators and hardly any moves, to measure the memory that connections take.
const IDLE: Workload = Workload {
    rooms: 1,
    watchers: 5_000,
    moves_per_second: 1,
    warm_up_seconds: 0,
    measured_seconds: 2,
    ..TABLES
};
/// Many slow rooms, for a server whose database is far away.
const FAR_TABLES: Workload = Workload {
    rooms: 1_000,
    players: 2,
    moves_per_second: 1,
    measured_seconds: 8,
    ..TABLES
};
/// Players who visit through the SSH gateway.
const VISITORS: Workload = Workload {
    rooms: 125,
    moves_per_second: 8,
    measured_seconds: 8,
    latency_at_mover: true,
    idle_ms: 5_000,
    ..TABLES
};

/// How far away the database is in the failover test.
const FAILOVER_ROUND_TRIP: Duration = Duration::from_millis(5);
/// How long a node's lease on its rooms lasts. The time of a failover is shown beside it.
const LEASE_SECONDS: f64 = 5.0;
/// The generator has one thread. If it uses more of a core than this, it is what limits the run.
const MAX_GENERATOR_PERCENT: f64 = 85.0;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Tables,
    HalfTables,
    SlowTables,
    Crowd,
    Idle,
    FlatOut,
    Ssh,
    Browsers,
    /// Needs --db.
    Distance,
    /// Needs --db.
    Failover,
}

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=100))]
    rounds: u32,
    /// Runs only these workloads.
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// Leaves the peers out.
    #[arg(long)]
    no_peer: bool,
    /// A small, short run without the peer, which shows only that no update is lost.
    #[arg(long)]
    smoke: bool,
    /// A PostgreSQL on this machine, in place of a new SQLite file.
    #[arg(long, value_name = "URL")]
    db: Option<String>,
    /// How far away that database is for the workload `distance`.
    #[arg(long, default_value_t = 20, value_name = "MS")]
    round_trip_ms: u64,
    /// Also writes the table here, as JSON.
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

impl Args {
    fn includes(&self, part: Part) -> bool {
        self.only.is_empty() || self.only.contains(&part)
    }
}

/// A server that ours is compared with, and the name of its column.
type Baseline = (&'static str, ServerKind);

const COLYSEUS_PATCHES: Baseline = ("Colyseus, patches", ServerKind::ColyseusPatches);
const COLYSEUS_IMMEDIATE: Baseline = ("Colyseus, immediate", ServerKind::ColyseusImmediate);
const WORKERD: Baseline = ("workerd", ServerKind::Workerd);
const OURS_ON_SQLITE: Baseline = ("Ours, on SQLite", ServerKind::Sweepers(None));

fn ours_in_memory() -> Baseline {
    (
        "Ours, in memory",
        ServerKind::Sweepers(Some(":memory:".into())),
    )
}

pub async fn run(args: &Args) -> Result<()> {
    let mut bench = Bench {
        args,
        ours: ServerKind::Sweepers(args.db.clone()),
        report: Report::default(),
    };
    let figures = [CPU_PER_MOVE, WRITES, P50, P99, MEMORY, GENERATOR];
    if args.includes(Part::Tables) {
        let baselines = [COLYSEUS_IMMEDIATE, COLYSEUS_PATCHES, ours_in_memory()];
        bench
            .compare("Tables", TABLES, &baselines, &figures)
            .await?;
    }
    if args.includes(Part::HalfTables) {
        bench
            .compare(
                "Half the tables",
                HALF_TABLES,
                &[COLYSEUS_IMMEDIATE],
                &figures,
            )
            .await?;
    }
    if args.includes(Part::SlowTables) {
        bench
            .compare("Slow tables", SLOW_TABLES, &[WORKERD], &figures)
            .await?;
    }
    if args.includes(Part::Crowd) {
        // Colyseus's immediate mode is left out. One core cannot broadcast each single move to a
        // crowd, and nobody would configure it that way.
        let figures = [CPU, WRITES, P99, GENERATOR];
        bench
            .compare("Crowd", CROWD, &[COLYSEUS_PATCHES], &figures)
            .await?;
    }
    if args.includes(Part::Idle) {
        bench
            .compare("Idle", IDLE, &[COLYSEUS_PATCHES], &[MEMORY])
            .await?;
    }
    if args.includes(Part::FlatOut) {
        bench.flat_out().await?;
    }
    if args.includes(Part::Ssh) {
        bench.ssh().await?;
    }
    if args.includes(Part::Browsers) {
        bench.browsers().await?;
    }
    if let Some(url) = &args.db {
        if args.includes(Part::Distance) {
            bench.distance(url).await?;
        }
        if args.includes(Part::Failover) {
            bench.failover(url).await?;
        }
    }
    if let Some(path) = &args.json {
        bench.report.save(path)?;
    }
    Ok(())
}

struct Bench<'a> {
    args: &'a Args,
    /// Our server, on the database that the arguments ask for.
    ours: ServerKind,
    report: Report,
}

impl Bench<'_> {
    fn rounds(&self) -> u32 {
        if self.args.smoke { 1 } else { self.args.rounds }
    }

    /// Runs each variant once in each round, and returns a list of results for each variant. They
    /// take turns so that noise on the machine affects all of them alike.
    async fn in_turn<V, T>(
        &self,
        variants: &[V],
        run: impl AsyncFn(&V) -> Result<T>,
    ) -> Result<Vec<Vec<T>>> {
        let mut results: Vec<_> = variants.iter().map(|_| Vec::new()).collect();
        for _ in 0..self.rounds() {
            for (variant, runs) in variants.iter().zip(&mut results) {
                runs.push(run(variant).await?);
            }
        }
        Ok(results)
    }

    /// Shrinks a workload if this is a smoke test.
    fn scaled(&self, full: Workload) -> Workload {
        if !self.args.smoke {
            return full;
        }
        Workload {
            rooms: full.rooms.min(10),
            watchers: full.watchers.min(50),
            warm_up_seconds: 0,
            measured_seconds: 1,
            idle_ms: 0,
            ..full
        }
    }

    /// Runs a workload against our server and each baseline, and prints a table of `figures`.
    async fn compare(
        &mut self,
        name: &str,
        workload: Workload,
        baselines: &[Baseline],
        figures: &[Figure],
    ) -> Result<()> {
        let mut kinds = vec![self.ours.clone()];
        let mut baseline_names = Vec::new();
        if !self.args.no_peer && !self.args.smoke {
            for (baseline_name, kind) in baselines {
                baseline_names.push(*baseline_name);
                kinds.push(kind.clone());
            }
        }
        let workload = self.scaled(workload);
        let results = self
            .in_turn(&kinds, async |kind| workload.run(kind).await)
            .await?;

        self.report.table("Sweepers", &baseline_names);
        self.add_rows(name, figures, &results);
        Ok(())
    }

    /// Adds a row to the current table for each figure. `results` has the runs of each column.
    fn add_rows(&mut self, name: &str, figures: &[Figure], results: &[Vec<Measurement>]) {
        for (label, figure) in figures {
            self.report
                .row_of(&format!("{name}: {label}"), results, figure);
        }
        let generator_percents = results.iter().flatten().map(|run| run.generator_percent);
        warn_if_generator_was_limit(name, generator_percents);
    }

    /// Compares our server's greatest throughput on two kinds of database.
    async fn flat_out(&mut self) -> Result<()> {
        let duration = Duration::from_millis(if self.args.smoke { 300 } else { 4_000 });
        let (baseline_name, baseline) = match self.args.db {
            Some(_) => OURS_ON_SQLITE,
            None => ours_in_memory(),
        };
        let kinds = [self.ours.clone(), baseline];
        let results = self
            .in_turn(&kinds, async |kind| flat_out::run(kind, duration).await)
            .await?;

        let report = &mut self.report;
        report.table("Sweepers", &[baseline_name]);
        report.row_of("Flat out: moves a second", &results, |run| {
            run.moves_per_second
        });
        report.row_of("Flat out: CPU a move, µs", &results, |run| {
            run.cpu_us_per_move
        });
        report.row_of("Flat out: generator's CPU, %", &results, |run| {
            run.generator_percent
        });
        let generator_percents = results.iter().flatten().map(|run| run.generator_percent);
        warn_if_generator_was_limit("Flat out", generator_percents);
        Ok(())
    }

    /// Compares play through the SSH gateway with play over gRPC. In the SSH column, the memory and
    /// the CPU are the gateway's and not the server's.
    async fn ssh(&mut self) -> Result<()> {
        let workload = self.scaled(VISITORS);
        let run = async |&over_ssh: &bool| {
            if over_ssh {
                let server = ServerProcess::start(&self.ours)?;
                workload.run(&ServerKind::Gateway(server.address)).await
            } else {
                let without_idling = Workload {
                    idle_ms: 0,
                    ..workload
                };
                without_idling.run(&self.ours).await
            }
        };
        let results = self.in_turn(&[true, false], run).await?;

        self.report.table("Over SSH", &["gRPC alone"]);
        for (label, figure) in [P50, P99, CPU, GENERATOR] {
            self.report
                .row_of(&format!("SSH: {label}"), &results, figure);
        }
        let ssh_only: [Figure; 4] = [
            ("memory a visitor, MiB", |run| {
                run.memory_mib / f64::from(VISITORS.rooms * VISITORS.players)
            }),
            ("bytes a move and visitor", |run| run.bytes_per_update),
            ("CPU while all are idle, %", |run| run.idle_cpu_percent),
            ("bytes while all are idle", |run| run.idle_bytes),
        ];
        for (label, figure) in ssh_only {
            self.report
                .row_of(&format!("SSH: {label}"), &results[..1], figure);
        }
        Ok(())
    }

    /// Compares the tables as browsers play them with the same by gRPC.
    async fn browsers(&mut self) -> Result<()> {
        let run = async |&as_browsers: &bool| {
            let workload = Workload {
                as_browsers,
                ..TABLES
            };
            self.scaled(workload).run(&self.ours).await
        };
        let results = self.in_turn(&[true, false], run).await?;

        self.report.table("gRPC-Web", &["gRPC"]);
        let figures = [CPU_PER_MOVE, WRITES, P50, P99, MEMORY, GENERATOR];
        self.add_rows("Browsers", &figures, &results);
        Ok(())
    }

    /// Compares the latency of a move with one round trip to a database that is far away.
    async fn distance(&mut self, url: &str) -> Result<()> {
        let round_trip = Duration::from_millis(self.args.round_trip_ms);
        let kind = ServerKind::Sweepers(Some(relay::delayed_url(url, round_trip)?));
        let mut runs = Vec::new();
        let mut round_trips_ms = Vec::new();
        for _ in 0..self.rounds() {
            runs.push(self.scaled(FAR_TABLES).run(&kind).await?);
            round_trips_ms.push(relay::measure_round_trip_ms(round_trip)?);
        }

        let baseline: Summary = round_trips_ms.into_iter().collect();
        self.report.table("Sweepers", &["A round trip"]);
        for (label, figure) in [P50, P99] {
            let columns = [Summary::of(&runs, figure), baseline];
            self.report.row(&format!("Distance: {label}"), &columns);
        }
        Ok(())
    }

    /// Measures how long a node's rooms are unavailable after it is killed, and after it is asked
    /// to stop.
    async fn failover(&mut self, url: &str) -> Result<()> {
        let kind = ServerKind::Sweepers(Some(relay::delayed_url(url, FAILOVER_ROUND_TRIP)?));
        let signals = ["KILL", "TERM"];
        let rooms = self.scaled(FAR_TABLES).rooms;
        let run = async |signal: &&str| failover::run(&kind, rooms, signal).await;
        let results = self.in_turn(&signals, run).await?;

        let lease = Summary::from_iter([LEASE_SECONDS]);
        self.report.table("Sweepers", &["The lease"]);
        for (signal, seconds) in signals.iter().zip(results) {
            let columns = [Summary::from_iter(seconds), lease];
            self.report
                .row(&format!("Failover after SIG{signal}: seconds"), &columns);
        }
        Ok(())
    }
}

fn warn_if_generator_was_limit(name: &str, mut percents: impl Iterator<Item = f64>) {
    if percents.any(|percent| percent > MAX_GENERATOR_PERCENT) {
        eprintln!("{name}: the generator was the bottleneck in some round");
    }
}
