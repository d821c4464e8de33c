//! Measures how often following the solver's advice wins an expert game.

use std::time::Instant;

use anyhow::{Context, Result};
use sweepers_game::Preset;

use crate::expert;
use crate::stats::millis;

/// A 95% confidence interval reaches this many standard errors to each side.
const Z_95: f64 = 1.96;

#[derive(clap::Args)]
pub struct Args {
    /// Games for each kind of start. Game N has seed N.
    #[arg(long, default_value_t = 50_000)]
    games: u64,
}

pub fn run(&Args { games }: &Args) -> Result<()> {
    println!("| Start | Games | Wins | 95% interval | Time a game |\n|---|---|---|---|---|");
    let starts = [("a safe corner", (0, 0), 0), ("a zero at 3,3", (3, 3), 1)];
    for (name, (x, y), safe_radius) in starts {
        let start = Preset::EXPERT.size.cell(x, y).context("off the board")?;
        let began = Instant::now();
        let mut wins = 0_u32;
        for seed in 0..games {
            let layout = expert::deal(seed, start, safe_radius);
            if expert::play(&layout, start, |_| {})? {
                wins += 1;
            }
        }
        let game_ms = millis(began.elapsed()) / games as f64;

        let rate = f64::from(wins) / games as f64;
        let margin = Z_95 * (rate * (1.0 - rate) / games as f64).sqrt();
        let percent = 100.0 * rate;
        let low = 100.0 * (rate - margin);
        let high = 100.0 * (rate + margin);
        println!(
            "| {name} | {games} | {percent:.2}% | {low:.2}% to {high:.2}% | {game_ms:.1} ms |"
        );
    }
    Ok(())
}
