//! The benchmarks of the world, the one huge board that all players share. They check that it never
//! needs a guess, and measure its cost under load, as it grows, and on disk.

mod diggers;
mod disk;
// A whole world in memory, shared with the game crate's tests.
#[allow(clippy::unwrap_used, dead_code)]
#[path = "../../../../game/tests/world/field.rs"]
mod field;
mod guarantee;
mod scenario;

use anyhow::Result;

use super::measurement::{CPU_PER_MOVE, GENERATOR, MEMORY, P50, P99};
use super::process::ServerKind;
use super::report::Report;
use super::workload::{TABLES, Workload};
use scenario::Scenario;

/// A smoke test divides the size of everything by this.
const SMOKE_DIVISOR: u32 = 50;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Guarantee,
    Load,
    Size,
    Disk,
}

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=100))]
    rounds: u32,
    /// Runs only these parts.
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// A fiftieth of the work, which shows only that nothing fails.
    #[arg(long)]
    smoke: bool,
}

impl Args {
    fn includes(&self, part: Part) -> bool {
        self.only.is_empty() || self.only.contains(&part)
    }

    fn rounds(&self) -> u32 {
        if self.smoke { 1 } else { self.rounds }
    }

    /// Shrinks a count if this is a smoke test.
    fn scaled(&self, count: u32) -> u32 {
        if self.smoke {
            count / SMOKE_DIVISOR
        } else {
            count
        }
    }
}

pub async fn run(args: &Args) -> Result<()> {
    let mut report = Report::default();
    if args.includes(Part::Guarantee) {
        guarantee::run(args.scaled(10_000) as i32);
    }
    if args.includes(Part::Load) {
        compare_with_rooms(args, &mut report).await?;
    }
    if args.includes(Part::Size) {
        compare_sizes(args, &mut report).await?;
    }
    if args.includes(Part::Disk) {
        // The sectors that are dealt around a cleared square count for less as the square grows.
        let sides: &[i32] = if args.smoke { &[2] } else { &[16, 48] };
        for &side in sides {
            disk::run(side).await?;
        }
    }
    Ok(())
}

/// Compares players who are spread out in the world with as many players in rooms, and with a world
/// in which some of them crowd into one window.
async fn compare_with_rooms(args: &Args, report: &mut Report) -> Result<()> {
    let spread_out = Scenario::spread_out(args.scaled(1_000), 0).await?;
    let crowded = Scenario::crowded(args.scaled(800), args.scaled(200)).await?;
    let tables = Workload {
        rooms: args.scaled(TABLES.rooms),
        ..TABLES
    };
    let mut spread_out_runs = Vec::new();
    let mut crowded_runs = Vec::new();
    let mut tables_runs = Vec::new();
    for _ in 0..args.rounds() {
        spread_out_runs.push(diggers::run(&spread_out).await?.load);
        crowded_runs.push(diggers::run(&crowded).await?.load);
        tables_runs.push(tables.run(&ServerKind::Sweepers(None)).await?);
    }

    report.table("Spread out", &["Tables", "With 200 in one window"]);
    let columns = [spread_out_runs, tables_runs, crowded_runs];
    for (label, figure) in [CPU_PER_MOVE, P50, P99, MEMORY, GENERATOR] {
        report.row_of(label, &columns, figure);
    }
    Ok(())
}

/// Runs the same load in two worlds, of which one has ten times as many open cells.
async fn compare_sizes(args: &Args, report: &mut Report) -> Result<()> {
    let players = args.scaled(500);
    let small_cells = args.scaled(10_000_000);
    let large_cells = 10 * small_cells;
    let large = Scenario::spread_out(players, large_cells).await?;
    let small = Scenario::spread_out(players, small_cells).await?;
    let mut large_runs = Vec::new();
    let mut small_runs = Vec::new();
    for _ in 0..args.rounds() {
        large_runs.push(diggers::run(&large).await?);
        small_runs.push(diggers::run(&small).await?);
    }

    report.table(
        &format!("{large_cells} open cells"),
        &[&format!("{small_cells} open cells")],
    );
    let columns = [large_runs, small_runs];
    report.row_of(
        "start-up to a window's first message, ms",
        &columns,
        |run| run.start_up_ms,
    );
    for (label, figure) in [MEMORY, CPU_PER_MOVE] {
        report.row_of(label, &columns, |run| figure(&run.load));
    }
    Ok(())
}
