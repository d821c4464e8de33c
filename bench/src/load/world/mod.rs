//! The world: its guarantee, and its cost under load, at size and on disk.

mod diggers;
mod disk;
#[allow(clippy::unwrap_used, dead_code)]
#[path = "../../../../game/tests/world/field.rs"]
mod field;
mod guarantee;
mod site;

use anyhow::Result;

use super::process::Kind;
use super::report::Report;
use super::workload::Workload;
use super::{CPU_A_MOVE, GENERATOR, MEMORY, P50, P99, TABLES};
use diggers::Run;
use site::Site;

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

pub async fn run(args: &Args) -> Result<()> {
    let runs = |part| args.only.is_empty() || args.only.contains(&part);
    let ((part, rounds), mut report) = (
        if args.smoke {
            (50, 1)
        } else {
            (1, args.rounds)
        },
        Report::default(),
    );
    if runs(Part::Guarantee) {
        guarantee::run(10_000 / part as i32);
    }
    if runs(Part::Load) {
        let (spread, crowd) = (
            Site::spread(1_000 / part, 0).await?,
            Site::crowded(800 / part, 200 / part).await?,
        );
        let (tables, mut results) = (
            Workload {
                rooms: TABLES.rooms / part,
                ..TABLES
            },
            Vec::new(),
        );
        for _ in 0..rounds {
            let (spread, crowd) = (
                diggers::run(&spread).await?.load,
                diggers::run(&crowd).await?.load,
            );
            results.push([spread, tables.run(&Kind::Sweepers(None)).await?, crowd]);
        }
        report.table("Spread out", &["Tables", "With 200 in one window"]);
        for (label, figure) in [CPU_A_MOVE, P50, P99, MEMORY, GENERATOR] {
            report.row(
                label,
                &[0, 1, 2].map(|at| results.iter().map(|round| figure(&round[at])).collect()),
            );
        }
    }
    if runs(Part::Size) {
        let cells = 10_000_000 / part;
        let (large, small) = (
            Site::spread(500 / part, 10 * cells).await?,
            Site::spread(500 / part, cells).await?,
        );
        let mut results = Vec::new();
        for _ in 0..rounds {
            results.push([diggers::run(&large).await?, diggers::run(&small).await?]);
        }
        report.table(
            &format!("{} open cells", 10 * cells),
            &[&format!("{cells} open cells")],
        );
        let mut row = |label, figure: &dyn Fn(&Run) -> f64| {
            report.row(
                label,
                &[0, 1].map(|at| results.iter().map(|round| figure(&round[at])).collect()),
            );
        };
        row("start-up to a window's first message, ms", &|run| {
            run.start_up_ms
        });
        for (label, figure) in [MEMORY, CPU_A_MOVE] {
            row(label, &|run| figure(&run.load));
        }
    }
    if runs(Part::Disk) {
        // The sectors that were dealt around a square weigh less as it grows.
        for &side in if args.smoke { &[2][..] } else { &[16, 48] } {
            disk::run(side).await?;
        }
    }
    Ok(())
}
