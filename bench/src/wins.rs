//! How often the solver's advice wins expert.

use std::time::Instant;

use anyhow::{Context, Result};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha12Rng;
use sweepers_game::{Cell, Layout, Position, Preset, Tile};

#[derive(clap::Args)]
pub struct Args {
    /// Games for each kind of start. Game N has seed N.
    #[arg(long, default_value_t = 50_000)]
    games: u64,
}

/// An expert board without a mine within `radius` of `start`.
pub fn expert(seed: u64, start: Cell, radius: u32) -> Layout {
    let Preset { size, mines, .. } = Preset::EXPERT;
    let mut cells: Vec<_> = size
        .cells()
        .filter(|&cell| size.distance(cell, start) > radius)
        .collect();
    Layout::new(
        size,
        cells
            .partial_shuffle(&mut ChaCha12Rng::seed_from_u64(seed), mines as usize)
            .0
            .iter()
            .copied(),
    )
}

/// Plays from `start`, and returns whether that wins. `watch` sees each position on the way.
pub fn play(layout: &Layout, start: Cell, mut watch: impl FnMut(&Position)) -> Result<bool> {
    let size = layout.size();
    let (mut tiles, mut to_open) = (vec![Tile::Hidden; size.area() as usize], vec![start]);
    loop {
        while let Some(cell) = to_open.pop() {
            if layout.is_mine(cell) {
                return Ok(false);
            }
            let number = layout.number(cell);
            if !std::mem::replace(&mut tiles[cell.index()], Tile::Open(number)).is_open()
                && number == 0
            {
                to_open.extend(size.neighbors(cell));
            }
        }
        let position = Position::new(size, layout.mine_count(), |cell| tiles[cell.index()]);
        watch(&position);
        to_open = position.obvious(true)?.0;
        if to_open.is_empty() {
            match position.advise(start)? {
                Some(advice) => to_open.push(advice.cell()),
                None => return Ok(true),
            }
        }
    }
}

pub fn run(&Args { games }: &Args) -> Result<()> {
    println!("| Start | Games | Wins | 95% interval | Time a game |\n|---|---|---|---|---|");
    for (name, (x, y), radius) in [("a safe corner", (0, 0), 0), ("a zero at 3,3", (3, 3), 1)] {
        let (start, began, mut wins) = (
            Preset::EXPERT.size.cell(x, y).context("off the board")?,
            Instant::now(),
            0_u32,
        );
        for seed in 0..games {
            wins += u32::from(play(&expert(seed, start, radius), start, |_| {})?);
        }
        let rate = f64::from(wins) / games as f64;
        let margin = 1.96 * (rate * (1.0 - rate) / games as f64).sqrt();
        let [rate, low, high] = [rate, rate - margin, rate + margin].map(|share| share * 100.0);
        let each = began.elapsed().as_secs_f64() * 1e3 / games as f64;
        println!("| {name} | {games} | {rate:.2}% | {low:.2}% to {high:.2}% | {each:.1} ms |");
    }
    Ok(())
}
