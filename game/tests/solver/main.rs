//! The solver, against implementations that are too simple to be wrong.
#![allow(clippy::unwrap_used)]

mod coach;
mod files;
mod no_guess;
mod odds;

use proptest::test_runner::{Config, RngSeed};
use sweepers_game::*;

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn position(rows: &[impl AsRef<str>], mines: u32) -> Position {
    let text: Vec<_> = rows.iter().map(AsRef::as_ref).collect();
    PositionFile::read(text.join("\n").as_bytes())
        .unwrap()
        .position(mines)
}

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

fn deal(options: Options, first: Option<(u32, u32)>, seed: u32) -> Deal {
    let settings = Settings::new(options, &Source::Random).unwrap();
    let mut entropy = [0; 32];
    entropy[..4].copy_from_slice(&seed.to_le_bytes());
    Order::new(
        &settings,
        first.and_then(|(x, y)| settings.size().cell(x, y)),
    )
    .fill(entropy)
    .unwrap()
}
