//! Benchmarks. `docs/performance.md` has their method and their current figures.

mod history;
mod solver;
mod stats;
mod wins;

use clap::Parser;

/// Benchmarks of the Sweepers solver and server. Run them through bench/run.
#[derive(Parser)]
enum Benchmark {
    /// No-guess boards and exact odds, beside ms_toollib.
    Solver(solver::Args),
    /// How often the best play wins expert.
    Wins(wins::Args),
    /// Start-up and high scores, with a short history and with ten times as much.
    History(history::Args),
}

fn main() -> anyhow::Result<()> {
    match Benchmark::parse() {
        Benchmark::Solver(args) => solver::run(&args),
        Benchmark::Wins(args) => wins::run(&args),
        Benchmark::History(args) => tokio::runtime::Runtime::new()?.block_on(history::run(&args)),
    }
}
