//! Drills: small positions in which a player practises one [`Pattern`].
//!
//! A drill is generated at random, or cut out of a real game. Either way, the safe cells that other
//! patterns show are then opened, until the drill's own pattern is the way to go on.

use std::ops::RangeInclusive;

use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::proof::Prover;
use super::{Pattern, Proof};
use crate::board::draw;
use crate::{Cell, Layout, LayoutError, Position, Size, Tile};

const GENERATED_SIZE: Size = Size {
    width: 7,
    height: 5,
};
const GENERATED_MINES: RangeInclusive<usize> = 5..=9;
/// The rarest pattern takes a few hundred random boards, so this many are always enough in practice.
const MAX_GENERATED_BOARDS: u32 = 50_000;
/// The longest side of a drill that is cut out of a real board.
const MAX_CUT_SIDE: u32 = 11;
/// How many cells around a proof are cut out with it, in order of preference.
const CUT_MARGINS: [u32; 3] = [2, 1, 3];

/// A small board, part of which is open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "StoredDrill", into = "StoredDrill")]
pub struct Drill {
    pattern: Pattern,
    layout: Layout,
    /// Whether each cell is open, in reading order.
    is_open: Vec<bool>,
}

/// A drill as it is saved for a player: its pattern, and its rows separated by spaces. In a row, `*`
/// is a mine, `#` is a hidden safe cell and `.` is an open cell.
type StoredDrill = (Pattern, String);

/// Whether a drill may have safe cells that its own pattern does not show.
#[derive(Clone, Copy, PartialEq)]
enum OtherAnswers {
    Allowed,
    Forbidden,
}

impl Drill {
    fn all_hidden(pattern: Pattern, layout: Layout) -> Self {
        Self {
            pattern,
            is_open: vec![false; layout.size().area() as usize],
            layout,
        }
    }

    /// Generates a random drill in which `pattern` is the only way to go on. It returns `None` if no
    /// such board turns up, which is not expected to happen.
    pub fn generate(pattern: Pattern, rng: &mut impl Rng) -> Option<Self> {
        let mut cells: Vec<_> = GENERATED_SIZE.cells().collect();
        (0..MAX_GENERATED_BOARDS).find_map(|_| {
            cells.shuffle(rng);
            let mine_count = rng.random_range(GENERATED_MINES);
            let layout = Layout::new(GENERATED_SIZE, cells[..mine_count].iter().copied());
            let start = cells.iter().copied().find(|&cell| layout.is_zero(cell))?;
            let mut drill = Self::all_hidden(pattern, layout);
            drill.open_cells(&[start]);
            drill.play_up_to_pattern(OtherAnswers::Forbidden)
        })
    }

    /// Makes a drill from the part of a real board around `proof`. Returns `None` if that part is too
    /// large, or if the proof's pattern is not the way to go on there.
    pub fn cut_out(layout: &Layout, position: &Position, proof: &Proof) -> Option<Self> {
        let board = layout.size();
        let proof_cells = proof.clues.iter().chain(&proof.safe).chain(&proof.mines);
        let (columns, rows): (Vec<_>, Vec<_>) = proof_cells.map(|&cell| board.xy(cell)).unzip();
        CUT_MARGINS.into_iter().find_map(|margin| {
            let (left, width) = span_with_margin(&columns, margin, board.width)?;
            let (top, height) = span_with_margin(&rows, margin, board.height)?;
            let size = Size::new(width, height).ok()?;
            let on_board = |cell| {
                let (x, y) = size.xy(cell);
                Cell((top + y) * board.width + left + x)
            };
            let mines = size.cells().filter(|&cell| layout.is_mine(on_board(cell)));
            let open: Vec<_> = size
                .cells()
                .filter(|&cell| position.tile(on_board(cell)).is_open())
                .collect();
            let mut drill = Self::all_hidden(proof.pattern, Layout::new(size, mines));
            drill.open_cells(&open);
            drill.play_up_to_pattern(OtherAnswers::Allowed)
        })
    }

    /// The same drill in one of its eight rotations and reflections. `orientation` is from 0 to 7.
    pub fn turned(&self, orientation: u8) -> Self {
        let mirrors_x = orientation & 1 != 0;
        let mirrors_y = orientation & 2 != 0;
        let transposes = orientation & 4 != 0;
        let Size { width, height } = self.layout.size();
        let mut size = self.layout.size();
        if transposes {
            std::mem::swap(&mut size.width, &mut size.height);
        }
        let original = |cell| {
            let (x, y) = size.xy(cell);
            let (x, y) = if transposes { (y, x) } else { (x, y) };
            let x = if mirrors_x { width - 1 - x } else { x };
            let y = if mirrors_y { height - 1 - y } else { y };
            Cell(y * width + x)
        };
        let mines = size
            .cells()
            .filter(|&cell| self.layout.is_mine(original(cell)));
        let is_open = size
            .cells()
            .map(|cell| self.is_open[original(cell).index()]);
        Self {
            pattern: self.pattern,
            layout: Layout::new(size, mines),
            is_open: is_open.collect(),
        }
    }

    /// The pattern that it practises.
    pub fn pattern(&self) -> Pattern {
        self.pattern
    }

    /// Whether the task is to flag a mine. Otherwise it is to open a safe cell.
    pub fn asks_for_a_mine(&self) -> bool {
        self.pattern == Pattern::FullNumber
    }

    /// How many mines the drill's board has.
    pub fn mines(&self) -> u32 {
        self.layout.mine_count()
    }

    /// The drill as a position for the solver.
    pub fn position(&self) -> Position {
        let tile = |cell: Cell| {
            if self.is_open[cell.index()] {
                Tile::Open(self.layout.number(cell))
            } else {
                Tile::Hidden
            }
        };
        Position::new(self.layout.size(), self.mines(), tile)
    }

    /// The rows that the player is shown. Mines that a full number shows are flagged, unless finding
    /// them is the task.
    pub fn rows(&self) -> Vec<String> {
        let position = self.position();
        let prover = Prover::new(&position);
        draw(position.size(), |cell| {
            if prover.is_obvious_mine(cell) && !self.asks_for_a_mine() {
                Tile::Flag.to_char()
            } else {
                position.tile(cell).to_char()
            }
        })
    }

    /// If `cell` is a right answer, returns the reason. A lucky guess is not a right answer.
    pub fn check(&self, cell: Cell) -> Option<Proof> {
        let wants_mine = self.asks_for_a_mine();
        if self.layout.is_mine(cell) != wants_mine {
            return None;
        }
        match self.answer() {
            Some(answer) if answer.cells(wants_mine).contains(&cell) => Some(answer),
            _ => self.position().prove(cell),
        }
    }

    /// The answer that the drill was made for. Only a drill that was edited by hand has none.
    pub fn answer(&self) -> Option<Proof> {
        let proofs = if self.asks_for_a_mine() {
            Prover::new(&self.position()).full_number_proofs().collect()
        } else {
            self.safe_cell_proofs()
        };
        proofs
            .into_iter()
            .find(|proof| proof.pattern == self.pattern)
    }

    /// The proofs of safe cells, simplest first. Chains and the mine count are considered only if no
    /// named pattern shows a safe cell.
    fn safe_cell_proofs(&self) -> Vec<Proof> {
        let position = self.position();
        let prover = Prover::new(&position);
        let mut proofs: Vec<_> = prover
            .pattern_proofs()
            .filter(|proof| !proof.safe.is_empty())
            .collect();
        if proofs.is_empty()
            && let Ok(odds) = position.odds()
        {
            proofs.extend(odds.safe_cells().map(|cell| prover.prove(cell, false)));
            proofs.sort_by_key(|proof| (proof.pattern, proof.clues.len()));
        }
        proofs
    }

    /// Opens the safe cells that other patterns show, until the drill's own pattern is the way to go
    /// on. Returns `None` if that never happens.
    fn play_up_to_pattern(mut self, other_answers: OtherAnswers) -> Option<Self> {
        if self.asks_for_a_mine() {
            return self.answer().is_some().then_some(self);
        }
        loop {
            let (own_proofs, other_proofs): (Vec<_>, Vec<_>) = self
                .safe_cell_proofs()
                .into_iter()
                .partition(|proof| proof.pattern == self.pattern);
            let answers: Vec<_> = own_proofs.into_iter().flat_map(|it| it.safe).collect();
            let must_be_played = |proof: &&Proof| {
                let is_easier = proof.pattern.is_basic()
                    || (proof.pattern == Pattern::Chain && self.pattern == Pattern::MineCount);
                let adds_answers = proof.safe.iter().any(|cell| !answers.contains(cell));
                is_easier
                    || answers.is_empty()
                    || (adds_answers && other_answers == OtherAnswers::Forbidden)
            };
            if let Some(proof) = other_proofs.iter().find(must_be_played) {
                self.open_cells(&proof.safe);
                continue;
            }
            // A pair that is part of a longer line is explained by that line, so it makes no drill
            // for the pair's pattern.
            let explanation = self.position().prove(*answers.first()?)?;
            return (explanation.pattern == self.pattern).then_some(self);
        }
    }

    /// Opens safe cells, each with its flood.
    fn open_cells(&mut self, cells: &[Cell]) {
        for &cell in cells {
            self.layout.flood(cell, &mut Vec::new(), |cell| {
                let was_open = std::mem::replace(&mut self.is_open[cell.index()], true);
                !was_open
            });
        }
    }
}

/// The start and the length of the range that covers `coordinates` and a margin around them, within
/// a board's `side`. Returns `None` if that is too long for a drill.
fn span_with_margin(coordinates: &[u32], margin: u32, side: u32) -> Option<(u32, u32)> {
    let start = coordinates.iter().min()?.saturating_sub(margin);
    let end = (coordinates.iter().max()? + margin + 1).min(side);
    let length = end - start;
    (length <= MAX_CUT_SIDE).then_some((start, length))
}

impl From<Drill> for StoredDrill {
    fn from(drill: Drill) -> Self {
        let rows = draw(drill.layout.size(), |cell| {
            if drill.layout.is_mine(cell) {
                '*'
            } else if drill.is_open[cell.index()] {
                '.'
            } else {
                '#'
            }
        });
        (drill.pattern, rows.join(" "))
    }
}

impl TryFrom<StoredDrill> for Drill {
    type Error = LayoutError;

    fn try_from((pattern, text): StoredDrill) -> Result<Self, LayoutError> {
        let layout_text = text.replace('#', ".");
        let layout_rows: Vec<_> = layout_text.split(' ').collect();
        let cells = text.chars().filter(|&character| character != ' ');
        Ok(Self {
            pattern,
            layout: Layout::from_rows(&layout_rows)?,
            is_open: cells.map(|character| character == '.').collect(),
        })
    }
}
