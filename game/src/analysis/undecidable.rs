//! Recognises a guess that no later move could have avoided.
//!
//! The usual case is two cells with one mine between them, where every other cell that could be
//! opened touches both or neither. Longer 50/50s and walled-in pockets work in the same way.
//!
//! We take a small *region* of uncertain cells around the guess, and list the ways to place mines
//! in it. Then we assume that the player learns all that the rest of the board could ever tell them
//! about the region: its number of mines, and how many of them touch each cell outside it. If the
//! cell is still uncertain whatever they learn, it has to be guessed. This errs only towards calling
//! a cell decidable.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Cell, Odds, Position, Tile};

/// The ways to place mines in a region are listed one by one, so it has to be small.
const MAX_REGION_CELLS: usize = 12;

/// A set of a region's cells, with one bit for each.
type CellMask = u16;

impl Position {
    /// Whether opening only safe cells can never decide `cell`, which must be uncertain.
    pub(super) fn is_undecidable(&self, odds: &Odds, cell: Cell) -> bool {
        let mut numbers = self.size().neighbors(cell);
        numbers.any(|number| {
            self.tile(number).is_open() && self.is_undecidable_from(odds, cell, number)
        })
    }

    /// Starts with the cells around `number`, and adds those of other numbers that bear on them.
    fn is_undecidable_from(&self, odds: &Odds, cell: Cell, number: Cell) -> bool {
        let mut cells: BTreeSet<_> = uncertain_neighbors(self, odds, number).collect();
        while cells.len() <= MAX_REGION_CELLS {
            let region = Region {
                position: self,
                odds,
                cells: cells.iter().copied().collect(),
            };
            let layouts = region.layouts();
            if region.never_decides(cell, &layouts) {
                return true;
            }
            for number in region.numbers_that_tell_apart(&layouts) {
                cells.extend(uncertain_neighbors(self, odds, number));
            }
            if cells.len() == region.cells.len() {
                break;
            }
        }
        false
    }
}

fn uncertain_neighbors(position: &Position, odds: &Odds, cell: Cell) -> impl Iterator<Item = Cell> {
    let is_uncertain = |&cell: &Cell| odds.chance(cell).is_some_and(|it| it > 0.0 && it < 1.0);
    position.size().neighbors(cell).filter(is_uncertain)
}

struct Region<'a> {
    position: &'a Position,
    odds: &'a Odds,
    cells: Vec<Cell>,
}

impl Region<'_> {
    fn mask(&self, includes: impl Fn(Cell) -> bool) -> CellMask {
        let cells = self.cells.iter().enumerate();
        let included = cells.filter(|&(_, &cell)| includes(cell));
        included.map(|(bit, _)| 1 << bit).sum()
    }

    fn mask_around(&self, centre: Cell) -> CellMask {
        self.mask(|cell| self.position.size().distance(cell, centre) == 1)
    }

    fn is_known_mine(&self, cell: Cell) -> bool {
        self.odds.chance(cell) == Some(1.0)
    }

    /// The cells beside the region that show a number, or may come to show one.
    fn observers(&self) -> BTreeSet<Cell> {
        let size = self.position.size();
        let neighbors = self.cells.iter().flat_map(|&cell| size.neighbors(cell));
        neighbors
            .filter(|cell| !self.cells.contains(cell) && !self.is_known_mine(*cell))
            .collect()
    }

    /// The ways to place mines that satisfy the numbers whose uncertain cells are all in the region.
    fn layouts(&self) -> Vec<CellMask> {
        let mut constraints = Vec::new();
        for observer in self.observers() {
            let mut uncertain = uncertain_neighbors(self.position, self.odds, observer);
            if let Tile::Open(number) = self.position.tile(observer)
                && uncertain.all(|cell| self.cells.contains(&cell))
            {
                let neighbors = self.position.size().neighbors(observer);
                let known = neighbors.filter(|&cell| self.is_known_mine(cell)).count();
                let needed = u32::from(number).saturating_sub(known as u32);
                constraints.push((self.mask_around(observer), needed));
            }
        }
        let fits = |layout: &CellMask| {
            let mut constraints = constraints.iter();
            constraints.all(|&(cells, needed)| (layout & cells).count_ones() == needed)
        };
        (0..1 << self.cells.len()).filter(fits).collect()
    }

    /// The open numbers that touch more of the region's mines in some layouts than in others.
    fn numbers_that_tell_apart(&self, layouts: &[CellMask]) -> Vec<Cell> {
        let mut observers = self.observers();
        observers.retain(|&cell| {
            self.position.tile(cell).is_open()
                && group(layouts, &[self.mask_around(cell)]).count() > 1
        });
        Vec::from_iter(observers)
    }

    fn never_decides(&self, cell: Cell, layouts: &[CellMask]) -> bool {
        let observers = self.observers().into_iter();
        let mut counted: Vec<_> = observers.map(|cell| self.mask_around(cell)).collect();
        // The mine counter may come to show how many mines the whole region has.
        counted.push(CellMask::MAX);
        let target = self.mask(|other| other == cell);
        group(layouts, &counted).all(|alike| self.stays_uncertain(target, &alike))
    }

    /// Whether `target` stays uncertain among these layouts, even after the player has opened the
    /// region's cells that are safe in all of them.
    fn stays_uncertain(&self, target: CellMask, layouts: &[CellMask]) -> bool {
        if group(layouts, &[target]).count() == 1 {
            return false;
        }
        let maybe_mines = layouts.iter().fold(0, |all, layout| all | layout);
        let cells = self.cells.iter().enumerate();
        let safe = cells.filter(|(bit, _)| maybe_mines & (1 << bit) == 0);
        let counted: Vec<_> = safe.map(|(_, &cell)| self.mask_around(cell)).collect();
        group(layouts, &counted)
            .all(|alike| alike.len() == layouts.len() || self.stays_uncertain(target, &alike))
    }
}

/// Groups the layouts that have equally many mines in each of the `counted` sets of cells.
fn group(layouts: &[CellMask], counted: &[CellMask]) -> impl Iterator<Item = Vec<CellMask>> {
    let mut groups = BTreeMap::<Vec<u32>, Vec<CellMask>>::new();
    for &layout in layouts {
        let counts = counted.iter().map(|cells| (layout & cells).count_ones());
        groups.entry(counts.collect()).or_default().push(layout);
    }
    groups.into_values()
}
