//! Why a cell is certain, in the terms that a player would use.

use std::collections::{BTreeMap, BTreeSet};

use super::Pattern;
use crate::solver::{Constraint, chain};
use crate::{Cell, Odds, Position, Tile};

/// A proof with more than one number is shown in place of a basic one that is this much further away.
const WORTH_A_DETOUR: u32 = 4;

/// Some cells that are certain, and why.
#[derive(Clone, Debug, PartialEq)]
pub struct Proof {
    /// What kind of proof it is.
    pub pattern: Pattern,
    /// The numbers that it rests on. Of two, the one that needs fewer mines is first.
    pub clues: Vec<Cell>,
    /// What it shows to be safe.
    pub safe: Vec<Cell>,
    /// What it shows to be mines; for a satisfied number, the mines that satisfy it.
    pub mines: Vec<Cell>,
}

/// A number, less the mines that full numbers give away.
struct Clue {
    cell: Cell,
    shown: u8,
    need: i8,
    unknown: BTreeSet<Cell>,
}

/// What one look at each number tells, from which the proofs start.
pub(super) struct Reading<'a> {
    position: &'a Position,
    /// Each with the full number that shows it.
    pub mines: BTreeMap<Cell, Cell>,
    clues: BTreeMap<Cell, Clue>,
}

impl<'a> Reading<'a> {
    pub fn new(position: &'a Position) -> Self {
        let size = position.size();
        let around = |cell, tile| {
            size.neighbors(cell)
                .filter(move |&near| position.tile(near) == tile)
        };
        let numbers = size.cells().filter_map(|cell| match position.tile(cell) {
            Tile::Open(shown) if around(cell, Tile::Hidden).next().is_some() => {
                let need = shown as i8 - around(cell, Tile::Exploded).count() as i8;
                Some((
                    cell,
                    Clue {
                        cell,
                        shown,
                        need,
                        unknown: around(cell, Tile::Hidden).collect(),
                    },
                ))
            }
            _ => None,
        });
        let mut clues = BTreeMap::from_iter(numbers);
        let full = clues
            .values()
            .filter(|clue| clue.need == clue.unknown.len() as i8);
        let mines = BTreeMap::from_iter(
            full.flat_map(|clue| clue.unknown.iter().map(|&mine| (mine, clue.cell))),
        );
        for clue in clues.values_mut() {
            clue.need -= clue
                .unknown
                .extract_if(.., |cell| mines.contains_key(cell))
                .count() as i8;
        }
        clues.retain(|_, clue| !clue.unknown.is_empty());
        Self {
            position,
            mines,
            clues,
        }
    }

    fn near(&self, cell: Cell, radius: u32) -> impl Iterator<Item = &Clue> {
        self.position
            .size()
            .block(cell, radius)
            .filter_map(|other| self.clues.get(&other))
    }

    pub fn full_number(&self, mine: Cell) -> Option<Proof> {
        let &clue = self.mines.get(&mine)?;
        let mines = self
            .position
            .size()
            .neighbors(clue)
            .filter(|near| self.mines.contains_key(near))
            .collect();
        Some(Proof {
            pattern: Pattern::FullNumber,
            clues: vec![clue],
            safe: Vec::new(),
            mines,
        })
    }

    fn satisfied(&self, clue: &Clue) -> Option<Proof> {
        let is_mine = |near: &Cell| {
            self.mines.contains_key(near) || self.position.tile(*near) == Tile::Exploded
        };
        (clue.need == 0).then(|| Proof {
            pattern: Pattern::SatisfiedNumber,
            clues: vec![clue.cell],
            safe: clue.unknown.iter().copied().collect(),
            mines: self
                .position
                .size()
                .neighbors(clue.cell)
                .filter(is_mine)
                .collect(),
        })
    }

    /// A 1-2-1 or a 1-2-2-1 that runs to the right or down from `first`.
    fn lines(&self, first: &Clue) -> impl Iterator<Item = Proof> {
        let shapes: [(Pattern, &[i8]); 2] = [
            (Pattern::OneTwoTwoOne, &[1, 2, 2, 1]),
            (Pattern::OneTwoOne, &[1, 2, 1]),
        ];
        let (size, (x, y)) = (self.position.size(), self.position.size().xy(first.cell));
        let each_way = shapes
            .into_iter()
            .flat_map(|shape| [(shape, 1, 0), (shape, 0, 1)]);
        each_way.filter_map(move |((pattern, needs), dx, dy)| {
            let clue = |(at, &need): (u32, &i8)| {
                self.clues
                    .get(&size.cell(x + at * dx, y + at * dy)?)
                    .filter(|it| it.need == need)
            };
            let line = (0..).zip(needs).map(clue).collect::<Option<Vec<_>>>()?;
            // Each 2 has a mine in its one cell that the 1 beside it does not touch.
            let ends = [
                (line[1], line[0]),
                (line[line.len() - 2], line[line.len() - 1]),
            ];
            let own = ends
                .map(|(two, one)| Vec::from_iter(two.unknown.difference(&one.unknown).copied()));
            let mines = BTreeSet::from_iter(own.iter().flatten().copied());
            let are_all_met = line
                .iter()
                .all(|clue| clue.unknown.intersection(&mines).count() as i8 == clue.need);
            let safe = BTreeSet::from_iter(
                line.iter()
                    .flat_map(|clue| clue.unknown.difference(&mines).copied()),
            );
            (own.iter().all(|cells| cells.len() == 1) && are_all_met)
                .then(|| named(pattern, &line, safe, mines))
        })
    }

    /// What follows from `less` and a number that shares cells with it, and then from a third that those mines satisfy.
    fn pairs(&self, less: &'a Clue) -> impl Iterator<Item = Proof> {
        let others = self.near(less.cell, 2).filter(|more| {
            less.need > 0
                && !more.unknown.is_disjoint(&less.unknown)
                && more.unknown != less.unknown
        });
        let decisive = others.filter(|more| {
            more.need - less.need == more.unknown.difference(&less.unknown).count() as i8
        });
        decisive.flat_map(move |more| {
            let (mines, safe) = (&more.unknown - &less.unknown, &less.unknown - &more.unknown);
            let pattern = if mines.is_empty() {
                Pattern::OneOne
            } else {
                Pattern::OneTwo
            };
            let beside = BTreeMap::from_iter(
                mines
                    .iter()
                    .flat_map(|&mine| self.near(mine, 1))
                    .map(|clue| (clue.cell, clue)),
            );
            let met = beside
                .into_values()
                .filter(|third| third.unknown.intersection(&mines).count() as i8 == third.need);
            let pair = named(pattern, &[less, more], safe, mines.clone());
            let further = met.map(|third| Proof {
                clues: vec![less.cell, more.cell, third.cell],
                safe: third.unknown.difference(&mines).copied().collect(),
                ..pair.clone()
            });
            [vec![pair.clone()], further.collect()].concat()
        })
    }

    /// The proofs that have a shape, from numbers within `radius` of `cell`. The plainest come first, but a
    /// line of numbers before the pairs that it is made of.
    pub fn shapes(&'a self, cell: Cell, radius: u32) -> impl Iterator<Item = Proof> {
        let satisfied = self
            .near(cell, radius)
            .filter_map(|clue| self.satisfied(clue));
        let lines = self.near(cell, radius).flat_map(|clue| self.lines(clue));
        let pairs = move || {
            let mut pairs =
                Vec::from_iter(self.near(cell, radius).flat_map(|clue| self.pairs(clue)));
            pairs.sort_by_key(|proof| (proof.clues.len(), proof.pattern));
            pairs
        };
        satisfied
            .chain(lines)
            .chain(std::iter::once_with(pairs).flatten())
    }

    /// For a cell that is known to be certain.
    pub fn prove(&'a self, cell: Cell, is_mine: bool) -> Proof {
        let shows_it =
            |proof: &Proof| if is_mine { &proof.mines } else { &proof.safe }.contains(&cell);
        self.full_number(cell)
            .or_else(|| self.shapes(cell, 4).find(shows_it))
            .unwrap_or_else(|| {
                let constraint = |clue: &Clue| Constraint {
                    need: clue.need,
                    cells: clue.unknown.iter().map(|it| it.index()).collect(),
                };
                let cells = Vec::from_iter(self.clues.keys().copied());
                let places = chain(
                    &Vec::from_iter(self.clues.values().map(constraint)),
                    cell.index(),
                    is_mine,
                );
                let (safe, mines) = if is_mine {
                    (Vec::new(), vec![cell])
                } else {
                    (vec![cell], Vec::new())
                };
                let pattern = if places.is_some() {
                    Pattern::Chain
                } else {
                    Pattern::MineCount
                };
                Proof {
                    pattern,
                    clues: places
                        .into_iter()
                        .flatten()
                        .map(|place| cells[place])
                        .collect(),
                    safe,
                    mines,
                }
            })
    }

    /// Of a safe cell that is easy to see from `near`, if any is safe.
    pub fn prove_any(&'a self, odds: &Odds, near: Cell) -> Option<Proof> {
        let distance = |&cell: &Cell| self.position.size().distance(cell, near);
        let effort = |proof: &Proof| {
            Some(
                proof.safe.iter().map(distance).min()?
                    + if proof.pattern.is_basic() {
                        0
                    } else {
                        WORTH_A_DETOUR
                    },
            )
        };
        let shaped = self
            .shapes(near, u32::MAX)
            .filter_map(|proof| Some((effort(&proof)?, proof)))
            .min_by_key(|(effort, _)| *effort);
        let nearest = || {
            odds.iter()
                .filter(|&(_, risk)| risk == 0.0)
                .map(|(cell, _)| cell)
                .min_by_key(distance)
        };
        shaped
            .map(|(_, proof)| proof)
            .or_else(|| Some(self.prove(nearest()?, false)))
    }
}

fn named(pattern: Pattern, clues: &[&Clue], safe: BTreeSet<Cell>, mines: BTreeSet<Cell>) -> Proof {
    Proof {
        pattern: pattern.shown_as(&Vec::from_iter(clues.iter().map(|clue| clue.shown))),
        clues: clues.iter().map(|clue| clue.cell).collect(),
        safe: safe.into_iter().collect(),
        mines: mines.into_iter().collect(),
    }
}

impl Position {
    /// Why a hidden cell is safe, or a mine. `None` if it is neither for certain.
    ///
    /// ```
    /// use sweepers_game::{Pattern, PositionFile};
    ///
    /// let position = PositionFile::read(b"#####\n#121#\n")?.position(2);
    /// let proof = position.size().cell(2, 0).and_then(|cell| position.prove(cell)).ok_or("not certain")?;
    /// assert_eq!((proof.pattern, proof.mines.len()), (Pattern::OneTwoOne, 2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn prove(&self, cell: Cell) -> Option<Proof> {
        let risk = self
            .odds()
            .ok()?
            .chance(cell)
            .filter(|risk| risk.fract() == 0.0 && self.tile(cell) == Tile::Hidden)?;
        Some(Reading::new(self).prove(cell, risk == 1.0))
    }
}
