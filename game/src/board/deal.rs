//! Deals a room's board, which means choosing where its mines go.
//!
//! A no-guess board can take a while to generate. So a room does not deal for itself: it describes
//! the board in a [`DealRequest`], which its caller can fill on another thread. A seeded room must always
//! get the same boards, so the random draws here must keep their order.

use std::fmt;

use rand::rngs::ChaCha12Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::board::cell_set::CellSet;
use crate::{Cell, Difficulty, Layout, Settings, Size, solver};

/// A search tries only as many boards as have this many cells in all, so that a large board gets
/// fewer tries than a small one.
const MAX_SEARCH_CELLS: u32 = 1 << 21;
/// The most boards that are tried in the search for one with a starting area.
const MAX_STARTING_AREA_TRIES: u32 = 64;
/// The most random boards that are handed to the no-guess generator.
const MAX_NO_GUESS_TRIES: u32 = 1_000;
/// The same for a hard board, at which the generator fails much more often.
const MAX_HARD_TRIES: u32 = 20_000;
/// The most boards that are compared in the search for one whose starting area is small enough.
const MAX_START_CANDIDATES: usize = 32;
/// The most boards that are dealt in the search for one of a given difficulty. A day's difficulty is
/// common enough that this many never run out in practice.
const MAX_DIFFICULTY_TRIES: usize = 20_000;

/// Where a room's boards come from.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Source {
    /// Each board is made from fresh entropy.
    Random,
    /// A stage's board is determined by this seed, the stage's number and the settings. In a mode
    /// where the mines are laid at the first open, it also depends on that cell.
    Seed(u64),
    /// Every stage uses this board.
    Layout(Layout),
}

/// Shows neither the seed nor the layout, since they give the mines away.
impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Random => "Random",
            Self::Seed(_) | Self::Layout(_) => "Prepared",
        })
    }
}

/// How play on a new board begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StartRule {
    /// Nothing is open, and any cell may be a mine.
    Blind,
    /// The server opens a starting area: a zero and its flood. If the board allows, that leaves at
    /// least half of the safe cells hidden.
    Area,
    /// A player has opened this cell, so it must be safe.
    At(Cell),
}

/// A request for a board.
#[derive(Clone, PartialEq, Eq)]
pub struct DealRequest {
    pub(crate) size: Size,
    pub(crate) mines: u32,
    pub(crate) no_guess: bool,
    pub(crate) hard: bool,
    pub(crate) opening: StartRule,
    /// The room's seed and the stage's number, if the room has a seed.
    pub(crate) seed: Option<(u64, u32)>,
    /// The figures that the board must have, if it is a daily board.
    pub(crate) difficulty: Option<Difficulty>,
}

/// A board that fills a [`DealRequest`].
#[derive(Clone, Debug)]
pub struct Deal {
    /// The mines.
    pub layout: Layout,
    /// The zero that the server opens, if the order was for a starting area and one fits.
    pub start: Option<Cell>,
}

/// The generator used up its tries. This is not expected to happen with valid settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no board that needs no guess was found; try again")]
pub struct DealError;

impl DealRequest {
    /// Asks for a board on which the player opens `first`, or for one with a starting area if that
    /// is `None`. This is for tools, since rooms make their own requests.
    pub fn new(settings: &Settings, first: Option<Cell>) -> Self {
        let opening = first
            .filter(|cell| cell.0 < settings.size().area())
            .map_or(StartRule::Area, StartRule::At);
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

    /// The board's size, from which a caller can estimate how much work dealing it is.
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
            return self.deal(rng);
        };
        for _ in 0..MAX_DIFFICULTY_TRIES {
            let deal = self.deal(rng)?;
            if Difficulty::of(&deal.layout) == difficulty {
                return Ok(deal);
            }
        }
        Err(DealError)
    }

    /// Deals a board of any difficulty.
    fn deal(&self, rng: &mut ChaCha12Rng) -> Result<Deal, DealError> {
        if self.no_guess {
            return self.deal_no_guess(rng).ok_or(DealError);
        }
        Ok(match self.opening {
            StartRule::Blind => Deal::without_start(self.scatter_mines(None, rng)),
            StartRule::At(cell) => Deal::without_start(self.scatter_mines(Some(cell), rng)),
            StartRule::Area => self.deal_with_starting_area(rng),
        })
    }

    /// How many boards a search may try: `limit`, or fewer if the board is large.
    fn tries(&self, limit: u32) -> u32 {
        limit.min(MAX_SEARCH_CELLS / self.size.area())
    }

    /// Places the mines uniformly at random. It spares `first`, and also the neighbours of `first` if
    /// there is room.
    fn scatter_mines(&self, first: Option<Cell>, rng: &mut ChaCha12Rng) -> Layout {
        let mut spared = Vec::new();
        if let Some(first) = first {
            spared.extend(self.size.block(first, 1));
            let has_room = self.mines as usize + spared.len() <= self.size.area() as usize;
            if !has_room {
                spared = vec![first];
            }
        }
        let mut cells: Vec<_> = self
            .size
            .cells()
            .filter(|cell| !spared.contains(cell))
            .collect();
        let (mines, _) = cells.partial_shuffle(rng, self.mines as usize);
        Layout::new(self.size, mines.iter().copied())
    }

    fn deal_no_guess(&self, rng: &mut ChaCha12Rng) -> Option<Deal> {
        let limit = if self.hard {
            MAX_HARD_TRIES
        } else {
            MAX_NO_GUESS_TRIES
        };
        let mut tries = 0..self.tries(limit);
        match self.opening {
            StartRule::At(first) => {
                let layout = tries.find_map(|_| self.try_no_guess(first, rng))?;
                Some(Deal::without_start(layout))
            }
            // A board can only be free of guesses from a known start, so both get a starting area.
            StartRule::Blind | StartRule::Area => {
                choose_small_starting_area(tries.filter_map(|_| {
                    let start = Cell(rng.random_range(..self.size.area()));
                    Some((self.try_no_guess(start, rng)?, start))
                }))
            }
        }
    }

    /// One try at a board that needs no guess from `start`.
    fn try_no_guess(&self, start: Cell, rng: &mut ChaCha12Rng) -> Option<Layout> {
        let layout = self.scatter_mines(Some(start), rng);
        solver::make_no_guess(&layout, start, self.hard, rng)
    }

    /// Deals a board with a starting area, or one without if none is found.
    fn deal_with_starting_area(&self, rng: &mut ChaCha12Rng) -> Deal {
        let mut cells: Vec<_> = self.size.cells().collect();
        let tries = self.tries(MAX_STARTING_AREA_TRIES);
        let candidates = (0..tries).filter_map(|attempt| {
            cells.shuffle(rng);
            // Purely random boards come first, because they favour no cell. But a dense board rarely
            // has a zero, so the second half of the tries makes room for one.
            let forced_zero = (attempt >= tries / 2).then_some(cells[0]);
            let layout = self.scatter_mines(forced_zero, rng);
            let start = choose_start(&layout, &cells)?;
            Some((layout, start))
        });
        choose_small_starting_area(candidates)
            .unwrap_or_else(|| Deal::without_start(self.scatter_mines(None, rng)))
    }
}

impl Deal {
    fn without_start(layout: Layout) -> Self {
        Self {
            layout,
            start: None,
        }
    }
}

/// Picks the first zero among `shuffled_cells` to start from. If it opens too much, this picks a zero
/// of another opening instead, where there is one. Going straight to another board would favour
/// boards whose mines lie in the middle.
fn choose_start(layout: &Layout, shuffled_cells: &[Cell]) -> Option<Cell> {
    let mut zeros = shuffled_cells
        .iter()
        .copied()
        .filter(|&cell| layout.is_zero(cell));
    let first = zeros.next()?;
    let area = StartingArea::of(layout, first);
    if area.is_small_enough {
        return Some(first);
    }
    let in_other_opening = zeros.find(|&zero| !area.cells.contains(zero));
    Some(in_other_opening.unwrap_or(first))
}

/// Takes boards with their starting cells, and returns the first whose starting area is small enough,
/// or else the one that leaves most to play. A board that its starting area clears is never chosen.
fn choose_small_starting_area(candidates: impl Iterator<Item = (Layout, Cell)>) -> Option<Deal> {
    let playable = candidates
        .map(|(layout, start)| (StartingArea::of(&layout, start), layout, start))
        .filter(|(area, ..)| area.safe_left > 0);
    let mut best = None;
    let mut most_safe_left = 0;
    for (area, layout, start) in playable.take(MAX_START_CANDIDATES) {
        if area.safe_left > most_safe_left {
            most_safe_left = area.safe_left;
            best = Some(Deal {
                layout,
                start: Some(start),
            });
        }
        if area.is_small_enough {
            break;
        }
    }
    best
}

/// What a flood from a starting cell opens.
struct StartingArea {
    cells: CellSet,
    /// How many safe cells it leaves hidden.
    safe_left: u32,
    /// Whether that is at least half of the board's safe cells.
    is_small_enough: bool,
}

impl StartingArea {
    fn of(layout: &Layout, start: Cell) -> Self {
        let mut cells = CellSet::new(layout.size());
        let mut reached = Vec::new();
        layout.flood(start, &mut reached, |cell| cells.insert(cell));
        let safe_left = layout.safe_count() - reached.len() as u32;
        Self {
            cells,
            safe_left,
            is_small_enough: 2 * safe_left >= layout.safe_count(),
        }
    }
}

/// Does not show the seed, since it gives the mines away.
impl fmt::Debug for DealRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Order({}, {} mines)", self.size, self.mines)
    }
}
