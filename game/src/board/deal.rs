//! Laying mines. A room asks with an [`Order`], so that the work can run on another thread.

use std::fmt;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha12Rng;
use serde::{Deserialize, Serialize};

use crate::board::cell_set::CellSet;
use crate::{Cell, Difficulty, Layout, Settings, Size};

/// Cells looked at, over all boards, in the search for one with a starting area.
const START_SEARCH_CELLS: u32 = 1 << 21;

/// Cells of all the fresh boards that are tried for one that needs no guess.
const NO_GUESS_SEARCH_CELLS: u32 = 1 << 21;

/// Boards that are compared, at most, for one whose starting area is small enough.
const START_CANDIDATES: usize = 32;

/// Boards that are dealt, at most, in the search for one of a given difficulty. A day's difficulty is
/// common enough that this many never run out in practice.
const DIFFICULTY_SEARCH_DEALS: usize = 20_000;

/// Where a room's boards come from.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Source {
    /// Fresh entropy for each board.
    Random,
    /// A stage's board follows from this, its number and the settings, and from the first open where
    /// that lays the mines.
    Seed(u64),
    /// This board on every stage.
    Layout(Layout),
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Random {
            "Random"
        } else {
            "Prepared"
        })
    }
}

/// How play on a new board begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opening {
    /// With nothing open and nothing protected.
    Blind,
    /// With a zero and its flood, which leave half of the safe cells where the board allows.
    Area,
    /// With a player's open of this cell.
    At(Cell),
}

/// A request for a board.
#[derive(Clone, PartialEq, Eq)]
pub struct Order {
    pub(crate) size: Size,
    pub(crate) mines: u32,
    pub(crate) no_guess: bool,
    pub(crate) hard: bool,
    pub(crate) opening: Opening,
    /// The room's seed and the stage's number.
    pub(crate) seed: Option<(u64, u32)>,
    /// The figures that the board must have, if it is a daily board.
    pub(crate) difficulty: Option<Difficulty>,
}

/// A board that fills an [`Order`].
#[derive(Clone, Debug)]
pub struct Deal {
    /// The mines.
    pub layout: Layout,
    /// The zero that the server opens, if the order was for a starting area and one fits.
    pub start: Option<Cell>,
}

/// The generator used up its steps. Within the limits that settings allow, it is not expected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no board that needs no guess was found; try again")]
pub struct DealError;

impl Order {
    /// Asks for a board on which `first` is opened first, or without it for one with a starting
    /// area. Rooms make their own orders; this is for tools.
    pub fn new(settings: &Settings, first: Option<Cell>) -> Self {
        let opening = first
            .filter(|cell| cell.0 < settings.size().area())
            .map_or(Opening::Area, Opening::At);
        Self {
            size: settings.size(),
            mines: settings.mines,
            no_guess: settings.no_guess,
            hard: settings.hard,
            opening,
            seed: None,
            difficulty: None,
        }
    }

    /// The board's shape, which is the measure of the work.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Makes the board, from the room's seed if it has one and otherwise from `entropy`.
    pub fn fill(&self, entropy: [u8; 32]) -> Result<Deal, DealError> {
        let rng = &mut match self.seed {
            Some((seed, stage)) => {
                let mut rng = ChaCha12Rng::seed_from_u64(seed);
                rng.set_stream(stage.into());
                rng
            }
            None => ChaCha12Rng::from_seed(entropy),
        };
        let Some(difficulty) = self.difficulty else {
            return self.any_board(rng);
        };
        for _ in 0..DIFFICULTY_SEARCH_DEALS {
            let deal = self.any_board(rng)?;
            if Difficulty::of(&deal.layout) == difficulty {
                return Ok(deal);
            }
        }
        Err(DealError)
    }

    fn any_board(&self, rng: &mut ChaCha12Rng) -> Result<Deal, DealError> {
        Ok(match self.opening {
            _ if self.no_guess => self.without_guesses(rng).ok_or(DealError)?,
            Opening::Blind => Deal {
                layout: self.scatter(None, rng),
                start: None,
            },
            Opening::At(cell) => Deal {
                layout: self.scatter(Some(cell), rng),
                start: None,
            },
            Opening::Area => self.with_starting_area(rng),
        })
    }

    /// Spreads the mines evenly, sparing `first` and, if there is room, its neighbours.
    fn scatter(&self, first: Option<Cell>, rng: &mut ChaCha12Rng) -> Layout {
        let spared: Vec<_> = first.map_or(Vec::new(), |first| {
            let block: Vec<_> = self.size.block(first, 1).collect();
            if self.mines as usize + block.len() <= self.size.area() as usize {
                block
            } else {
                vec![first]
            }
        });
        let mut cells: Vec<_> = self
            .size
            .cells()
            .filter(|cell| !spared.contains(cell))
            .collect();
        let (mines, _) = cells.partial_shuffle(rng, self.mines as usize);
        Layout::new(self.size, mines.iter().copied())
    }

    fn without_guesses(&self, rng: &mut ChaCha12Rng) -> Option<Deal> {
        let first = if let Opening::At(cell) = self.opening {
            Some(cell)
        } else {
            None
        };
        let mut boards = (0..(NO_GUESS_SEARCH_CELLS / self.size.area()).min(if self.hard {
            20_000
        } else {
            1_000
        }))
            .filter_map(|_| {
                let start = first.unwrap_or_else(|| Cell(rng.random_range(..self.size.area())));
                Some((
                    crate::solver::generate(
                        &self.scatter(Some(start), rng),
                        start,
                        self.hard,
                        rng,
                    )?,
                    start,
                ))
            });
        match first {
            Some(_) => boards.next().map(|(layout, _)| Deal {
                layout,
                start: None,
            }),
            None => with_most_left(boards),
        }
    }

    fn with_starting_area(&self, rng: &mut ChaCha12Rng) -> Deal {
        let mut cells: Vec<_> = self.size.cells().collect();
        // Plain boards come first because they favour no cell. Dense ones rarely have a zero,
        // so the second half of the tries makes room for one.
        let tries = (START_SEARCH_CELLS / self.size.area()).min(64);
        let boards = (0..tries).filter_map(|attempt| {
            cells.shuffle(rng);
            let layout = self.scatter(Some(cells[0]).filter(|_| attempt >= tries / 2), rng);
            // Another opening of the same board comes before another board, which would favour those
            // whose mines lie in the middle.
            let mut zeros = cells.iter().copied().filter(|&cell| layout.is_zero(cell));
            let first = zeros.next()?;
            let (area, left) = flood(&layout, first);
            let other = zeros.find(|&zero| !leaves_enough(&layout, left) && !area.contains(zero));
            Some((layout, other.unwrap_or(first)))
        });
        with_most_left(boards).unwrap_or_else(|| Deal {
            layout: self.scatter(None, rng),
            start: None,
        })
    }
}

/// The first board whose start leaves half of its safe cells hidden, or else the one that leaves the
/// most. A start that clears its board is none.
fn with_most_left(boards: impl Iterator<Item = (Layout, Cell)>) -> Option<Deal> {
    let measured = boards.map(|(layout, start)| (flood(&layout, start).1, layout, start));
    let mut best: Option<(u32, Deal)> = None;
    for (left, layout, start) in measured
        .filter(|(left, ..)| *left > 0)
        .take(START_CANDIDATES)
    {
        let is_enough = leaves_enough(&layout, left);
        if best.as_ref().is_none_or(|(most, _)| left > *most) {
            best = Some((
                left,
                Deal {
                    layout,
                    start: Some(start),
                },
            ));
        }
        if is_enough {
            break;
        }
    }
    best.map(|(_, deal)| deal)
}

fn leaves_enough(layout: &Layout, left: u32) -> bool {
    2 * left >= layout.safe_count()
}

/// The cells that a flood from `start` opens, and how many safe ones it leaves.
fn flood(layout: &Layout, start: Cell) -> (CellSet, u32) {
    let (mut seen, mut reached) = (CellSet::new(layout.size()), Vec::new());
    layout.flood(start, &mut reached, |cell| seen.insert(cell));
    (seen, layout.safe_count() - reached.len() as u32)
}

impl fmt::Debug for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Order({}, {} mines)", self.size, self.mines)
    }
}
