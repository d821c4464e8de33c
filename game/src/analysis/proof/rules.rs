//! The single steps of reasoning that players know, each from one number or a few beside each other.

use std::collections::BTreeSet;

use crate::{Cell, Pattern, Position, Tile};

/// An open number, and what is known so far of the cells around it.
#[derive(Clone)]
pub(super) struct Clue {
    pub cell: Cell,
    /// The number that the board shows.
    pub number: u8,
    /// How many of the `unknown` cells are mines. Only a wrong supposition makes it negative.
    pub mines_needed: i8,
    pub unknown: BTreeSet<Cell>,
    /// The hidden neighbours that earlier steps have shown to be mines.
    pub deduced_mines: Vec<Cell>,
    /// Those that they have shown to be safe.
    pub deduced_safe: Vec<Cell>,
}

/// The kind of an [`Inference`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Rule {
    /// A number has only as many cells left as it needs mines.
    Full,
    /// A number has all its mines.
    Satisfied,
    /// The second number's mines are all in cells that the first touches too, and satisfy it.
    Subset,
    /// The second number needs so many mines that those which it shares with the first are not
    /// enough.
    Overlap,
    /// A 1-2-1 or a 1-2-2-1.
    Line(Pattern),
    /// Supposes the opposite of what is to be proved.
    Suppose,
    /// The supposition has led to a number with too many mines.
    TooManyMines,
    /// The supposition has led to a number with too few cells for its mines.
    TooFewCells,
    /// The supposition has led to a pair in which the second number needs more mines than the
    /// first allows it.
    PairConflict,
    /// No layout around these numbers is otherwise.
    AllTogether,
}

/// One use of a [`Rule`].
#[derive(Clone)]
pub(super) struct Inference {
    pub rule: Rule,
    /// The numbers, as they stood before this step.
    pub clues: Vec<Clue>,
    /// The cells that earlier steps must have decided.
    pub premises: Vec<Cell>,
    pub safe: Vec<Cell>,
    pub mines: Vec<Cell>,
}

impl Clue {
    /// Returns `None` unless `cell` is a number with hidden neighbours.
    pub fn at(position: &Position, cell: Cell) -> Option<Self> {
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
        let exploded = neighbors_showing(Tile::Exploded).count();
        Some(Self {
            cell,
            number,
            mines_needed: number as i8 - exploded as i8,
            unknown,
            deduced_mines: Vec::new(),
            deduced_safe: Vec::new(),
        })
    }

    /// Notes that one of its unknown cells has been decided.
    pub fn decide(&mut self, cell: Cell, is_mine: bool) {
        self.unknown.remove(&cell);
        if is_mine {
            self.mines_needed -= 1;
            self.deduced_mines.push(cell);
        } else {
            self.deduced_safe.push(cell);
        }
    }

    fn is_satisfied_by(&self, mines: &BTreeSet<Cell>) -> bool {
        self.unknown.intersection(mines).count() as i8 == self.mines_needed
    }
}

impl Rule {
    /// How hard a player finds a step by this rule.
    pub fn cost(self) -> u32 {
        match self {
            Self::Full | Self::Satisfied => 1,
            Self::Suppose | Self::TooManyMines | Self::TooFewCells => 1,
            Self::Subset | Self::Overlap | Self::Line(_) | Self::PairConflict => 3,
            Self::AllTogether => 10,
        }
    }

    /// Whether it shows that a supposition was wrong.
    pub fn is_contradiction(self) -> bool {
        matches!(
            self,
            Self::TooManyMines | Self::TooFewCells | Self::PairConflict
        )
    }
}

impl Inference {
    /// An inference that relies on all that is known around its numbers, and decides nothing yet.
    pub fn from_clues(rule: Rule, clues: &[&Clue]) -> Self {
        let known = clues
            .iter()
            .flat_map(|clue| clue.deduced_mines.iter().chain(&clue.deduced_safe));
        Self {
            rule,
            clues: clues.iter().map(|&clue| clue.clone()).collect(),
            premises: known.copied().collect(),
            safe: Vec::new(),
            mines: Vec::new(),
        }
    }

    /// The same inference, which also decides `cell`.
    pub fn deciding(mut self, cell: Cell, is_mine: bool) -> Self {
        if is_mine {
            self.mines.push(cell);
        } else {
            self.safe.push(cell);
        }
        self
    }

    /// The cells that it decides, each with whether it is a mine.
    pub fn conclusions(&self) -> impl Iterator<Item = (Cell, bool)> {
        let safe = self.safe.iter().map(|&cell| (cell, false));
        safe.chain(self.mines.iter().map(|&cell| (cell, true)))
    }

    /// The name that players have for this step.
    pub fn pattern(&self) -> Pattern {
        let numbers: Vec<_> = self.clues.iter().map(|clue| clue.number).collect();
        match self.rule {
            Rule::Full => Pattern::FullNumber,
            Rule::Satisfied => Pattern::SatisfiedNumber,
            Rule::Subset => Pattern::OneOne.reduced_unless_shown(&numbers),
            Rule::Overlap => Pattern::OneTwo.reduced_unless_shown(&numbers),
            Rule::Line(pattern) => pattern.reduced_unless_shown(&numbers),
            Rule::Suppose
            | Rule::TooManyMines
            | Rule::TooFewCells
            | Rule::PairConflict
            | Rule::AllTogether => Pattern::Chain,
        }
    }
}

/// What follows from one number, if anything does.
pub(super) fn from_single(clue: &Clue) -> Option<Inference> {
    let unknown_count = clue.unknown.len() as i8;
    let relying_on = |rule, premises: &[Cell]| Inference {
        premises: premises.to_vec(),
        ..Inference::from_clues(rule, &[clue])
    };
    if clue.mines_needed < 0 {
        Some(relying_on(Rule::TooManyMines, &clue.deduced_mines))
    } else if clue.mines_needed > unknown_count {
        Some(relying_on(Rule::TooFewCells, &clue.deduced_safe))
    } else if unknown_count == 0 {
        None
    } else if clue.mines_needed == 0 {
        Some(Inference {
            safe: clue.unknown.iter().copied().collect(),
            ..relying_on(Rule::Satisfied, &clue.deduced_mines)
        })
    } else if clue.mines_needed == unknown_count {
        // This shows all of the number's mines, so it does not rely on those that were known.
        let mines = clue.unknown.iter().chain(&clue.deduced_mines);
        Some(Inference {
            mines: mines.copied().collect(),
            ..relying_on(Rule::Full, &clue.deduced_safe)
        })
    } else {
        None
    }
}

/// What follows from two numbers, of which `lesser` needs no more mines than `greater`.
///
/// The cells that they share hold at most the mines of `lesser`. If `greater` then needs all the
/// cells that it has to itself, those are mines, and the cells that `lesser` has to itself are safe.
pub(super) fn from_pair(lesser: &Clue, greater: &Clue) -> Option<Inference> {
    if lesser.mines_needed <= 0 || greater.unknown.is_disjoint(&lesser.unknown) {
        return None;
    }
    let own_cells = greater.unknown.difference(&lesser.unknown).count() as i8;
    let own_mines_needed = greater.mines_needed - lesser.mines_needed;
    let clues = [lesser, greater];
    if own_mines_needed > own_cells {
        return Some(Inference::from_clues(Rule::PairConflict, &clues));
    }
    if own_mines_needed < own_cells || greater.unknown == lesser.unknown {
        return None;
    }
    let rule = if own_cells == 0 {
        Rule::Subset
    } else {
        Rule::Overlap
    };
    Some(Inference {
        mines: Vec::from_iter(&greater.unknown - &lesser.unknown),
        safe: Vec::from_iter(&lesser.unknown - &greater.unknown),
        ..Inference::from_clues(rule, &clues)
    })
}

/// What follows from a straight line of numbers, if they form a 1-2-1 or a 1-2-2-1.
pub(super) fn from_line(line: &[&Clue]) -> Option<Inference> {
    let needs: Vec<_> = line.iter().map(|clue| clue.mines_needed).collect();
    let pattern = match needs[..] {
        [1, 2, 1] => Pattern::OneTwoOne,
        [1, 2, 2, 1] => Pattern::OneTwoTwoOne,
        _ => return None,
    };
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
    let safe: BTreeSet<_> = line
        .iter()
        .flat_map(|clue| clue.unknown.difference(&mines).copied())
        .collect();
    Some(Inference {
        safe: Vec::from_iter(safe),
        mines: Vec::from_iter(mines),
        ..Inference::from_clues(Rule::Line(pattern), line)
    })
}
