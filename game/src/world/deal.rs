//! Dealing a sector by itself, from the world's secret and its place.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::place::{SIDE, SectorId};
use super::sector::Sector;
use crate::{Cell, Layout, Size, solver};

const SIZE: Size = Size {
    width: SIDE as u32,
    height: SIDE as u32,
};
const GENTLEST: f64 = 0.14;
const DENSEST: f64 = 0.21;
/// In sectors: how far apart the densities are drawn, and from how far out they apply in full.
const DRIFT: i32 = 8;
/// A starting area takes at most so many cells, whatever lies beyond the seams.
const LARGEST_START: usize = 200;
/// Nearly every sector comes from its first board.
const BOARDS_TRIED: u32 = 1_000;

/// What a world's mines follow from.
#[derive(Clone, Copy)]
pub struct Secret(pub [u8; 32]);

impl Secret {
    /// Each `purpose` and place has dice of its own.
    fn dice(&self, purpose: u64, x: i32, y: i32) -> ChaCha8Rng {
        let (mut dice, coordinate) = (ChaCha8Rng::from_seed(self.0), |it: i32| {
            u64::from(it as u32 & 0x7fff_ffff)
        });
        dice.set_stream(purpose << 62 | coordinate(x) << 31 | coordinate(y));
        dice
    }

    /// The share of a sector's cells that are mines.
    fn density(&self, SectorId { x, y }: SectorId) -> f64 {
        // Drawn too wide and then cut, so that both ends are common.
        let drawn = |dx, dy| {
            self.dice(1, x.div_euclid(DRIFT) + dx, y.div_euclid(DRIFT) + dy)
                .random_range(-0.25..1.25)
        };
        let between = |from: f64, to: f64, at: i32| {
            from + (to - from) * f64::from(at.rem_euclid(DRIFT)) / f64::from(DRIFT)
        };
        let level = between(
            between(drawn(0, 0), drawn(1, 0), x),
            between(drawn(0, 1), drawn(1, 1), x),
            y,
        );
        let remoteness = (f64::from(x).hypot(y.into()) / f64::from(DRIFT)).min(1.0);
        GENTLEST + (DENSEST - GENTLEST) * level.clamp(0.0, 1.0) * remoteness
    }

    /// The same each time. It takes milliseconds, and `None` is not expected.
    pub fn deal(&self, id: SectorId) -> Option<Sector> {
        let (mut dice, density) = (self.dice(0, id.x, id.y), self.density(id));
        (0..BOARDS_TRIED).find_map(|_| {
            let [x, y] = [(); 2].map(|()| dice.random_range(SIZE.width / 4..SIZE.width * 3 / 4));
            let start = SIZE.cell(x, y)?;
            let layout =
                solver::generate_for_sector(&scatter(density, start, &mut dice), start, &mut dice)?;
            let (mut is_open, mut opened) = (vec![false; SIZE.area() as usize], Vec::new());
            layout.flood(start, &mut opened, |cell| {
                !std::mem::replace(&mut is_open[cell.index()], true)
            });
            (is_open.iter().filter(|&&it| it).count() <= LARGEST_START)
                .then(|| Sector::asleep(&layout, (x, y)))
        })
    }
}

/// Gives each ring its share, and keeps clear of `start`.
fn scatter(density: f64, start: Cell, dice: &mut ChaCha8Rng) -> Layout {
    let mut mines = Vec::new();
    for ring in 0..=solver::EVEN_RINGS {
        let (cells, is_free) = (
            SIZE.cells()
                .filter(|&cell| solver::ring(SIZE, cell) == ring),
            |&cell: &Cell| SIZE.distance(cell, start) > 1,
        );
        let (count, mut free) = (
            (cells.clone().count() as f64 * density).round() as usize,
            Vec::from_iter(cells.filter(is_free)),
        );
        mines.extend_from_slice(free.partial_shuffle(dice, count).0);
    }
    Layout::new(SIZE, mines)
}
