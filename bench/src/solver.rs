//! Times the dealing of no-guess boards and the calculation of exact odds, on one thread. It takes
//! turns with a peer, the library ms_toollib, which `peers/solver.py` runs.

use std::hint::black_box;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use sweepers_game::{DealRequest, Mode, Options, Position, Preset, Settings, Source, Tile};

use crate::expert;
use crate::stats::{Summary, millis};

/// How many mid-game positions have their odds calculated in each round.
const POSITIONS: usize = 200;
/// How many expert boards are dealt in each round.
const BOARDS: usize = 200;
/// Half of an expert board's 381 safe cells.
const HALF_OF_SAFE_CELLS: usize = 190;
/// How ms_toollib writes a hidden cell.
const PEER_HIDDEN: u8 = 10;

#[derive(clap::Args)]
pub struct Args {
    /// A Python that has ms_toollib.
    #[arg(long, env = "BENCH_PYTHON")]
    python: PathBuf,
    #[arg(long, default_value_t = 5)]
    rounds: u32,
}

/// Calls `work` with each index below `count`, and returns the mean time of a call.
fn mean_ms(count: usize, mut work: impl FnMut(usize) -> Result<()>) -> Result<f64> {
    let began = Instant::now();
    for index in 0..count {
        work(index)?;
    }
    Ok(millis(began.elapsed()) / count as f64)
}

/// The mean time to deal a no-guess board that starts at its centre.
fn deal_ms(width: u32, height: u32, mines: u32, boards: usize) -> Result<f64> {
    let options = Options {
        mode: Mode::Coop,
        width,
        height,
        mines,
        no_guess: true,
        ..Options::default()
    };
    let settings = Settings::new(options, &Source::Random)?;
    let order = DealRequest::new(&settings, settings.size().cell(width / 2, height / 2));
    mean_ms(boards, |_| {
        black_box(order.fill(rand::random())?);
        Ok(())
    })
}

/// Plays seeded expert games. From each one that gets far enough, it takes the first position in
/// which more than half of the safe cells are open.
fn mid_game_positions() -> Result<Vec<Position>> {
    let start = Preset::EXPERT.size.cell(3, 3).context("off the board")?;
    let mut positions = Vec::new();
    for seed in 0..10 * POSITIONS as u64 {
        let mut found = None;
        expert::play(&expert::deal(seed, start, 1), start, |position| {
            if found.is_none() && open_count(position) > HALF_OF_SAFE_CELLS {
                found = Some(position.clone());
            }
        })?;
        positions.extend(found);
        if positions.len() == POSITIONS {
            break;
        }
    }
    Ok(positions)
}

fn open_count(position: &Position) -> usize {
    let cells = position.size().cells();
    cells.filter(|&cell| position.tile(cell).is_open()).count()
}

/// A position in the peer's format, which is rows of numbers.
fn to_peer_rows(position: &Position) -> Vec<Vec<u8>> {
    let size = position.size();
    let number = |cell| match position.tile(cell) {
        Tile::Open(number) => number,
        _ => PEER_HIDDEN,
    };
    let numbers: Vec<_> = size.cells().map(number).collect();
    numbers
        .chunks(size.width() as usize)
        .map(<[u8]>::to_vec)
        .collect()
}

/// Has the peer do one round of the same work. Returns its times and its odds.
fn run_peer(args: &Args, positions: &[Position]) -> Result<Value> {
    let positions: Vec<_> = positions.iter().map(to_peer_rows).collect();
    let work = json!({"boards": BOARDS, "positions": positions});
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/peers/solver.py");
    let mut peer = Command::new(&args.python)
        .arg(script)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut stdin = peer.stdin.take().context("no pipe")?;
    stdin.write_all(work.to_string().as_bytes())?;
    // The peer reads until its input is closed.
    drop(stdin);
    serde_json::from_slice(&peer.wait_with_output()?.stdout).context("the peer failed")
}

/// The largest difference between our chance of a mine and the peer's, over all hidden cells.
fn largest_difference(positions: &[Position], peer_odds: &Value) -> Result<f64> {
    let mut largest = 0.0_f64;
    for (index, position) in positions.iter().enumerate() {
        let odds = position.odds()?;
        ensure!(odds.is_exact(), "position {index} was only estimated");
        for (cell, chance) in odds.iter() {
            // A missing value shows up as a difference of at least 1.
            let peer_chance = peer_odds[index][cell.index()].as_f64().unwrap_or(-1.0);
            largest = largest.max((chance - peer_chance).abs());
        }
    }
    Ok(largest)
}

/// The mean times of one round, for one solver.
struct Timings {
    deal_ms: f64,
    odds_ms: f64,
}

pub fn run(args: &Args) -> Result<()> {
    let positions = mid_game_positions()?;
    let mut our_rounds = Vec::new();
    let mut peer_rounds = Vec::new();
    let mut difference = 0.0_f64;
    for _ in 0..args.rounds {
        let peer = run_peer(args, &positions)?;
        let peer_ms = |key: &str| peer[key].as_f64().unwrap_or(f64::NAN);
        peer_rounds.push(Timings {
            // The peer has two ways to deal, and the faster one counts.
            deal_ms: peer_ms("retry_ms").min(peer_ms("adjust_ms")),
            odds_ms: peer_ms("odds_ms"),
        });
        let odds_ms = mean_ms(positions.len(), |index| {
            black_box(positions[index].odds()?);
            Ok(())
        })?;
        let deal_ms = deal_ms(30, 16, 99, BOARDS)?;
        our_rounds.push(Timings { deal_ms, odds_ms });
        difference = difference.max(largest_difference(&positions, &peer["odds"])?);
    }

    println!("| Work | Sweepers, ms | ms_toollib, ms | Times faster |\n|---|---|---|---|");
    let compare = |name: &str, figure: fn(&Timings) -> f64| {
        let ours = Summary::of(&our_rounds, figure);
        let theirs = Summary::of(&peer_rounds, figure);
        let ratio = theirs.median / ours.median;
        println!("| {name} | {ours} | {theirs} | {ratio:.1} |");
    };
    compare("No-guess 30x16/99", |round| round.deal_ms);
    compare("Exact odds, mid-game expert", |round| round.odds_ms);

    // Two dense boards and the largest one are timed without the peer.
    for (width, height, mines, boards) in
        [(30, 16, 170, 200), (9, 9, 35, 200), (512, 512, 54_067, 1)]
    {
        let ours = (0..args.rounds)
            .map(|_| deal_ms(width, height, mines, boards))
            .collect::<Result<Summary>>()?;
        println!("| No-guess {width}x{height}/{mines} | {ours} | | |");
    }
    println!("\nThe largest difference from the peer's odds is {difference:.1e}.");
    Ok(())
}
