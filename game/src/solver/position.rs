//! The solver's public interface: a board as a player sees it, and the odds and advice for it.

use super::Budget;
use super::deducer::{CellState, Deducer};
use super::guess::best_guess;
use super::probability::{Contradiction, FULL_EFFORT, Probabilities};
use crate::{Cell, Size, Tile};

/// What a player knows about a board: the open numbers, the known mines and the total mine count.
/// Flags are ignored, because they may be wrong.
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
    /// Whether the board is a part of a larger one, so that the mine count and the numbers along its
    /// edge cannot be used.
    is_partial: bool,
    budget: Budget,
}

/// Two positions are equal if they show the same board, whatever their budgets.
impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size
            && self.mines == other.mines
            && self.tiles == other.tiles
            && self.is_partial == other.is_partial
    }
}

/// The error for a position that no layout of mines fits.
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
    /// Odds that were worked out elsewhere. There is an entry for each cell in reading order, which
    /// is `None` if the cell is open.
    pub fn new(chances: Vec<Option<f64>>, exact: bool) -> Self {
        Self { chances, exact }
    }

    /// The cell's chance of a mine, from 0 to 1, or `None` if it is open.
    pub fn chance(&self, cell: Cell) -> Option<f64> {
        self.chances.get(cell.index()).copied().flatten()
    }

    /// False if the solver ran out of effort or budget. A chance of 0 or 1 is certain even then, but
    /// the others are estimates.
    pub fn is_exact(&self) -> bool {
        self.exact
    }

    /// The hidden cells with their chances, in reading order.
    pub fn iter(&self) -> impl Iterator<Item = (Cell, f64)> + Clone {
        (0..)
            .zip(&self.chances)
            .filter_map(|(index, chance)| Some((Cell(index), (*chance)?)))
    }

    /// The hidden cells that are certainly safe, in reading order.
    pub(crate) fn safe_cells(&self) -> impl Iterator<Item = Cell> {
        self.iter()
            .filter(|&(_, chance)| chance == 0.0)
            .map(|(cell, _)| cell)
    }
}

/// A cell to open when none is certainly safe.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guess {
    /// The cell.
    pub cell: Cell,
    /// Its chance of a mine, from 0 to 1.
    pub risk: f64,
    /// Why the solver chose it.
    pub reason: GuessReason,
}

/// Why the solver prefers a [`Guess`] to the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GuessReason {
    /// It has the lowest risk.
    Safest,
    /// Few layouts are left, and it wins in the most of them.
    WinsMost,
    /// It is part of a 50/50 that has to be guessed at some time.
    Unavoidable,
    /// It gives the best chance of surviving the next move too.
    RevealsMost,
}

/// The best cell to open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Advice {
    /// It cannot be a mine.
    Safe(Cell),
    /// Nothing is known to be safe, and this is the best guess.
    Guess(Guess),
}

impl Advice {
    /// The cell to open.
    pub fn cell(self) -> Cell {
        match self {
            Self::Safe(cell) => cell,
            Self::Guess(guess) => guess.cell,
        }
    }
}

impl Position {
    /// The position on a board with `mines` mines in all, whose cells look as `tile` says. The mines
    /// that are revealed when a stage ends count as hidden, so a finished board gives the position
    /// in which it ended.
    pub fn new(size: Size, mines: u32, tile: impl Fn(Cell) -> Tile) -> Self {
        let known = |tile| match tile {
            Tile::Open(number) => Tile::Open(number.min(8)),
            Tile::Exploded | Tile::Found(_) => Tile::Exploded,
            Tile::Hidden | Tile::Flag | Tile::Question | Tile::Mine | Tile::WrongFlag => {
                Tile::Hidden
            }
        };
        Self {
            size,
            mines,
            tiles: size.cells().map(tile).map(known).collect(),
            is_partial: false,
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

    /// The position on a part of a larger board. It has no mine count, so only
    /// [`Position::obvious`] gives meaningful answers for it.
    pub(crate) fn partial(size: Size, tile: impl Fn(Cell) -> Tile) -> Self {
        Self {
            is_partial: true,
            ..Self::new(size, 0, tile)
        }
    }

    /// The board's shape.
    pub fn size(&self) -> Size {
        self.size
    }

    /// How many mines the whole board has.
    pub fn mines(&self) -> u32 {
        self.mines
    }

    /// What is known of a cell: it is `Open`, `Hidden`, or `Exploded` for any known mine.
    pub fn tile(&self, cell: Cell) -> Tile {
        self.tiles
            .get(cell.index())
            .copied()
            .unwrap_or(Tile::Hidden)
    }

    /// A deducer that has been told what the position shows, and has deduced nothing yet.
    fn deducer(&self) -> Deducer {
        let mut deducer = Deducer::new(self.size, self.mines);
        deducer.is_partial = self.is_partial;
        deducer.budget = self.budget.clone();
        for (index, &tile) in deducer.indices().zip(&self.tiles) {
            if let Tile::Open(number) = tile {
                deducer.open(index, number);
            } else if tile == Tile::Exploded {
                deducer.set_mine(index);
            }
        }
        deducer
    }

    /// Deduces everything that follows from single numbers.
    fn deduce_singles(&self, deducer: &mut Deducer) -> Result<(), Impossible> {
        let result = deducer.deduce_singles();
        result.map_err(|number| self.impossible(deducer, Contradiction::Number(number)))
    }

    /// Deduces everything that follows from single numbers and from pairs of numbers.
    fn deduce_all(&self, deducer: &mut Deducer) -> Result<(), Impossible> {
        let result = deducer.deduce_all();
        result.map_err(|number| self.impossible(deducer, Contradiction::Number(number)))
    }

    fn probabilities(&self, deducer: &Deducer) -> Result<Probabilities, Impossible> {
        Probabilities::compute(deducer, FULL_EFFORT)
            .map_err(|contradiction| self.impossible(deducer, contradiction))
    }

    /// Turns a contradiction into the public error, which always names a cell.
    fn impossible(&self, deducer: &Deducer, contradiction: Contradiction) -> Impossible {
        match contradiction {
            Contradiction::Number(index) => {
                let (x, y) = self.size.xy(deducer.cell_at(index));
                Impossible::Number { x, y }
            }
            Contradiction::MineCount => {
                let first_hidden = self.size.cells().find(|&cell| !self.tile(cell).is_open());
                let (x, y) = self.size.xy(first_hidden.unwrap_or(Cell(0)));
                let mines = self.mines;
                Impossible::MineCount { x, y, mines }
            }
        }
    }

    /// The chance of a mine in each hidden cell, if every layout that fits is equally likely.
    pub fn odds(&self) -> Result<Odds, Impossible> {
        let mut deducer = self.deducer();
        self.deduce_all(&mut deducer)?;
        let probabilities = self.probabilities(&deducer)?;
        let mut chances: Vec<_> = deducer
            .indices()
            .map(|index| match deducer.state(index) {
                CellState::Open | CellState::Border => None,
                CellState::Safe => Some(0.0),
                CellState::Mine => Some(1.0),
                CellState::Unknown => Some(probabilities.interior),
            })
            .collect();
        for &(index, chance) in &probabilities.frontier {
            chances[deducer.cell_at(index).index()] = Some(chance);
        }
        Ok(Odds {
            chances,
            exact: probabilities.is_exact,
        })
    }

    /// What a person sees without much thought: the hidden cells that single numbers show to be
    /// safe, and those that they show to be mines, each in reading order. With `use_pairs`, it also
    /// includes what two numbers together show.
    pub fn obvious(&self, use_pairs: bool) -> Result<(Vec<Cell>, Vec<Cell>), Impossible> {
        let mut deducer = self.deducer();
        if use_pairs {
            self.deduce_all(&mut deducer)?;
        } else {
            self.deduce_singles(&mut deducer)?;
        }
        Ok(self.decided_cells(&deducer))
    }

    /// The hidden cells that `deducer` has found to be safe, and those that it has found to be mines.
    fn decided_cells(&self, deducer: &Deducer) -> (Vec<Cell>, Vec<Cell>) {
        let mut safe = Vec::new();
        let mut mines = Vec::new();
        for (cell, index) in self.size.cells().zip(deducer.indices()) {
            if self.tile(cell) != Tile::Hidden {
                continue;
            }
            match deducer.state(index) {
                CellState::Safe => safe.push(cell),
                CellState::Mine => mines.push(cell),
                CellState::Unknown | CellState::Open | CellState::Border => {}
            }
        }
        (safe, mines)
    }

    /// Like [`Position::obvious`] with pairs, but without any use of the total mine count.
    pub(crate) fn decided_by_numbers(&self) -> (Vec<Cell>, Vec<Cell>) {
        let mut deducer = self.deducer();
        deducer.ignores_mine_count = true;
        match self.deduce_all(&mut deducer) {
            Ok(()) => self.decided_cells(&deducer),
            Err(_) => Default::default(),
        }
    }

    /// The best cell to open. That is a safe cell that is quick to find, and of several the one
    /// nearest to `near`. If no cell is safe, it is the guess that is most likely to win the
    /// game. Returns `None` if every hidden cell is a mine.
    pub fn advise(&self, near: Cell) -> Result<Option<Advice>, Impossible> {
        let distance = |cell| self.size.distance(cell, near);
        let mut deducer = self.deducer();
        self.deduce_singles(&mut deducer)?;
        if deducer.safe.is_empty() {
            self.deduce_all(&mut deducer)?;
        }
        let deduced = deducer.safe.iter().map(|&index| deducer.cell_at(index));
        if let Some(cell) = deduced.min_by_key(|&cell| distance(cell)) {
            return Ok(Some(Advice::Safe(cell)));
        }

        let probabilities = self.probabilities(&deducer)?;
        let safe_in_every_layout = probabilities
            .chances(&deducer)
            .filter(|&(_, chance)| chance == 0.0)
            .map(|(index, _)| deducer.cell_at(index))
            .min_by_key(|&cell| distance(cell));
        if let Some(cell) = safe_in_every_layout {
            return Ok(Some(Advice::Safe(cell)));
        }

        let guess = best_guess(&deducer, &probabilities);
        Ok(guess.map(|(candidate, reason)| {
            Advice::Guess(Guess {
                cell: deducer.cell_at(candidate.cell),
                risk: candidate.risk,
                reason,
            })
        }))
    }
}
