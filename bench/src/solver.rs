//! No-guess boards and exact odds on one thread, in turn with the peer.

use std::hint::black_box;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use sweepers_game::{Cell, Mode, Options, Order, Position, Preset, Settings, Source, Tile};

use crate::stats::Spread;
use crate::wins;

const POSITIONS: usize = 200;
const BOARDS: usize = 200;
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

fn mean_ms(count: usize, mut work: impl FnMut(usize) -> Result<()>) -> Result<f64> {
    let began = Instant::now();
    (0..count).try_for_each(&mut work)?;
    Ok(began.elapsed().as_secs_f64() * 1e3 / count as f64)
}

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
    let order = Order::new(&settings, settings.size().cell(width / 2, height / 2));
    mean_ms(boards, |_| {
        Ok(order.fill(rand::random()).map(|deal| _ = black_box(deal))?)
    })
}

/// From each seeded game that gets so far, the first position with half of its safe cells open.
fn mid_games(start: Cell) -> Result<Vec<Position>> {
    let mut positions = Vec::new();
    for seed in 0..10 * POSITIONS as u64 {
        let mut found = None;
        wins::play(&wins::expert(seed, start, 1), start, |position| {
            if found.is_none()
                && position
                    .size()
                    .cells()
                    .filter(|&cell| position.tile(cell).is_open())
                    .count()
                    > 190
            {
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

fn ask_peer(args: &Args, positions: &[Position]) -> Result<Value> {
    let number = |tile| {
        if let Tile::Open(number) = tile {
            number
        } else {
            PEER_HIDDEN
        }
    };
    let rows = |position: &Position| {
        let cells: Vec<_> = position
            .size()
            .cells()
            .map(|cell| number(position.tile(cell)))
            .collect();
        cells
            .chunks(position.size().width() as usize)
            .map(<[u8]>::to_vec)
            .collect::<Vec<_>>()
    };
    let work =
        json!({"boards": BOARDS, "positions": positions.iter().map(rows).collect::<Vec<_>>()});
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/peers/solver.py");
    let mut peer = Command::new(&args.python)
        .arg(script)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    peer.stdin
        .take()
        .context("no pipe")?
        .write_all(work.to_string().as_bytes())?;
    serde_json::from_slice(&peer.wait_with_output()?.stdout).context("the peer failed")
}

pub fn run(args: &Args) -> Result<()> {
    let positions = mid_games(Preset::EXPERT.size.cell(3, 3).context("off the board")?)?;
    let (mut rounds, mut difference) = (Vec::new(), 0.0_f64);
    for _ in 0..args.rounds {
        let peer = ask_peer(args, &positions)?;
        let theirs = |key: &str| peer[key].as_f64().unwrap_or(f64::NAN);
        let odds_ms = mean_ms(positions.len(), |at| {
            Ok(positions[at].odds().map(|odds| _ = black_box(odds))?)
        })?;
        rounds.push([
            deal_ms(30, 16, 99, BOARDS)?,
            theirs("retry_ms").min(theirs("adjust_ms")),
            odds_ms,
            theirs("odds_ms"),
        ]);
        for (at, position) in positions.iter().enumerate() {
            let odds = position.odds()?;
            ensure!(odds.is_exact(), "position {at} was only estimated");
            let apart = |(cell, chance): (Cell, f64)| {
                (chance - peer["odds"][at][cell.index()].as_f64().unwrap_or(-1.0)).abs()
            };
            difference = odds.iter().map(apart).fold(difference, f64::max);
        }
    }
    println!("| Work | Sweepers, ms | ms_toollib, ms | Times faster |\n|---|---|---|---|");
    for (name, column) in [("No-guess 30x16/99", 0), ("Exact odds, mid-game expert", 2)] {
        let [ours, theirs] = [column, column + 1]
            .map(|column| rounds.iter().map(|round| round[column]).collect::<Spread>());
        println!(
            "| {name} | {ours} | {theirs} | {:.1} |",
            theirs.median / ours.median
        );
    }
    for (width, height, mines, boards) in
        [(30, 16, 170, 200), (9, 9, 35, 200), (512, 512, 54_067, 1)]
    {
        let ours = (0..args.rounds)
            .map(|_| deal_ms(width, height, mines, boards))
            .collect::<Result<Spread>>()?;
        println!("| No-guess {width}x{height}/{mines} | {ours} | | |");
    }
    println!("\nThe largest difference from the peer's odds is {difference:.1e}.");
    Ok(())
}
