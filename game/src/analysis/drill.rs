//! Short positions that have a provable answer.

use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::proof::Reading;
use super::{Pattern, Proof};
use crate::{Cell, Layout, Position, Size, Tile};

/// The board on which drills are made up, and the most that is cut from a real one.
const MADE_UP: Size = Size {
    width: 7,
    height: 5,
};
const LONGEST_SIDE: u32 = 11;
/// The rarest pattern takes a few hundred boards.
const BOARDS_TRIED: u32 = 50_000;

/// A small board, part of which is open.
// It is kept in a player's memory, as rows of `*` for a mine, `#` for a hidden safe cell and `.` for an open one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "(Pattern, String)", into = "(Pattern, String)")]
pub struct Drill {
    pattern: Pattern,
    layout: Layout,
    open: Vec<bool>,
}

impl Drill {
    /// One in which only `pattern` leads on. `None` is not expected.
    pub fn make_up(pattern: Pattern, rng: &mut impl Rng) -> Option<Self> {
        let mut cells = Vec::from_iter(MADE_UP.cells());
        (0..BOARDS_TRIED).find_map(|_| {
            cells.shuffle(rng);
            let layout = Layout::new(MADE_UP, cells.iter().copied().take(rng.random_range(5..=9)));
            let start = cells.iter().copied().find(|&cell| layout.is_zero(cell))?;
            let mut drill = Self {
                pattern,
                layout,
                open: vec![false; cells.len()],
            };
            drill.open_cells(&[start]);
            drill.play_up_to_pattern(true)
        })
    }

    /// The part of a real board around `proof`, if the same pattern is the way on there.
    pub fn cut_out(layout: &Layout, position: &Position, proof: &Proof) -> Option<Self> {
        let whole = layout.size();
        let places = Vec::from_iter(
            [&proof.clues, &proof.safe, &proof.mines]
                .into_iter()
                .flatten()
                .map(|&cell| whole.xy(cell)),
        );
        [2, 1, 3].into_iter().find_map(|margin: u32| {
            let span = |side: u32, of: fn(&(u32, u32)) -> u32| {
                let first = places.iter().map(of).min()?.saturating_sub(margin);
                Some((
                    first,
                    (places.iter().map(of).max()? + margin + 1).min(side) - first,
                ))
                .filter(|&(_, length)| length <= LONGEST_SIDE)
            };
            let ((left, width), (top, height)) = (
                span(whole.width, |it| it.0)?,
                span(whole.height, |it| it.1)?,
            );
            let size = Size::new(width, height).ok()?;
            let source =
                |cell: Cell| Cell((top + size.xy(cell).1) * whole.width + left + size.xy(cell).0);
            let part = Layout::new(
                size,
                size.cells().filter(|&cell| layout.is_mine(source(cell))),
            );
            let mut drill = Self {
                pattern: proof.pattern,
                layout: part,
                open: vec![false; size.area() as usize],
            };
            drill.open_cells(&Vec::from_iter(
                size.cells()
                    .filter(|&cell| position.tile(source(cell)).is_open()),
            ));
            drill.play_up_to_pattern(false)
        })
    }

    /// One of its eight turns and mirrors, for `way` from 0 to 7.
    pub fn turned(&self, way: u8) -> Self {
        let Size { width, height } = self.layout.size();
        let size = if way & 4 == 0 {
            Size { width, height }
        } else {
            Size {
                width: height,
                height: width,
            }
        };
        let source = |cell| {
            let (x, y) = size.xy(cell);
            let (x, y) = if way & 4 == 0 { (x, y) } else { (y, x) };
            Cell(
                if way & 2 == 0 { y } else { height - 1 - y } * width
                    + if way & 1 == 0 { x } else { width - 1 - x },
            )
        };
        let layout = Layout::new(
            size,
            size.cells()
                .filter(|&cell| self.layout.is_mine(source(cell))),
        );
        Self {
            pattern: self.pattern,
            layout,
            open: size
                .cells()
                .map(|cell| self.open[source(cell).index()])
                .collect(),
        }
    }

    /// What it is about.
    pub fn pattern(&self) -> Pattern {
        self.pattern
    }

    /// Whether the task is to flag a mine. Otherwise it is to open a safe cell.
    pub fn asks_for_a_mine(&self) -> bool {
        self.pattern == Pattern::FullNumber
    }

    /// How many mines the whole board has.
    pub fn mines(&self) -> u32 {
        self.layout.mine_count()
    }

    /// What the solver knows of it.
    pub fn position(&self) -> Position {
        let tile = |cell: Cell| {
            if self.open[cell.index()] {
                Tile::Open(self.layout.number(cell))
            } else {
                Tile::Hidden
            }
        };
        Position::new(self.layout.size(), self.mines(), tile)
    }

    /// What the player is shown. The mines that one number gives away have flags, unless they are the task.
    pub fn rows(&self) -> Vec<String> {
        let position = self.position();
        let known = Reading::new(&position).mines;
        let is_flagged = |cell| known.contains_key(&cell) && !self.asks_for_a_mine();
        crate::board::draw(position.size(), |cell| {
            if is_flagged(cell) {
                Tile::Flag
            } else {
                position.tile(cell)
            }
            .to_char()
        })
    }

    /// Why `cell` is a right answer, if it is one. A lucky guess is none.
    pub fn check(&self, cell: Cell) -> Option<Proof> {
        let is_wanted = self.layout.is_mine(cell) == self.asks_for_a_mine();
        let meant = self.answer().filter(|proof| {
            if self.asks_for_a_mine() {
                &proof.mines
            } else {
                &proof.safe
            }
            .contains(&cell)
        });
        meant
            .or_else(|| self.position().prove(cell))
            .filter(|_| is_wanted)
    }

    /// The answer that it was made for. Only one that was edited by hand has none.
    pub fn answer(&self) -> Option<Proof> {
        self.ways_on(self.asks_for_a_mine())
            .into_iter()
            .find(|proof| proof.pattern == self.pattern)
    }

    /// Proofs of safe cells, or with `of_mines` full numbers. Those without a shape count only if there is no other.
    fn ways_on(&self, of_mines: bool) -> Vec<Proof> {
        let (position, corner) = (self.position(), Cell(0));
        let reading = Reading::new(&position);
        if of_mines {
            return reading
                .mines
                .keys()
                .filter_map(|&mine| reading.full_number(mine))
                .collect();
        }
        let shaped = Vec::from_iter(
            reading
                .shapes(corner, u32::MAX)
                .filter(|proof| !proof.safe.is_empty()),
        );
        if !shaped.is_empty() {
            return shaped;
        }
        let safe = position
            .odds()
            .into_iter()
            .flat_map(|odds| Vec::from_iter(odds.iter().filter(|&(_, risk)| risk == 0.0)));
        let mut others = Vec::from_iter(safe.map(|(cell, _)| reading.prove(cell, false)));
        others.sort_by_key(|proof| (proof.pattern, proof.clues.len()));
        others
    }

    /// Plays what is easier until its pattern is the way on; with `alone`, the only one.
    fn play_up_to_pattern(mut self, alone: bool) -> Option<Self> {
        if self.asks_for_a_mine() {
            return self.answer().map(|_| self);
        }
        loop {
            let ways = self.ways_on(false);
            let is_meant = |proof: &&Proof| proof.pattern == self.pattern;
            let meant = Vec::from_iter(ways.iter().filter(is_meant).flat_map(|proof| &proof.safe));
            let is_a_shortcut = |proof: &&Proof| {
                let is_easier = proof.pattern.is_basic()
                    || (proof.pattern, self.pattern) == (Pattern::Chain, Pattern::MineCount);
                let leads_elsewhere = !proof.safe.iter().all(|cell| meant.contains(&cell));
                !is_meant(proof) && (is_easier || meant.is_empty() || (alone && leads_elsewhere))
            };
            match ways.iter().find(is_a_shortcut) {
                Some(shortcut) => self.open_cells(&shortcut.safe),
                // A pair that is part of a longer line goes by the line's name.
                None => {
                    return meant
                        .first()
                        .and_then(|&&cell| self.position().prove(cell))
                        .filter(|it| is_meant(&it))
                        .map(|_| self.clone());
                }
            }
        }
    }

    fn open_cells(&mut self, cells: &[Cell]) {
        for &cell in cells {
            self.layout.flood(cell, &mut Vec::new(), |cell| {
                !std::mem::replace(&mut self.open[cell.index()], true)
            });
        }
    }
}

impl From<Drill> for (Pattern, String) {
    fn from(
        Drill {
            pattern,
            layout,
            open,
        }: Drill,
    ) -> Self {
        let character = |cell: Cell| {
            if layout.is_mine(cell) {
                '*'
            } else if open[cell.index()] {
                '.'
            } else {
                '#'
            }
        };
        (
            pattern,
            crate::board::draw(layout.size(), character).join(" "),
        )
    }
}

impl TryFrom<(Pattern, String)> for Drill {
    type Error = crate::LayoutError;

    fn try_from((pattern, rows): (Pattern, String)) -> Result<Self, Self::Error> {
        let layout = Layout::from_rows(&Vec::from_iter(rows.replace('#', ".").split(' ')))?;
        Ok(Self {
            pattern,
            layout,
            open: rows
                .chars()
                .filter(|&it| it != ' ')
                .map(|it| it == '.')
                .collect(),
        })
    }
}
