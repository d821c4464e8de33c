//! Drills: small positions in which a player practises one [`Pattern`].
//!
//! A drill is generated at random, or cut out of a real game. Either way, the safe cells that other
//! patterns show are then opened, until the drill's own pattern is the way to go on.

mod answers;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

pub use answers::DrillAnswer;

use super::proof::Deductions;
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

/// A drill as it is saved for a player: its pattern, and its [`Drill::board_text`].
type StoredDrill = (Pattern, String);

/// Why a text is not the board of a drill.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum DrillError {
    #[error(transparent)]
    Layout(#[from] LayoutError),
    #[error("a drill has at most {MAX_CUT_SIDE} columns and rows")]
    TooLarge,
}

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
        // The full numbers that a proof begins with are left out, unless they are all that it has.
        let steps = match &proof.steps[..] {
            [first, rest @ ..] if first.safe.is_empty() && !rest.is_empty() => rest,
            steps => steps,
        };
        let proof_cells = steps
            .iter()
            .flat_map(|step| step.numbers.iter().chain(&step.safe).chain(&step.mines));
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

    /// The number of ways to rotate and reflect a board.
    pub const ORIENTATIONS: u8 = 8;

    /// The same drill, rotated or reflected. `orientation` is below [`Drill::ORIENTATIONS`].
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
        let obvious_mines: BTreeSet<_> = Deductions::around(&position, Cell(0)).mines().collect();
        draw(position.size(), |cell| {
            if obvious_mines.contains(&cell) && !self.asks_for_a_mine() {
                Tile::Flag.to_char()
            } else {
                position.tile(cell).to_char()
            }
        })
    }

    /// The simplest proof by the drill's pattern. A stored drill whose pattern is now explained in
    /// another way gets the simplest proof that it has.
    pub fn solution(&self) -> Option<Proof> {
        let proofs = self.first_proofs().into_iter().map(|(_, proof)| proof);
        proofs.min_by_key(|proof| (proof.pattern != self.pattern, proof.difficulty()))
    }

    /// The cells with which a player could go on, and their proofs, simplest first.
    ///
    /// Those are the cells that take only one step apart from finding mines. Chains and the mine
    /// count are considered only if no named pattern shows a safe cell.
    fn first_proofs(&self) -> Vec<(Cell, Proof)> {
        let position = self.position();
        let mut deductions = Deductions::around(&position, Cell(0));
        if self.asks_for_a_mine() {
            let proofs = deductions
                .mines()
                .map(|it| (it, deductions.prove(it, true)));
            return proofs.collect();
        }
        deductions.run_to_the_end();
        let with_proof = |cell| (cell, deductions.prove(cell, false));
        let mut proofs: Vec<_> = deductions
            .safe_cells()
            .map(|(cell, _)| with_proof(cell))
            .collect();
        proofs.retain(|(_, proof)| {
            let steps = proof.steps.iter();
            steps.filter(|step| !step.safe.is_empty()).count() == 1
        });
        if proofs.is_empty()
            && let Ok(odds) = position.odds()
        {
            proofs.extend(odds.safe_cells().map(with_proof));
        }
        proofs.sort_by_key(|(_, proof)| proof.difficulty());
        proofs
    }

    /// Opens the safe cells that other patterns show, until the drill's own pattern is the way to go
    /// on. Returns `None` if that never happens.
    fn play_up_to_pattern(mut self, other_answers: OtherAnswers) -> Option<Self> {
        loop {
            let (own_proofs, other_proofs): (Vec<_>, Vec<_>) = self
                .first_proofs()
                .into_iter()
                .partition(|(_, proof)| proof.pattern == self.pattern);
            let must_be_played = |(_, proof): &&(Cell, Proof)| {
                let is_easier = proof.pattern.is_basic()
                    || (proof.pattern == Pattern::Chain && self.pattern == Pattern::MineCount);
                is_easier || own_proofs.is_empty() || other_answers == OtherAnswers::Forbidden
            };
            match other_proofs.iter().find(must_be_played) {
                Some(&(cell, _)) => self.open_cells(&[cell]),
                None if own_proofs.is_empty() => return None,
                None => return Some(self),
            }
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

impl Drill {
    /// The whole board as text. Its rows are separated by spaces. In a row, `*` is a mine, `#` is a
    /// hidden safe cell and `.` is an open cell.
    pub fn board_text(&self) -> String {
        let rows = draw(self.layout.size(), |cell| {
            if self.layout.is_mine(cell) {
                '*'
            } else if self.is_open[cell.index()] {
                '.'
            } else {
                '#'
            }
        });
        rows.join(" ")
    }

    /// Reads what [`Drill::board_text`] has written.
    pub fn from_board_text(pattern: Pattern, text: &str) -> Result<Self, DrillError> {
        let layout_text = text.replace('#', ".");
        let layout_rows: Vec<_> = layout_text.split(' ').collect();
        let layout = Layout::from_rows(&layout_rows)?;
        if layout.size().width.max(layout.size().height) > MAX_CUT_SIDE {
            return Err(DrillError::TooLarge);
        }
        let cells = text.chars().filter(|&character| character != ' ');
        Ok(Self {
            pattern,
            layout,
            is_open: cells.map(|character| character == '.').collect(),
        })
    }
}

impl From<Drill> for StoredDrill {
    fn from(drill: Drill) -> Self {
        (drill.pattern, drill.board_text())
    }
}

impl TryFrom<StoredDrill> for Drill {
    type Error = DrillError;

    fn try_from((pattern, text): StoredDrill) -> Result<Self, DrillError> {
        Self::from_board_text(pattern, &text)
    }
}
