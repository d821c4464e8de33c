//! Checks the world's guarantee that no sector needs a guess, by clearing a long row of them with a
//! solver that shares no code with the generator. It also shows how evenly the mines are spread
//! between a sector's edge and its middle.

use sweepers_game::Tile;
use sweepers_game::world::{SIDE, SectorId, WorldCell};

use super::field::InMemoryWorld;
use crate::stats::Summary;

const SEED: u8 = 1;
const DIGGER_ID: u64 = 1;
/// How many rings of cells are reported, counting inwards from a sector's edge.
const RINGS: i32 = 4;

/// # Panics
///
/// Panics if a sector needs a guess, or cannot be dealt.
pub fn run(sectors: i32) {
    let mut field = InMemoryWorld::new(SEED);
    let row: Vec<_> = (0..sectors).map(|x| SectorId { x, y: 0 }).collect();
    for &id in &row {
        field.clear(DIGGER_ID, id);
    }
    let percent = Summary::of(&row, |id| 100.0 * mine_density(&field, id.cells()));
    println!("{sectors} sectors were cleared without a guess. Mines, % of a sector: {percent}\n");

    println!("| Ring, from the edge | Its density, to its sector's |\n|---|---|");
    for ring in 0..RINGS {
        let ratio = Summary::of(&row, |id| {
            let ring_cells = id.cells().filter(|&cell| distance_to_edge(cell) == ring);
            mine_density(&field, ring_cells) / mine_density(&field, id.cells())
        });
        println!("| {} | {ratio} |", ring + 1);
    }
}

/// The fraction of these cells that are mines. In a cleared sector, every mine has a flag.
fn mine_density(field: &InMemoryWorld, cells: impl Iterator<Item = WorldCell>) -> f64 {
    let mut count = 0.0;
    let mut mines = 0.0;
    for cell in cells {
        count += 1.0;
        if field.tile(cell) == Tile::Flag {
            mines += 1.0;
        }
    }
    mines / count
}

/// How many cells lie between this one and the nearest edge of its sector.
fn distance_to_edge(cell: WorldCell) -> i32 {
    let (x, y) = cell.within();
    x.min(y).min(SIDE - 1 - x.max(y))
}
