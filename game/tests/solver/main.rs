//! Tests the solver and what is built on it, mostly against implementations that are too simple to be
//! wrong. This file has the helpers that the tests share.
#![allow(clippy::unwrap_used)]

mod analysis;
mod bots;
mod files;
mod no_guess;
mod odds;
mod proofs;

use proptest::test_runner::{Config, RngSeed};
use sweepers_game::*;

/// A property test configuration that tries the same cases on every run.
fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Reads a position from rows of digits and `#`.
fn position(rows: &[impl AsRef<str>], mines: u32) -> Position {
    let text: Vec<_> = rows.iter().map(AsRef::as_ref).collect();
    PositionFile::read(text.join("\n").as_bytes())
        .unwrap()
        .position(mines)
}

/// The position on `layout` in which the safe cells for which `is_open` holds are open.
fn showing(layout: &Layout, is_open: impl Fn(Cell) -> bool) -> Position {
    let tile = |cell| {
        if is_open(cell) && !layout.is_mine(cell) {
            Tile::Open(layout.number(cell))
        } else {
            Tile::Hidden
        }
    };
    Position::new(layout.size(), layout.mine_count(), tile)
}

/// The hidden cells that the odds show to be safe.
fn safe_cells(position: &Position) -> Vec<Cell> {
    let odds = position.odds().unwrap();
    odds.iter()
        .filter(|&(_, risk)| risk == 0.0)
        .map(|(cell, _)| cell)
        .collect()
}

/// Deals a board for a first open at the given column and row, or else with a starting area.
fn deal(options: Options, first: Option<(u32, u32)>, seed: u32) -> Deal {
    let settings = Settings::new(options, &Source::Random).unwrap();
    let mut entropy = [0; 32];
    entropy[..4].copy_from_slice(&seed.to_le_bytes());
    let first = first.and_then(|(x, y)| settings.size().cell(x, y));
    DealRequest::new(&settings, first).fill(entropy).unwrap()
}
