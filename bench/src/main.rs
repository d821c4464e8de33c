//! The benchmarks of Sweepers, one for each subcommand. Each prints its results as Markdown tables.
//! `docs/performance.md` describes their method and has their current figures.

mod coach;
mod draw;
mod expert;
mod history;
mod in_process;
mod load;
mod platform;
mod players;
mod ratings;
mod requests;
mod scaling;
mod solver;
mod stats;
mod wins;

use clap::Parser;

/// Enough sockets for the largest crowd. The servers that a benchmark starts inherit this limit.
const MAX_OPEN_FILES: u64 = 32_768;

/// Benchmarks of the Sweepers solver and server. Run them through bench/run.
#[derive(Parser)]
enum Benchmark {
    /// The server under load, beside Colyseus and workerd, and over SSH.
    Load(load::compare::Args),
    /// What one address that does its worst costs another, at the default limits.
    Fairness(load::fairness::Args),
    /// Rooms, watchers, players and cells, at 1× and 10×.
    Growth,
    /// 1,000 bots in the server, beside the same bots as outside clients.
    Bots,
    /// Players and rooms that come and go.
    Soak(load::soak::Args),
    /// No-guess boards and exact odds, beside ms_toollib.
    Solver(solver::Args),
    /// The game screen in a large window.
    Draw,
    /// How often the best play wins expert.
    Wins(wins::Args),
    /// Start-up and high scores, with a short history and with ten times as much.
    History(history::Args),
    /// How well ratings and pairing work, among simulated players of known strength.
    Ratings,
    /// A profile and a page of the ladder, among many players and ten times as many.
    Players(players::Args),
    /// The review of an expert game, and statistics of many games and ten times as many.
    Coach,
    /// The world's guarantee, and its cost under load, at size and on disk.
    World(load::world::Args),
}

fn main() -> anyhow::Result<()> {
    rlimit::increase_nofile_limit(MAX_OPEN_FILES)?;
    // The runtime has one thread, which leaves the other cores to the server.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    match Benchmark::parse() {
        Benchmark::Load(args) => runtime.block_on(load::compare::run(&args)),
        Benchmark::Fairness(args) => runtime.block_on(load::fairness::run(&args)),
        Benchmark::Growth => runtime.block_on(load::growth::run()),
        Benchmark::Bots => runtime.block_on(load::bots::run()),
        Benchmark::Soak(args) => runtime.block_on(load::soak::run(&args)),
        Benchmark::Solver(args) => solver::run(&args),
        Benchmark::Draw => runtime.block_on(draw::run()),
        Benchmark::Ratings => ratings::run(),
        Benchmark::Players(args) => runtime.block_on(players::run(&args)),
        Benchmark::Coach => runtime.block_on(coach::run()),
        Benchmark::World(args) => runtime.block_on(load::world::run(&args)),
        Benchmark::Wins(args) => wins::run(&args),
        Benchmark::History(args) => tokio::runtime::Runtime::new()?.block_on(history::run(&args)),
    }
}
