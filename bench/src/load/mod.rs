//! The server under load, in turn with its peers. It reads `/proc`, so it needs Linux.

mod colyseus;
mod distance;
pub mod fairness;
mod flat_out;
pub mod growth;
mod grpc;
mod process;
mod report;
pub mod soak;
mod ssh;
mod sweepers;
mod workerd;
mod workload;
pub mod world;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use crate::stats::Spread;
use process::{Kind, Process};
use report::Report;
use workload::{Board, Measured, Workload};

const EXPERT: Board = Board {
    width: 30,
    height: 16,
};
const LARGEST: Board = Board {
    width: 512,
    height: 512,
};
const TABLES: Workload = Workload {
    rooms: 250,
    players: 4,
    watchers: 0,
    moves_a_second: 20,
    board: EXPERT,
    warm_up: 2,
    seconds: 4,
    times_the_mover: false,
    quiet_ms: 0,
};
const CROWD: Workload = Workload {
    rooms: 1,
    watchers: 1_000,
    moves_a_second: 200,
    board: Board {
        width: 50,
        height: 50,
    },
    ..TABLES
};
const IDLE: Workload = Workload {
    rooms: 1,
    watchers: 5_000,
    moves_a_second: 1,
    warm_up: 0,
    seconds: 2,
    ..TABLES
};
/// The tables, at a rate that workerd sustains too.
const SLOW_TABLES: Workload = Workload {
    moves_a_second: 5,
    seconds: 6,
    ..TABLES
};
const FAR_TABLES: Workload = Workload {
    rooms: 1_000,
    players: 2,
    moves_a_second: 1,
    seconds: 8,
    ..TABLES
};
const VISITORS: Workload = Workload {
    rooms: 125,
    moves_a_second: 8,
    seconds: 8,
    times_the_mover: true,
    quiet_ms: 5_000,
    ..TABLES
};
const FAILOVER_ROUND_TRIP: Duration = Duration::from_millis(5);
const LEASE_SECONDS: f64 = 5.0;
/// The generator has one thread. Above this share of a core, it is what limits a run.
const GENERATOR_LIMIT: f64 = 85.0;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Tables,
    HalfTables,
    SlowTables,
    Crowd,
    Idle,
    FlatOut,
    Ssh,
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

type Figure = (&'static str, fn(&Measured) -> f64);
const CPU_A_MOVE: Figure = ("CPU a move, µs", |it| it.cpu_us_a_move);
const WRITES: Figure = ("writes a move", |it| it.writes_a_move);
const CPU: Figure = ("CPU, % of a core", |it| it.cpu_percent);
const P50: Figure = ("p50 latency, ms", |it| it.p50_ms);
const P99: Figure = ("p99 latency, ms", |it| it.p99_ms);
const MEMORY: Figure = ("memory, MiB", |it| it.memory_mib);
const GENERATOR: Figure = ("generator's CPU, %", |it| it.generator_percent);

fn in_memory() -> Kind {
    Kind::Sweepers(Some(":memory:".into()))
}

pub async fn run(args: &Args) -> Result<()> {
    let runs = |part| args.only.is_empty() || args.only.contains(&part);
    let mut bench = Bench {
        args,
        ours: Kind::Sweepers(args.db.clone()),
        report: Report::default(),
    };
    let (patches, immediate) = (
        ("Colyseus, patches", Kind::ColyseusPatches),
        ("Colyseus, immediate", Kind::ColyseusImmediate),
    );
    let of_tables = [CPU_A_MOVE, WRITES, P50, P99, MEMORY, GENERATOR];
    if runs(Part::Tables) {
        let others = vec![
            immediate.clone(),
            patches.clone(),
            ("Ours, in memory", in_memory()),
        ];
        bench.compare("Tables", TABLES, others, &of_tables).await?;
    }
    if runs(Part::HalfTables) {
        let half = Workload {
            rooms: TABLES.rooms / 2,
            ..TABLES
        };
        bench
            .compare("Half the tables", half, vec![immediate], &of_tables)
            .await?;
    }
    if runs(Part::SlowTables) {
        bench
            .compare(
                "Slow tables",
                SLOW_TABLES,
                vec![("workerd", Kind::Workerd)],
                &of_tables,
            )
            .await?;
    }
    // Broadcasting each move to a crowd is more than a core can do, and nobody would.
    if runs(Part::Crowd) {
        bench
            .compare(
                "Crowd",
                CROWD,
                vec![patches.clone()],
                &[CPU, WRITES, P99, GENERATOR],
            )
            .await?;
    }
    if runs(Part::Idle) {
        bench
            .compare("Idle", IDLE, vec![patches], &[MEMORY])
            .await?;
    }
    if runs(Part::FlatOut) {
        bench.flat_out().await?;
    }
    if runs(Part::Ssh) {
        bench.ssh().await?;
    }
    if let Some(url) = args.db.as_ref().filter(|_| runs(Part::Distance)) {
        bench.distance(url).await?;
    }
    if let Some(url) = args.db.as_ref().filter(|_| runs(Part::Failover)) {
        bench.failover(url).await?;
    }
    args.json
        .iter()
        .try_for_each(|path| bench.report.save(path))
}

struct Bench<'a> {
    args: &'a Args,
    ours: Kind,
    report: Report,
}

impl Bench<'_> {
    /// Each kind's results. They take turns, so that the machine's moods fall on all alike.
    async fn in_turn<K, T>(
        &self,
        kinds: &[K],
        run: impl AsyncFn(&K) -> Result<T>,
    ) -> Result<Vec<Vec<T>>> {
        let mut results: Vec<_> = kinds.iter().map(|_| Vec::new()).collect();
        for _ in 0..if self.args.smoke { 1 } else { self.args.rounds } {
            for (kind, results) in kinds.iter().zip(&mut results) {
                results.push(run(kind).await?);
            }
        }
        Ok(results)
    }

    fn scaled(&self, full: Workload) -> Workload {
        let (rooms, watchers) = (full.rooms.min(10), full.watchers.min(50));
        if self.args.smoke {
            Workload {
                rooms,
                watchers,
                warm_up: 0,
                seconds: 1,
                quiet_ms: 0,
                ..full
            }
        } else {
            full
        }
    }

    async fn compare(
        &mut self,
        name: &str,
        workload: Workload,
        mut others: Vec<(&str, Kind)>,
        figures: &[Figure],
    ) -> Result<()> {
        others.retain(|_| !(self.args.no_peer || self.args.smoke));
        let (names, mut kinds): (Vec<_>, Vec<_>) = others.into_iter().unzip();
        kinds.insert(0, self.ours.clone());
        let results = self
            .in_turn(&kinds, async |kind| self.scaled(workload).run(kind).await)
            .await?;
        self.report.table("Sweepers", &names);
        for (label, figure) in figures {
            let spreads: Vec<_> = results
                .iter()
                .map(|runs| runs.iter().map(figure).collect())
                .collect();
            self.report.row(&format!("{name}: {label}"), &spreads);
        }
        warn_of_generator(
            name,
            results.iter().flatten().map(|run| run.generator_percent),
        );
        Ok(())
    }

    async fn flat_out(&mut self) -> Result<()> {
        let time = Duration::from_millis(if self.args.smoke { 300 } else { 4_000 });
        let (name, other) = match self.args.db {
            Some(_) => ("Ours, on SQLite", Kind::Sweepers(None)),
            None => ("Ours, in memory", in_memory()),
        };
        let results = self
            .in_turn(&[self.ours.clone(), other], async |kind| {
                flat_out::run(kind, time).await
            })
            .await?;
        self.report.table("Sweepers", &[name]);
        for (column, label) in ["moves a second", CPU_A_MOVE.0, GENERATOR.0]
            .into_iter()
            .enumerate()
        {
            let spreads: Vec<_> = results
                .iter()
                .map(|runs| runs.iter().map(|run| run[column]).collect())
                .collect();
            self.report.row(&format!("Flat out: {label}"), &spreads);
        }
        warn_of_generator("Flat out", results.iter().flatten().map(|run| run[2]));
        Ok(())
    }

    /// The memory and the CPU are the gateway's.
    async fn ssh(&mut self) -> Result<()> {
        let workload = self.scaled(VISITORS);
        let run = async |&over_ssh: &bool| match over_ssh {
            true => {
                workload
                    .run(&Kind::Gateway(Process::start(&self.ours)?.address))
                    .await
            }
            false => {
                Workload {
                    quiet_ms: 0,
                    ..workload
                }
                .run(&self.ours)
                .await
            }
        };
        let results = self.in_turn(&[true, false], run).await?;
        self.report.table("Over SSH", &["gRPC alone"]);
        for (label, figure) in [P50, P99, CPU, GENERATOR] {
            let spreads: Vec<_> = results
                .iter()
                .map(|runs| runs.iter().map(figure).collect())
                .collect();
            self.report.row(&format!("SSH: {label}"), &spreads);
        }
        let of_gateway: [Figure; 4] = [
            ("memory a visitor, MiB", |it| {
                it.memory_mib / f64::from(VISITORS.rooms * VISITORS.players)
            }),
            ("bytes a move and visitor", |it| it.bytes_an_update),
            ("CPU while all are idle, %", |it| it.quiet_cpu_percent),
            ("bytes while all are idle", |it| it.quiet_bytes),
        ];
        for (label, figure) in of_gateway {
            self.report.row(
                &format!("SSH: {label}"),
                &[results[0].iter().map(figure).collect()],
            );
        }
        Ok(())
    }

    async fn distance(&mut self, url: &str) -> Result<()> {
        let round_trip = Duration::from_millis(self.args.round_trip_ms);
        let far = Kind::Sweepers(Some(distance::far_away(url, round_trip)?));
        let run = async |kind: &Kind| {
            Ok((
                self.scaled(FAR_TABLES).run(kind).await?,
                distance::measure(round_trip)?,
            ))
        };
        let runs = self.in_turn(&[far], run).await?.concat();
        self.report.table("Sweepers", &["A round trip"]);
        for (label, figure) in [P50, P99] {
            let spreads = [
                runs.iter().map(|run| figure(&run.0)).collect(),
                runs.iter().map(|run| run.1).collect(),
            ];
            self.report.row(&format!("Distance: {label}"), &spreads);
        }
        Ok(())
    }

    async fn failover(&mut self, url: &str) -> Result<()> {
        let far = Kind::Sweepers(Some(distance::far_away(url, FAILOVER_ROUND_TRIP)?));
        let (signals, rooms) = (["KILL", "TERM"], self.scaled(FAR_TABLES).rooms);
        let results = self
            .in_turn(&signals, async |signal| {
                distance::fail_over(&far, rooms, signal).await
            })
            .await?;
        self.report.table("Sweepers", &["The lease"]);
        for (signal, seconds) in signals.iter().zip(results) {
            let spreads: [Spread; 2] = [
                seconds.into_iter().collect(),
                [LEASE_SECONDS].into_iter().collect(),
            ];
            self.report
                .row(&format!("Failover after SIG{signal}: seconds"), &spreads);
        }
        Ok(())
    }
}

fn warn_of_generator(name: &str, mut percents: impl Iterator<Item = f64>) {
    if percents.any(|percent| percent > GENERATOR_LIMIT) {
        eprintln!("{name}: the generator was the bottleneck in some round");
    }
}
