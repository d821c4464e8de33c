//! The server under load, in turn with Colyseus. It reads `/proc`, so it needs Linux.

mod colyseus;
pub mod growth;
mod grpc;
mod process;
pub mod soak;
mod sweepers;
mod workload;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::future::try_join_all;
use serde_json::json;

use crate::stats::Spread;
use process::{Kind, Process};
use workload::{Board, Measured, Workload};

const EXPERT: Board = Board { width: 30, height: 16 };
const LARGEST: Board = Board { width: 512, height: 512 };
const TABLES: Workload = Workload {
    rooms: 250,
    players: 4,
    watchers: 0,
    moves_a_second: 20,
    board: EXPERT,
    warm_up: 2,
    seconds: 4,
};
const CROWD: Workload = Workload {
    rooms: 1,
    watchers: 1_000,
    moves_a_second: 200,
    board: Board { width: 50, height: 50 },
    ..TABLES
};
const IDLE: Workload =
    Workload { rooms: 1, watchers: 5_000, moves_a_second: 1, warm_up: 0, seconds: 2, ..TABLES };
/// The generator has one thread. Above this share of a core, it is what limits a run.
const GENERATOR_LIMIT: f64 = 85.0;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Tables,
    HalfTables,
    Crowd,
    Idle,
    FlatOut,
}

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=100))]
    rounds: u32,
    /// Runs only these workloads.
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// Leaves Colyseus out.
    #[arg(long)]
    no_peer: bool,
    /// A small, short run without the peer, which shows only that no update is lost.
    #[arg(long)]
    smoke: bool,
    /// A PostgreSQL on this machine, in place of a new SQLite file.
    #[arg(long, value_name = "URL")]
    db: Option<String>,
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

#[derive(Default)]
struct Report(Vec<serde_json::Value>);

impl Report {
    fn row(&mut self, name: String, ours: Spread, others: &[(&str, Spread)]) {
        let compared =
            others.iter().map(|(_, other)| format!(" {other} | {:.2} |", ours.median / other.median));
        println!("| {name} | {ours} |{}", compared.collect::<String>());
        let spread = |it: Spread| json!({"median": it.median, "least": it.least, "most": it.most});
        let others: Vec<_> = others
            .iter()
            .map(|&(name, it)| json!({"name": name, "value": spread(it), "ratio": ours.median / it.median}))
            .collect();
        self.0.push(json!({"figure": name, "sweepers": spread(ours), "others": others}));
    }
}

pub async fn run(args: &Args) -> Result<()> {
    let runs = |part| args.only.is_empty() || args.only.contains(&part);
    let (ours, rounds, mut report) =
        (Kind::Sweepers(args.db.clone()), if args.smoke { 1 } else { args.rounds }, Report::default());
    let peers =
        [("Colyseus, patches", Kind::ColyseusPatches), ("Colyseus, immediate", Kind::ColyseusImmediate)];
    let peers = if args.no_peer || args.smoke { &[][..] } else { &peers };
    println!(
        "| Median (range) | Sweepers |{}",
        peers.iter().map(|(name, _)| format!(" {name} | Ratio |")).collect::<String>()
    );
    println!("|---|---|{}", "---|---|".repeat(peers.len()));
    let parts: [(_, _, _, &[Figure]); 4] = [
        (Part::Tables, "Tables", TABLES, &[CPU_A_MOVE, WRITES, P50, P99, MEMORY, GENERATOR]),
        (
            Part::HalfTables,
            "Half the tables",
            Workload { rooms: TABLES.rooms / 2, ..TABLES },
            &[CPU_A_MOVE, P50, P99, MEMORY],
        ),
        (Part::Crowd, "Crowd", CROWD, &[CPU, WRITES, P99, GENERATOR]),
        (Part::Idle, "Idle", IDLE, &[MEMORY]),
    ];
    for (part, name, full, figures) in parts.into_iter().filter(|part| runs(part.0)) {
        let small = Workload {
            rooms: full.rooms.min(10),
            watchers: full.watchers.min(50),
            warm_up: 0,
            seconds: 1,
            ..full
        };
        // Broadcasting each move to a crowd is more than a core can do, and nobody would.
        let peers = &peers[..peers.len().min(if matches!(part, Part::Crowd | Part::Idle) { 1 } else { 2 })];
        let kinds: Vec<_> = [&ours].into_iter().chain(peers.iter().map(|(_, kind)| kind)).collect();
        let mut results = vec![Vec::new(); kinds.len()];
        for at in (0..rounds).flat_map(|_| 0..kinds.len()) {
            results[at].push(if args.smoke { small } else { full }.run(kinds[at]).await?);
        }
        for (label, figure) in figures {
            let spread = |runs: &Vec<Measured>| runs.iter().map(figure).collect();
            let others: Vec<_> =
                peers.iter().zip(&results[1..]).map(|((name, _), runs)| (*name, spread(runs))).collect();
            report.row(format!("{name}: {label}"), spread(&results[0]), &others);
        }
        for (kind, _) in kinds
            .iter()
            .zip(&results)
            .filter(|(_, runs)| runs.iter().any(|it| it.generator_percent > GENERATOR_LIMIT))
        {
            eprintln!("{name}: the generator was the bottleneck for {kind:?}");
        }
    }
    if runs(Part::FlatOut) {
        let (mut stored, mut in_memory) = (Vec::new(), Vec::new());
        for _ in 0..rounds {
            let time = Duration::from_millis(if args.smoke { 300 } else { 4_000 });
            stored.push(flat_out(&ours, time).await?);
            in_memory.push(flat_out(&Kind::Sweepers(Some(":memory:".into())), time).await?);
        }
        println!("\n| Median (range) | Stored | In memory | Ratio |\n|---|---|---|---|");
        for (column, label) in ["moves a second", "CPU a move, µs", GENERATOR.0].into_iter().enumerate() {
            let spread = |runs: &[[f64; 3]]| runs.iter().map(|run| run[column]).collect();
            report.row(format!("Flat out: {label}"), spread(&stored), &[(":memory:", spread(&in_memory))]);
        }
        if stored.iter().chain(&in_memory).any(|run| run[2] > GENERATOR_LIMIT) {
            eprintln!("Flat out: the generator was the bottleneck");
        }
    }
    args.json.iter().try_for_each(|path| std::fs::write(path, serde_json::to_vec_pretty(&report.0)?))?;
    Ok(())
}

/// 64 players in 16 rooms, each with a feed, who move again as soon as they have their reply.
/// Returns the moves a second, the server's CPU a move and the generator's share of a core.
async fn flat_out(kind: &Kind, time: Duration) -> Result<[f64; 3]> {
    let (server, mut players) = (Process::start(kind)?, Vec::new());
    for _ in 0..16 {
        let room = sweepers::create_striped(server.address, LARGEST, 4).await?;
        for seat in 0..4 {
            players
                .push((seat, sweepers::Player::connect(server.address, &room, true, LARGEST.width).await?));
        }
    }
    let (before, own_before, began) = (server.usage()?, process::usage(std::process::id())?, Instant::now());
    let playing = players.into_iter().map(|(seat, mut player)| {
        tokio::spawn(async move {
            let mut moves = 0_u32;
            for n in (seat..LARGEST.width * LARGEST.height / 2 - 1)
                .step_by(4)
                .take_while(|_| began.elapsed() < time)
            {
                player.open(LARGEST.nth_safe(n)).await?;
                moves += 1;
            }
            anyhow::Ok(f64::from(moves))
        })
    });
    let moves = try_join_all(playing).await?.into_iter().sum::<Result<f64>>()?;
    let (seconds, cpu) = (began.elapsed().as_secs_f64(), server.usage()?.cpu_seconds - before.cpu_seconds);
    let own_cpu = process::usage(std::process::id())?.cpu_seconds - own_before.cpu_seconds;
    Ok([moves / seconds, 1e6 * cpu / moves, 100.0 * own_cpu / seconds])
}
