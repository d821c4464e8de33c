//! Generates the mines of a sector from the world's secret and the sector's coordinates.
//!
//! A sector does not depend on any other, so sectors can be dealt in any order, and the same sector
//! always comes out the same. Existing worlds rely on that: the random draws in this file, and in the
//! no-guess generator, must keep their exact kind and order.

use std::ops::Range;

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::coordinates::{SIDE, SectorId};
use super::sector::Sector;
use crate::board::cell_set::CellSet;
use crate::{Cell, Layout, Size, solver};

const SECTOR_SIZE: Size = Size {
    width: SIDE as u32,
    height: SIDE as u32,
};
/// The lowest share of a sector's cells that are mines.
const MIN_DENSITY: f64 = 0.14;
const MAX_DENSITY: f64 = 0.21;
/// The distance, in sectors, between the points at which a random density level is drawn. The
/// density also rises from the minimum over this distance from the origin.
const DENSITY_SPACING: i32 = 8;
/// Levels are drawn from this range and later clamped to between 0 and 1, so that both the lowest and
/// the highest density are common.
const DENSITY_LEVELS: Range<f64> = -0.25..1.25;
/// The column and the row of a starting cell are in the middle half of its sector.
const START_RANGE: Range<u32> = SECTOR_SIZE.width / 4..SECTOR_SIZE.width * 3 / 4;
/// The most cells that a starting area may open, whatever the neighbouring sectors hold.
const MAX_STARTING_AREA: usize = 200;
/// Nearly every sector succeeds at the first attempt.
const MAX_ATTEMPTS: u32 = 1_000;

/// The secret from which all of a world's mines are derived.
#[derive(Clone, Copy)]
pub struct WorldSecret(pub [u8; 32]);

/// What a stream of random numbers is for. The values are part of how worlds are generated.
#[derive(Clone, Copy)]
enum RngPurpose {
    Mines = 0,
    Density = 1,
}

impl WorldSecret {
    /// A random generator with a separate stream for each purpose and each pair of coordinates.
    fn rng(&self, purpose: RngPurpose, x: i32, y: i32) -> ChaCha8Rng {
        // The stream's number has 2 bits for the purpose, and 31 for each coordinate.
        let low_31_bits = |coordinate: i32| u64::from(coordinate as u32 & 0x7fff_ffff);
        let mut rng = ChaCha8Rng::from_seed(self.0);
        rng.set_stream((purpose as u64) << 62 | low_31_bits(x) << 31 | low_31_bits(y));
        rng
    }

    /// The share of a sector's cells that are mines.
    ///
    /// It varies smoothly across the world, as value noise: a random level is drawn at each point of
    /// a coarse grid, and a sector interpolates between the four points around it.
    fn density(&self, SectorId { x, y }: SectorId) -> f64 {
        let grid_x = x.div_euclid(DENSITY_SPACING);
        let grid_y = y.div_euclid(DENSITY_SPACING);
        let level_at = |dx, dy| {
            self.rng(RngPurpose::Density, grid_x + dx, grid_y + dy)
                .random_range(DENSITY_LEVELS)
        };
        let spacing = f64::from(DENSITY_SPACING);
        let interpolate = |from: f64, to: f64, coordinate: i32| {
            from + (to - from) * f64::from(coordinate.rem_euclid(DENSITY_SPACING)) / spacing
        };
        let above = interpolate(level_at(0, 0), level_at(1, 0), x);
        let below = interpolate(level_at(0, 1), level_at(1, 1), x);
        let level = interpolate(above, below, y).clamp(0.0, 1.0);
        // Sectors near the origin, where a world begins, are easier.
        let remoteness = (f64::from(x).hypot(y.into()) / spacing).min(1.0);
        MIN_DENSITY + (MAX_DENSITY - MIN_DENSITY) * level * remoteness
    }

    /// Generates a sector, which takes milliseconds and always gives the same result. It returns
    /// `None` if every attempt fails, which is not expected to happen.
    pub fn deal(&self, id: SectorId) -> Option<Sector> {
        let mut rng = self.rng(RngPurpose::Mines, id.x, id.y);
        let density = self.density(id);
        (0..MAX_ATTEMPTS).find_map(|_| try_deal(density, &mut rng))
    }
}

/// One attempt at a sector that needs no guess and whose starting area is small enough.
fn try_deal(density: f64, rng: &mut ChaCha8Rng) -> Option<Sector> {
    let x = rng.random_range(START_RANGE);
    let y = rng.random_range(START_RANGE);
    let start = SECTOR_SIZE.cell(x, y)?;
    let random_layout = scatter_mines(density, start, rng);
    let layout = solver::make_sector_no_guess(&random_layout, start, rng)?;

    let mut seen = CellSet::new(SECTOR_SIZE);
    let mut starting_area = Vec::new();
    layout.flood(start, &mut starting_area, |cell| seen.insert(cell));
    (starting_area.len() <= MAX_STARTING_AREA).then(|| Sector::asleep(&layout, (x, y)))
}

/// Places mines at random, with the same density in each ring of the sector, and none on or next to
/// `start`.
fn scatter_mines(density: f64, start: Cell, rng: &mut ChaCha8Rng) -> Layout {
    let mut mines = Vec::new();
    for ring in 0..=solver::INNERMOST_RING {
        let mut cells: Vec<_> = SECTOR_SIZE
            .cells()
            .filter(|&cell| solver::ring_of(SECTOR_SIZE, cell) == ring)
            .collect();
        let mine_count = (cells.len() as f64 * density).round() as usize;
        cells.retain(|&cell| SECTOR_SIZE.distance(cell, start) > 1);
        let (chosen, _) = cells.partial_shuffle(rng, mine_count);
        mines.extend_from_slice(chosen);
    }
    Layout::new(SECTOR_SIZE, mines)
}
