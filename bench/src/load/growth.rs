//! Checks that the server's cost grows no faster than its work, by running pairs of workloads that
//! differ in one size.

use anyhow::{Result, ensure};
use sweepers_api::pb;
use sweepers_game::Options;

use super::board::StripedBoard;
use super::clients::sweepers;
use super::measurement::Measurement;
use super::process::{ServerKind, ServerProcess};
use super::workload::{TABLES, Workload};
use crate::requests::open_cell;
use crate::scaling::Scaling;

const ROUNDS: u32 = 3;
const SERVER: ServerKind = ServerKind::Sweepers(None);

pub async fn run() -> Result<()> {
    println!("| What grows | Work | CPU, % of a core | CPU ratio | Memory, MiB | p99, ms |");
    println!("|---|---|---|---|---|---|");
    let tables = Workload {
        warm_up_seconds: 1,
        ..TABLES
    };

    let with_rooms = |rooms| Workload { rooms, ..tables };
    compare("Rooms: 25, 250", "10×", with_rooms(25), with_rooms(250)).await?;

    let with_watchers = |watchers| Workload {
        rooms: 1,
        watchers,
        moves_per_second: 4,
        ..tables
    };
    compare(
        "Watchers: 1,000, 10,000",
        "10×",
        with_watchers(1_000),
        with_watchers(10_000),
    )
    .await?;

    let with_players = |players| Workload {
        rooms: 1,
        players,
        ..tables
    };
    compare(
        "Players in a room: 100, 1,000",
        "10×",
        with_players(100),
        with_players(1_000),
    )
    .await?;

    let on_board = |board| Workload {
        rooms: 50,
        board,
        ..tables
    };
    compare(
        "Board: 30×16, 512×512",
        "1×",
        on_board(StripedBoard::EXPERT),
        on_board(StripedBoard::LARGEST),
    )
    .await?;

    compare_floods().await
}

/// Runs two workloads in turn, and prints their row. `work_ratio` says how much more work the large
/// one is.
async fn compare(name: &str, work_ratio: &str, small: Workload, large: Workload) -> Result<()> {
    let run = async |workload: &Workload| workload.run(&SERVER).await;
    let runs = Scaling::measure(ROUNDS, &small, &large, run).await?;
    let both = |figure: fn(&Measurement) -> f64| {
        let (small, large) = runs.summaries(figure);
        format!("{:.1}, {:.1}", small.median, large.median)
    };
    let (small_cpu, large_cpu) = runs.summaries(|run| run.cpu_percent);
    println!(
        "| {name} | {work_ratio} | {} | {:.1} | {} | {} |",
        both(|run| run.cpu_percent),
        large_cpu.median / small_cpu.median,
        both(|run| run.memory_mib),
        both(|run| run.p99_ms)
    );
    Ok(())
}

/// A square board that one move clears, and how often to clear it.
struct Floods {
    side: usize,
    count: u32,
}

async fn compare_floods() -> Result<()> {
    let small = Floods {
        side: 162,
        count: 200,
    };
    let large = Floods {
        side: 512,
        count: 20,
    };
    let runs = Scaling::measure(ROUNDS, &small, &large, flood_cpu_ms).await?;
    let (small_ms, large_ms) = runs.summaries(|&ms| ms);
    println!(
        "| A flood and a new stage: 162×162, 512×512 | 10× | {:.1} ms, {:.1} ms each | {:.1} | | |",
        small_ms.median,
        large_ms.median,
        large_ms.median / small_ms.median
    );
    Ok(())
}

/// The server's mean CPU time for one flood and the restart after it.
async fn flood_cpu_ms(&Floods { side, count }: &Floods) -> Result<f64> {
    let server = ServerProcess::start(&SERVER)?;
    // The only mine is in the bottom right corner.
    let mut layout = vec![".".repeat(side); side];
    layout[side - 1].replace_range(side - 1.., "*");
    let mut player = sweepers::create_room(server.address, layout, Options::default()).await?;
    player.join("", false).await?;

    let before = server.usage()?;
    for _ in 0..count {
        let outcome = open_cell(&player, (0, 0)).await?;
        ensure!(outcome == pb::Outcome::Cleared, "no flood");
        player.call(pb::RestartRequest::default()).await?;
    }
    let cpu_seconds = server.usage()?.cpu_seconds - before.cpu_seconds;
    Ok(cpu_seconds * 1e3 / f64::from(count))
}
