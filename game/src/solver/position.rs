//! What a player can see, and what follows from it.

use super::deducer::{Deducer, Site, State};
use super::{Budget, guess, tally};
use crate::{Cell, Size, Tile};

/// The open numbers, the known mines and the total mine count. Flags are opinions, and ignored.
///
/// ```
/// use sweepers_game::{Position, Size, Tile};
///
/// let size = Size::new(4, 1)?;
/// let shown = |cell: sweepers_game::Cell| if cell.index() == 1 { Tile::Open(1) } else { Tile::Hidden };
/// let odds = Position::new(size, 1, shown).odds()?;
/// let chances: Vec<_> = size.cells().map(|cell| odds.chance(cell)).collect();
/// assert_eq!(chances, [Some(0.5), None, Some(0.5), Some(0.0)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Position {
    size: Size,
    mines: u32,
    tiles: Vec<Tile>,
    /// As in the deducer.
    is_a_part: bool,
    budget: Budget,
}

/// Two positions are equal if they show the same board, whatever their budgets.
impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size
            && self.mines == other.mines
            && self.tiles == other.tiles
            && self.is_a_part == other.is_a_part
    }
}

/// No layout fits a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Impossible {
    #[error(
        "no layout fits the number at column {x}, row {y} (counting from 0) and those around it"
    )]
    Number { x: u32, y: u32 },
    #[error(
        "the cells from column {x}, row {y} on (counting from 0) cannot hold a total of {mines} mines"
    )]
    MineCount { x: u32, y: u32, mines: u32 },
}

/// Each hidden cell's chance of a mine.
#[derive(Clone, Debug, PartialEq)]
pub struct Odds {
    chances: Vec<Option<f64>>,
    exact: bool,
}

impl Odds {
    /// From 0 to 1; `None` for an open cell.
    pub fn chance(&self, cell: Cell) -> Option<f64> {
        self.chances.get(cell.index()).copied().flatten()
    }

    /// False if the solver reached its bound. A 0 or a 1 is certain even so; the rest are estimates.
    pub fn is_exact(&self) -> bool {
        self.exact
    }

    /// The hidden cells with their chances, in reading order.
    pub fn iter(&self) -> impl Iterator<Item = (Cell, f64)> + Clone {
        (0..)
            .zip(&self.chances)
            .filter_map(|(index, chance)| Some((Cell(index), (*chance)?)))
    }
}

/// Why a cell is safe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The mines of this number are all known.
    Satisfied(Cell),
    /// The first number needs so many mines among the cells that it shares with the second that
    /// the second has none left for its others.
    Overlap(Cell, Cell),
    /// Every mine on the board is known.
    AllMinesKnown,
    /// No layout that fits all the numbers and the mine count has a mine there.
    EveryLayout,
}

/// The best cell to open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Advice {
    /// It cannot be a mine.
    Safe(Cell, Reason),
    /// Nothing is known to be safe. This is the best guess, with its chance of a mine.
    Guess(Cell, f64),
}

impl Advice {
    /// The cell to open.
    pub fn cell(self) -> Cell {
        let (Self::Safe(cell, _) | Self::Guess(cell, _)) = self;
        cell
    }
}

impl Position {
    /// What `tile` shows of a board with `mines` mines in all. The mines that a stage's end
    /// reveals count as hidden, so a finished board gives the position in which it ended.
    pub fn new(size: Size, mines: u32, tile: impl Fn(Cell) -> Tile) -> Self {
        let known = |tile| match tile {
            Tile::Open(number) => Tile::Open(number.min(8)),
            Tile::Exploded | Tile::Found(_) => Tile::Exploded,
            _ => Tile::Hidden,
        };
        Self {
            size,
            mines,
            tiles: size.cells().map(tile).map(known).collect(),
            is_a_part: false,
            budget: Budget::default(),
        }
    }

    /// The same position, on which the solver works only until `budget` is spent.
    pub fn within(self, budget: &Budget) -> Self {
        Self {
            budget: budget.clone(),
            ..self
        }
    }

    /// Of a board that goes on beyond `size`. It is good only for what is [`Position::obvious`].
    pub(crate) fn part(size: Size, tile: impl Fn(Cell) -> Tile) -> Self {
        Self {
            is_a_part: true,
            ..Self::new(size, 0, tile)
        }
    }

    /// The board's shape.
    pub fn size(&self) -> Size {
        self.size
    }

    /// `Open`, `Hidden`, or `Exploded` for a known mine.
    pub fn tile(&self, cell: Cell) -> Tile {
        self.tiles
            .get(cell.index())
            .copied()
            .unwrap_or(Tile::Hidden)
    }

    /// Knows what single numbers tell, and with `pairs` what two together do.
    fn deduce(&self, pairs: bool) -> Result<Deducer, Impossible> {
        let mut deducer = Deducer::new(self.size, self.mines);
        deducer.is_a_part = self.is_a_part;
        deducer.budget = self.budget.clone();
        for (site, tile) in deducer.sites().zip(&self.tiles) {
            match *tile {
                Tile::Open(number) => deducer.open(site, number),
                Tile::Exploded => deducer.set_mine(site),
                _ => {}
            }
        }
        deducer
            .deduce(pairs)
            .map_err(|site| self.impossible(&deducer, Some(site)))?;
        Ok(deducer)
    }

    /// Blames a number, or else the mine count.
    fn impossible(&self, deducer: &Deducer, number: Option<Site>) -> Impossible {
        let first_hidden = || {
            self.size
                .cells()
                .find(|&cell| !self.tile(cell).is_open())
                .unwrap_or(Cell(0))
        };
        let (x, y) = self
            .size
            .xy(number.map_or_else(first_hidden, |site| deducer.cell(site)));
        if number.is_some() {
            Impossible::Number { x, y }
        } else {
            Impossible::MineCount {
                x,
                y,
                mines: self.mines,
            }
        }
    }

    /// The chance of a mine in each hidden cell, with every layout that fits equally likely.
    pub fn odds(&self) -> Result<Odds, Impossible> {
        let deducer = self.deduce(true)?;
        let tally = tally::tally(&deducer, tally::FULL_EFFORT)
            .map_err(|site| self.impossible(&deducer, site))?;
        let chance = |site| match deducer.state(site) {
            State::Open => None,
            State::Safe => Some(0.0),
            State::Mine => Some(1.0),
            _ => Some(tally.interior),
        };
        let mut chances: Vec<_> = deducer.sites().map(chance).collect();
        tally
            .frontier
            .iter()
            .for_each(|&(site, chance)| chances[deducer.cell(site).index()] = Some(chance));
        Ok(Odds {
            chances,
            exact: tally.exact,
        })
    }

    /// The hidden cells that single numbers show to be safe, and to be mines; with `pairs`, also
    /// those that two numbers together do. It is what a person sees without much thought.
    pub fn obvious(&self, pairs: bool) -> Result<(Vec<Cell>, Vec<Cell>), Impossible> {
        let deducer = self.deduce(pairs)?;
        let hidden = || {
            self.size
                .cells()
                .zip(deducer.sites())
                .filter(|&(cell, _)| self.tile(cell) == Tile::Hidden)
        };
        let found = |state| {
            hidden()
                .filter(|&(_, site)| deducer.state(site) == state)
                .map(|(cell, _)| cell)
                .collect()
        };
        Ok((found(State::Safe), found(State::Mine)))
    }

    /// The safe cell with the simplest reason, nearest to `near`; or else the guess most likely
    /// to win the game. `None` if every hidden cell is a mine.
    pub fn advise(&self, near: Cell) -> Result<Option<Advice>, Impossible> {
        let distance = |cell| self.size.distance(cell, near);
        let mut deducer = self.deduce(false)?;
        if deducer.safe.is_empty() {
            deducer
                .deduce(true)
                .map_err(|site| self.impossible(&deducer, Some(site)))?;
            // Later safe cells may follow only from the first, so their reasons would not stand alone.
            deducer.safe.truncate(1);
        }
        let safe = deducer
            .safe
            .iter()
            .map(|&(site, reason)| (deducer.cell(site), reason));
        if let Some((cell, reason)) = safe.min_by_key(|&(cell, _)| distance(cell)) {
            return Ok(Some(Advice::Safe(cell, reason)));
        }
        let tally = tally::tally(&deducer, tally::FULL_EFFORT)
            .map_err(|site| self.impossible(&deducer, site))?;
        let safe = tally
            .chances(&deducer)
            .filter(|&(_, chance)| chance == 0.0)
            .map(|(site, _)| deducer.cell(site));
        Ok(match safe.min_by_key(|&cell| distance(cell)) {
            Some(cell) => Some(Advice::Safe(cell, Reason::EveryLayout)),
            None => guess::best(&deducer, &tally)
                .map(|(site, chance)| Advice::Guess(deducer.cell(site), chance)),
        })
    }
}
