//! A long row of sectors, each cleared by a deducer that shares no code with the generator.

use sweepers_game::Tile;
use sweepers_game::world::{SIDE, SectorId, Spot};

use super::field::Field;
use crate::stats::Spread;

const RINGS: i32 = 4;

/// The deducer panics if it would have to guess, and the field if a sector cannot be dealt.
pub fn run(sectors: i32) {
    let (mut field, row) = (Field::new(1), (0..sectors).map(|x| SectorId { x, y: 0 }));
    row.clone().for_each(|id| field.clear(1, id));
    let density = |id: SectorId, counts: &dyn Fn(Spot) -> bool| {
        let cells = id.spots().filter(|&spot| counts(spot));
        cells
            .clone()
            .filter(|&spot| field.tile(spot) == Tile::Flag)
            .count() as f64
            / cells.count() as f64
    };
    let whole: Spread = row
        .clone()
        .map(|id| 100.0 * density(id, &|_| true))
        .collect();
    println!("{sectors} sectors were cleared without a guess. Mines, % of a sector: {whole}\n");
    println!("| Ring, from the edge | Its density, to its sector's |\n|---|---|");
    for ring in 0..RINGS {
        let is_in_ring = |spot: Spot| {
            let (x, y) = spot.within();
            x.min(y).min(SIDE - 1 - x.max(y)) == ring
        };
        let ratios: Spread = row
            .clone()
            .map(|id| density(id, &is_in_ring) / density(id, &|_| true))
            .collect();
        println!("| {} | {ratios} |", ring + 1);
    }
}
