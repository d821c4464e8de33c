//! Explains why a cell is certain, in the terms that a player would use.
//!
//! The solver only says that a cell is safe or a mine. This file looks for the simplest [`Pattern`]
//! that shows it, in the way a person reads a board:
//!
//! 1. A *full number* has as many hidden neighbours as it needs mines, so those are mines.
//! 2. Those mines are subtracted from the other numbers.
//! 3. What is left is matched against the named patterns: a satisfied number, 1-2-1, 1-2 and so on.
//! 4. If none matches, the solver looks for a chain of numbers. Failing that, the cell is put down
//!    to the mine count.

use std::collections::{BTreeMap, BTreeSet};

use super::Pattern;
use crate::solver::{Constraint, find_chain};
use crate::{Cell, Odds, Position, Tile};

/// In choosing which proof to show, one that needs several numbers counts as this many cells further
/// away than it is.
const ADVANCED_PATTERN_PENALTY: u32 = 4;
/// The patterns that decide a cell are looked for within this distance of it.
const PATTERN_RADIUS: u32 = 4;
/// Two numbers can share a neighbour from this far apart.
const OVERLAP_RADIUS: u32 = 2;
/// A radius that takes in the whole board.
const WHOLE_BOARD: u32 = u32::MAX;
/// The patterns that are a straight line of numbers, with the mines that each number needs.
const LINE_PATTERNS: [(Pattern, &[i8]); 2] = [
    (Pattern::OneTwoTwoOne, &[1, 2, 2, 1]),
    (Pattern::OneTwoOne, &[1, 2, 1]),
];

/// Some cells that are certain, and why.
#[derive(Clone, Debug, PartialEq)]
pub struct Proof {
    /// What kind of proof it is.
    pub pattern: Pattern,
    /// The numbers that it uses. In a pair, the one that needs fewer mines comes first.
    pub clues: Vec<Cell>,
    /// The cells that it shows to be safe.
    pub safe: Vec<Cell>,
    /// The cells that it shows to be mines. For a satisfied number, the mines that satisfy it.
    pub mines: Vec<Cell>,
}

impl Proof {
    /// A proof by `pattern`, or by its reduced form if the numbers on the board are not the
    /// pattern's own.
    fn by_pattern(
        pattern: Pattern,
        clues: &[&Clue],
        safe: BTreeSet<Cell>,
        mines: BTreeSet<Cell>,
    ) -> Self {
        let numbers: Vec<_> = clues.iter().map(|clue| clue.number).collect();
        Self {
            pattern: pattern.reduced_unless_shown(&numbers),
            clues: clues.iter().map(|clue| clue.cell).collect(),
            safe: safe.into_iter().collect(),
            mines: mines.into_iter().collect(),
        }
    }

    /// Its mines if `are_mines`, and otherwise its safe cells.
    pub(super) fn cells(&self, are_mines: bool) -> &[Cell] {
        if are_mines { &self.mines } else { &self.safe }
    }
}

/// An open number, after the known mines and the mines of full numbers have been subtracted.
struct Clue {
    cell: Cell,
    /// The number that the board shows.
    number: u8,
    /// How many of the `unknown` cells are mines.
    mines_needed: i8,
    unknown: BTreeSet<Cell>,
}

impl Clue {
    /// Returns `None` unless `cell` is a number with hidden neighbours.
    fn at(position: &Position, cell: Cell) -> Option<Self> {
        let Tile::Open(number) = position.tile(cell) else {
            return None;
        };
        let neighbors_showing = |tile| {
            let neighbors = position.size().neighbors(cell);
            neighbors.filter(move |&neighbor| position.tile(neighbor) == tile)
        };
        let unknown: BTreeSet<_> = neighbors_showing(Tile::Hidden).collect();
        if unknown.is_empty() {
            return None;
        }
        let known_mines = neighbors_showing(Tile::Exploded).count();
        Some(Self {
            cell,
            number,
            mines_needed: number as i8 - known_mines as i8,
            unknown,
        })
    }

    fn is_satisfied_by(&self, mines: &BTreeSet<Cell>) -> bool {
        self.unknown.intersection(mines).count() as i8 == self.mines_needed
    }
}

/// Finds proofs in one position.
pub(super) struct Prover<'a> {
    position: &'a Position,
    /// The mines that full numbers show, each with such a number.
    obvious_mines: BTreeMap<Cell, Cell>,
    /// The numbers that have unknown neighbours besides those mines.
    clues: BTreeMap<Cell, Clue>,
}

impl<'a> Prover<'a> {
    pub fn new(position: &'a Position) -> Self {
        let mut clues: BTreeMap<_, _> = position
            .size()
            .cells()
            .filter_map(|cell| Some((cell, Clue::at(position, cell)?)))
            .collect();
        let mut obvious_mines = BTreeMap::new();
        for clue in clues.values() {
            if clue.mines_needed == clue.unknown.len() as i8 {
                obvious_mines.extend(clue.unknown.iter().map(|&mine| (mine, clue.cell)));
            }
        }
        for clue in clues.values_mut() {
            let count_before = clue.unknown.len();
            clue.unknown
                .retain(|cell| !obvious_mines.contains_key(cell));
            clue.mines_needed -= (count_before - clue.unknown.len()) as i8;
        }
        clues.retain(|_, clue| !clue.unknown.is_empty());
        Self {
            position,
            obvious_mines,
            clues,
        }
    }

    /// Whether a full number shows that `cell` is a mine.
    pub fn is_obvious_mine(&self, cell: Cell) -> bool {
        self.obvious_mines.contains_key(&cell)
    }

    fn clues_near(&self, cell: Cell, radius: u32) -> impl Iterator<Item = &Clue> {
        let block = self.position.size().block(cell, radius);
        block.filter_map(|other| self.clues.get(&other))
    }

    /// A proof for each mine that a full number shows.
    pub fn full_number_proofs(&self) -> impl Iterator<Item = Proof> {
        let mines = self.obvious_mines.keys();
        mines.filter_map(|&mine| self.full_number_proof(mine))
    }

    fn full_number_proof(&self, mine: Cell) -> Option<Proof> {
        let &number = self.obvious_mines.get(&mine)?;
        let neighbors = self.position.size().neighbors(number);
        Some(Proof {
            pattern: Pattern::FullNumber,
            clues: vec![number],
            safe: Vec::new(),
            mines: neighbors.filter(|&it| self.is_obvious_mine(it)).collect(),
        })
    }

    fn satisfied_number_proof(&self, clue: &Clue) -> Option<Proof> {
        if clue.mines_needed != 0 {
            return None;
        }
        let is_mine =
            |&cell: &Cell| self.is_obvious_mine(cell) || self.position.tile(cell) == Tile::Exploded;
        let neighbors = self.position.size().neighbors(clue.cell);
        Some(Proof {
            pattern: Pattern::SatisfiedNumber,
            clues: vec![clue.cell],
            safe: clue.unknown.iter().copied().collect(),
            mines: neighbors.filter(is_mine).collect(),
        })
    }

    /// The proofs by a 1-2-2-1 or a 1-2-1 that runs to the right or down from `first`.
    fn line_proofs(&self, first: &Clue) -> Vec<Proof> {
        let mut proofs = Vec::new();
        for (pattern, mines_needed) in LINE_PATTERNS {
            for direction in [(1, 0), (0, 1)] {
                if let Some(line) = self.find_line(first.cell, direction, mines_needed) {
                    proofs.extend(line_proof(pattern, &line));
                }
            }
        }
        proofs
    }

    /// The consecutive clues from `first` on, if they need exactly these numbers of mines.
    fn find_line(
        &self,
        first: Cell,
        (dx, dy): (u32, u32),
        mines_needed: &[i8],
    ) -> Option<Vec<&Clue>> {
        let size = self.position.size();
        let (x, y) = size.xy(first);
        let mut line = Vec::new();
        for (step, &needed) in (0..).zip(mines_needed) {
            let clue = self.clues.get(&size.cell(x + step * dx, y + step * dy)?)?;
            if clue.mines_needed != needed {
                return None;
            }
            line.push(clue);
        }
        Some(line)
    }

    /// The proofs by a 1-1 or a 1-2 in which `lesser` is the number that needs fewer mines.
    ///
    /// The cells that two numbers share hold at most the mines of `lesser`. If the other number then
    /// needs all the cells that it has to itself, those are mines, and the cells that `lesser` has to
    /// itself are safe. The new mines may satisfy a third number, which gives a further proof.
    fn pair_proofs(&self, lesser: &Clue) -> Vec<Proof> {
        let mut proofs = Vec::new();
        if lesser.mines_needed <= 0 {
            return proofs;
        }
        for greater in self.clues_near(lesser.cell, OVERLAP_RADIUS) {
            if greater.unknown.is_disjoint(&lesser.unknown) || greater.unknown == lesser.unknown {
                continue;
            }
            let own_cells = greater.unknown.difference(&lesser.unknown).count();
            if greater.mines_needed - lesser.mines_needed != own_cells as i8 {
                continue;
            }
            let mines = &greater.unknown - &lesser.unknown;
            let safe = &lesser.unknown - &greater.unknown;
            let pattern = if mines.is_empty() {
                Pattern::OneOne
            } else {
                Pattern::OneTwo
            };
            let pair = Proof::by_pattern(pattern, &[lesser, greater], safe, mines.clone());
            proofs.push(pair.clone());

            let beside_mines: BTreeMap<_, _> = mines
                .iter()
                .flat_map(|&mine| self.clues_near(mine, 1))
                .map(|clue| (clue.cell, clue))
                .collect();
            for third in beside_mines.into_values() {
                if third.is_satisfied_by(&mines) {
                    proofs.push(Proof {
                        clues: vec![lesser.cell, greater.cell, third.cell],
                        safe: third.unknown.difference(&mines).copied().collect(),
                        ..pair.clone()
                    });
                }
            }
        }
        proofs
    }

    /// The proofs by a named pattern that starts within `radius` of `cell`. The simplest come first,
    /// except that a line of numbers comes before the pairs that it is made of. Each kind is only
    /// searched for once the iterator reaches it.
    fn pattern_proofs_near(&self, cell: Cell, radius: u32) -> impl Iterator<Item = Proof> {
        let clues = move || self.clues_near(cell, radius);
        let satisfied = clues().filter_map(|clue| self.satisfied_number_proof(clue));
        let lines = clues().flat_map(|clue| self.line_proofs(clue));
        let pairs = std::iter::once_with(move || {
            let mut pairs: Vec<_> = clues().flat_map(|clue| self.pair_proofs(clue)).collect();
            pairs.sort_by_key(|proof| (proof.clues.len(), proof.pattern));
            pairs
        });
        satisfied.chain(lines).chain(pairs.flatten())
    }

    /// The proofs by a named pattern anywhere on the board, except for full numbers.
    pub fn pattern_proofs(&self) -> impl Iterator<Item = Proof> {
        self.pattern_proofs_near(Cell(0), WHOLE_BOARD)
    }

    /// The simplest proof for `cell`. The caller must already know that the cell is certain.
    pub fn prove(&self, cell: Cell, is_mine: bool) -> Proof {
        if let Some(proof) = self.full_number_proof(cell) {
            return proof;
        }
        self.pattern_proofs_near(cell, PATTERN_RADIUS)
            .find(|proof| proof.cells(is_mine).contains(&cell))
            .unwrap_or_else(|| self.prove_without_pattern(cell, is_mine))
    }

    /// A proof by a chain of numbers if one is found, and otherwise by the mine count.
    fn prove_without_pattern(&self, cell: Cell, is_mine: bool) -> Proof {
        let clues: Vec<_> = self.clues.values().collect();
        let constraints: Vec<_> = clues
            .iter()
            .map(|clue| Constraint {
                mines_needed: clue.mines_needed,
                cells: clue.unknown.iter().map(|cell| cell.index()).collect(),
            })
            .collect();
        let mut proof = Proof {
            pattern: Pattern::MineCount,
            clues: Vec::new(),
            safe: Vec::new(),
            mines: Vec::new(),
        };
        if let Some(chain) = find_chain(&constraints, cell.index(), is_mine) {
            proof.pattern = Pattern::Chain;
            proof.clues = chain.into_iter().map(|index| clues[index].cell).collect();
        }
        if is_mine {
            proof.mines.push(cell);
        } else {
            proof.safe.push(cell);
        }
        proof
    }

    /// The proof of a safe cell that a player who is looking at `near` would find most easily.
    /// Returns `None` if no cell is safe.
    pub fn prove_easiest_safe_cell(&self, odds: &Odds, near: Cell) -> Option<Proof> {
        let distance = |&cell: &Cell| self.position.size().distance(cell, near);
        let easiest = self
            .pattern_proofs()
            .filter_map(|proof| {
                let mut difficulty = proof.safe.iter().map(distance).min()?;
                if !proof.pattern.is_basic() {
                    difficulty += ADVANCED_PATTERN_PENALTY;
                }
                Some((difficulty, proof))
            })
            .min_by_key(|(difficulty, _)| *difficulty);
        if let Some((_, proof)) = easiest {
            return Some(proof);
        }
        let nearest = odds.safe_cells().min_by_key(distance)?;
        Some(self.prove(nearest, false))
    }
}

/// The proof by a line of clues that need 1-2-1 or 1-2-2-1 mines, if their unknown cells lie as that
/// pattern requires.
fn line_proof(pattern: Pattern, line: &[&Clue]) -> Option<Proof> {
    // At each end, the 2 must have exactly one cell that the 1 does not touch. That cell is a mine.
    let last = line.len() - 1;
    let mut mines = BTreeSet::new();
    for (one, two) in [(line[0], line[1]), (line[last], line[last - 1])] {
        let own_cells = &two.unknown - &one.unknown;
        if own_cells.len() != 1 {
            return None;
        }
        mines.extend(own_cells);
    }
    if !line.iter().all(|clue| clue.is_satisfied_by(&mines)) {
        return None;
    }
    let safe = line
        .iter()
        .flat_map(|clue| clue.unknown.difference(&mines).copied())
        .collect();
    Some(Proof::by_pattern(pattern, line, safe, mines))
}

impl Position {
    /// Explains why a hidden cell is safe, or a mine. Returns `None` if neither is certain.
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
        let risk = self.odds().ok()?.chance(cell)?;
        let is_certain = risk == 0.0 || risk == 1.0;
        if !is_certain || self.tile(cell) != Tile::Hidden {
            return None;
        }
        Some(Prover::new(self).prove(cell, risk == 1.0))
    }
}
