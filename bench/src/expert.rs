//! Deals seeded expert boards, and lets the solver play them without a server.

use anyhow::Result;
use rand::SeedableRng;
use rand::rngs::ChaCha12Rng;
use rand::seq::SliceRandom;
use sweepers_game::{Cell, Layout, Position, Preset, Tile};

/// Deals an expert board that has no mine within `safe_radius` of `start`.
pub fn deal(seed: u64, start: Cell, safe_radius: u32) -> Layout {
    let Preset { size, mines, .. } = Preset::EXPERT;
    let mut candidates: Vec<_> = size
        .cells()
        .filter(|&cell| size.distance(cell, start) > safe_radius)
        .collect();
    let mut rng = ChaCha12Rng::seed_from_u64(seed);
    let (chosen, _) = candidates.partial_shuffle(&mut rng, mines as usize);
    Layout::new(size, chosen.iter().copied())
}

/// Opens `start` and then follows the solver's advice. Returns whether that wins the game.
/// `on_position` is called with each position on the way.
pub fn play(layout: &Layout, start: Cell, mut on_position: impl FnMut(&Position)) -> Result<bool> {
    let size = layout.size();
    let mut tiles = vec![Tile::Hidden; size.area() as usize];
    let mut to_open = vec![start];
    loop {
        while let Some(cell) = to_open.pop() {
            if layout.is_mine(cell) {
                return Ok(false);
            }
            let number = layout.number(cell);
            let was_open = tiles[cell.index()].is_open();
            tiles[cell.index()] = Tile::Open(number);
            if !was_open && number == 0 {
                to_open.extend(size.neighbors(cell));
            }
        }
        let position = Position::new(size, layout.mine_count(), |cell| tiles[cell.index()]);
        on_position(&position);
        let (safe_cells, _mines) = position.obvious(true)?;
        to_open = safe_cells;
        if to_open.is_empty() {
            match position.advise(start)? {
                Some(advice) => to_open.push(advice.cell()),
                None => return Ok(true),
            }
        }
    }
}
