//! Generates boards that can be cleared without guessing.
//!
//! Few random boards are like that, so a random board is repaired instead of being thrown away. The
//! deducer plays it from the starting cell. Whenever the deducer is stuck, a few mines are moved so
//! that one constraint (an open number) becomes decisive, and play goes on to the end of the board.
//! That is one *pass*.
//!
//! Moving a mine can invalidate an earlier deduction, so the board is played again from the start,
//! until a pass needs no repair. That last pass proves that the board needs no guess.
//!
//! The sectors of a world are dealt by this code, so its random draws must stay exactly as they are.

use std::ops::RangeInclusive;

use rand::{Rng, RngExt};

use super::deducer::{CellIndex, CellState, Deducer};
use super::probability::Probabilities;
use super::{Constraint, find_chain};
use crate::{Cell, Layout, Size};

/// On a narrower board, walls of mines that cut it in two are hard to avoid.
const MIN_SIDE: u32 = 5;
/// A board that still needs repairs after this many passes is given up.
const MAX_PASSES: u32 = 100;
/// How many random constraints are compared in choosing the cheapest repair.
const CONSTRAINTS_COMPARED: usize = 4;
/// How many unknown cells are drawn in looking for one to swap with, before any cell will do.
const UNKNOWN_CELL_DRAWS: usize = 48;
/// How many cells of the whole board are drawn after that, before the board is given up.
const ANY_CELL_DRAWS: usize = 4_800;
/// How many unknown cells are drawn in looking for one beside a wall of mines.
const WALL_DRAWS: usize = 192;
/// The effort allowed for the probabilities that show which cells a chain might decide.
const CHAIN_EFFORT: usize = 20_000;

/// A sector of the world is divided into rings, numbered from 0 at its edge, and each ring keeps its
/// number of mines during repairs. This last ring is the whole middle of the sector.
pub(crate) const INNERMOST_RING: u32 = 4;

/// The ring that a cell is in: its distance from the edge, up to [`INNERMOST_RING`].
pub(crate) fn ring_of(size: Size, cell: Cell) -> u32 {
    let (x, y) = size.xy(cell);
    let from_side = x.min(size.width - 1 - x);
    let from_top_or_bottom = y.min(size.height - 1 - y);
    from_side.min(from_top_or_bottom).min(INNERMOST_RING)
}

/// The mine counts for which a no-guess board of this size can be generated reliably. Returns `None`
/// if the board is too narrow.
pub(crate) fn no_guess_limits(size: Size, with_starting_area: bool) -> Option<RangeInclusive<u32>> {
    // Straight lines through 35 mines on 9×9 (81 cells) and 170 mines on 30×16 (480 cells). Beyond
    // that, the limit grows at just over the density of an expert board.
    let most = match size.area() {
        area @ ..81 => 35_u32.saturating_sub((81 - area).div_ceil(2)),
        area @ 81..480 => 35 + (area - 81) * (170 - 35) / (480 - 81),
        area => 170 + (area - 480) * 21 / 100,
    };
    // On an emptier board, the starting area would nearly always clear the stage.
    let least = if with_starting_area {
        (size.area() / 50).max(3)
    } else {
        1
    };
    (size.width.min(size.height) >= MIN_SIDE).then_some(least..=most)
}

/// Whether a hard board, which needs a chain of three or more numbers, can be generated reliably.
/// Few smaller or emptier boards have a chain, and on a larger one the search takes too long.
pub(crate) fn can_be_hard(size: Size, mines: u32) -> bool {
    const AREAS: RangeInclusive<u32> = 81..=1_024;
    const MIN_HARD_SIDE: u32 = 8;
    const MIN_MINE_PERCENT: u32 = 12;
    const MAX_MINE_PERCENT: u32 = 25;

    let area = size.area();
    AREAS.contains(&area)
        && size.width.min(size.height) >= MIN_HARD_SIDE
        && (MIN_MINE_PERCENT * area..=MAX_MINE_PERCENT * area).contains(&(100 * mines))
}

/// Moves the mines of `layout` until it can be cleared without a guess from `start`, which must be a
/// zero. A `hard` board must also need three or more numbers together at least once. Returns `None`
/// if this fails, and the caller should then try another layout.
pub(crate) fn make_no_guess(
    layout: &Layout,
    start: Cell,
    hard: bool,
    rng: &mut impl Rng,
) -> Option<Layout> {
    let blank = Deducer::new(layout.size(), layout.mine_count());
    repair_until_solvable(layout, &blank, start, hard, rng)
}

/// Like [`make_no_guess`], for a sector of the world. The sector can be cleared without its mine
/// count and without the numbers along its edge. Those numbers depend on the neighbouring sectors,
/// so in play they are only extra help.
pub(crate) fn make_sector_no_guess(
    layout: &Layout,
    start: Cell,
    rng: &mut impl Rng,
) -> Option<Layout> {
    let mut blank = Deducer::new(layout.size(), layout.mine_count());
    blank.is_partial = true;
    repair_until_solvable(layout, &blank, start, false, rng)
}

/// Runs passes until one needs no repair. Each starts from `blank`, a deducer that knows nothing.
fn repair_until_solvable(
    layout: &Layout,
    blank: &Deducer,
    start: Cell,
    hard: bool,
    rng: &mut impl Rng,
) -> Option<Layout> {
    let size = layout.size();
    let mut generator = Generator {
        is_mine: vec![false; blank.grid_len()],
        density: f64::from(layout.mine_count()) / f64::from(size.area()),
        start: blank.index_of(start),
        hard,
        deducer: blank.clone(),
        maybe_unknown: Vec::new(),
        used_chain: false,
    };
    for mine in layout.mines() {
        generator.is_mine[blank.index_of(mine)] = true;
    }
    for _ in 0..MAX_PASSES {
        let repairs = generator.run_pass(blank, rng)?;
        if repairs > 0 {
            continue;
        }
        if hard && !generator.used_chain {
            return None;
        }
        let mines = size
            .cells()
            .zip(blank.indices())
            .filter(|&(_, index)| generator.is_mine[index])
            .map(|(cell, _)| cell);
        return Some(Layout::new(size, mines));
    }
    None
}

/// A board that is being repaired. Its methods return `None` if the board has to be given up.
struct Generator {
    /// Where the mines are now, by [`CellIndex`].
    is_mine: Vec<bool>,
    /// The share of the board's cells that are mines.
    density: f64,
    start: CellIndex,
    /// Whether the player is expected to follow chains of three or more numbers.
    hard: bool,
    /// What the player knows so far in this pass.
    deducer: Deducer,
    /// A list to draw unknown cells from. It has all of them, and some that have since been decided.
    maybe_unknown: Vec<CellIndex>,
    /// Whether this pass has needed a chain.
    used_chain: bool,
}

/// A way to make one constraint decisive.
struct Repair {
    constraint: CellIndex,
    /// Whether all of its unknown neighbours become mines. Otherwise they all become safe.
    fills: bool,
    mines_moved: i8,
}

impl Generator {
    /// The number of mines around `cell`.
    fn number(&self, cell: CellIndex) -> u8 {
        let neighbors = self.deducer.neighbors(cell).into_iter();
        neighbors.map(|it| u8::from(self.is_mine[it])).sum()
    }

    /// Plays the board from the start to its end, and returns how many repairs that took.
    fn run_pass(&mut self, blank: &Deducer, rng: &mut impl Rng) -> Option<u32> {
        self.deducer.clone_from(blank);
        self.maybe_unknown.clear();
        self.used_chain = false;
        self.deducer.open(self.start, 0);
        for repairs in 0..self.deducer.size.area() {
            self.play_until_stuck()?;
            if self.deducer.unknown_total == 0 {
                return Some(repairs);
            }
            if repairs == 0 {
                self.maybe_unknown.extend(self.deducer.unknown_cells());
            }
            self.repair(rng)?;
        }
        None
    }

    /// Opens every cell that can be deduced to be safe, always by the simplest rule that works.
    fn play_until_stuck(&mut self) -> Option<()> {
        loop {
            self.deducer.deduce_singles().ok()?;
            let made_progress = !self.deducer.safe.is_empty()
                || self.deducer.deduce_one_pair()
                || (self.hard && self.deduce_by_chain());
            if !made_progress {
                return Some(());
            }
            while let Some(cell) = self.deducer.safe.pop() {
                self.deducer.open(cell, self.number(cell));
            }
        }
    }

    /// Decides one cell that takes three or more numbers. Returns whether there was such a cell.
    fn deduce_by_chain(&mut self) -> bool {
        let deducer = &self.deducer;
        let constraints: Vec<_> = deducer
            .active_constraints()
            .map(|constraint| Constraint {
                mines_needed: deducer.mines_needed(constraint),
                cells: deducer.unknown_neighbors(constraint).collect(),
            })
            .collect();
        let Ok(probabilities) = Probabilities::compute(deducer, CHAIN_EFFORT) else {
            return false;
        };
        for (cell, chance) in probabilities.frontier {
            let is_mine = self.is_mine[cell];
            let is_certain = chance == f64::from(is_mine);
            // A certain cell may have no chain, for example if it takes the mine count.
            if is_certain && find_chain(&constraints, cell, is_mine).is_some() {
                if is_mine {
                    self.deducer.set_mine(cell);
                } else {
                    self.deducer.set_safe(cell);
                }
                self.used_chain = true;
                return true;
            }
        }
        false
    }

    /// Moves mines so that the deducer can go on.
    fn repair(&mut self, rng: &mut impl Rng) -> Option<()> {
        let Some(repair) = self.choose_repair(rng) else {
            return self.break_wall(rng);
        };
        let to_change: Vec<_> = self
            .deducer
            .unknown_neighbors(repair.constraint)
            .filter(|&cell| self.is_mine[cell] != repair.fills)
            .collect();
        for cell in to_change {
            self.swap_away(cell, repair.constraint, rng)?;
        }
        Some(())
    }

    /// The cheapest repair of a few random constraints, or `None` if no constraint is left.
    fn choose_repair(&mut self, rng: &mut impl Rng) -> Option<Repair> {
        // Always clearing would push the mines ahead into the last corner. Preferring to fill
        // whenever the unknown cells are denser than the board keeps the mines evenly spread.
        let expected_mines = self.density * f64::from(self.deducer.unknown_total);
        let is_crowded = self.deducer.mines_left as f64 > expected_mines;
        let cost = |repair: &Repair| {
            let penalty = match (repair.fills, is_crowded) {
                (true, true) | (false, false) => 0,
                (false, true) => 1,
                (true, false) => 2,
            };
            2 * repair.mines_moved + penalty
        };

        // The list is taken out because drawing from it changes it while the deducer is being read.
        let mut constraints = std::mem::take(&mut self.deducer.constraints);
        let deducer = &self.deducer;
        let cheapest = (0..CONSTRAINTS_COMPARED)
            .filter_map(|_| draw_valid(&mut constraints, rng, |cell| deducer.is_constraint(cell)))
            .flat_map(|constraint| {
                let mines = deducer.mines_needed(constraint);
                let clear = Repair {
                    constraint,
                    fills: false,
                    mines_moved: mines,
                };
                let fill = Repair {
                    constraint,
                    fills: true,
                    mines_moved: deducer.unknown_count(constraint) - mines,
                };
                [clear, fill]
            })
            .min_by_key(cost);
        self.deducer.constraints = constraints;
        cheapest
    }

    /// If no constraint is left, known mines wall the unknown cells in. This moves one of them away.
    fn break_wall(&mut self, rng: &mut impl Rng) -> Option<()> {
        let mine = self.choose_wall_mine(rng)?;
        self.swap_away(mine, mine, rng)
    }

    /// A random known mine that touches a number, and if possible an unknown cell too.
    fn choose_wall_mine(&mut self, rng: &mut impl Rng) -> Option<CellIndex> {
        let deducer = &self.deducer;
        let is_in_wall = |&cell: &CellIndex| {
            deducer.state(cell) == CellState::Mine && deducer.touches_number(cell)
        };
        for _ in 0..WALL_DRAWS {
            let Some(inside) =
                draw_valid(&mut self.maybe_unknown, rng, |it| deducer.is_unknown(it))
            else {
                break;
            };
            let neighbors = deducer.neighbors(inside).into_iter();
            let wall: Vec<_> = neighbors.filter(is_in_wall).collect();
            if let Some(mine) = draw_any(&wall, rng) {
                return Some(mine);
            }
        }
        // The wall may be more than one mine thick.
        let wall: Vec<_> = deducer.indices().filter(is_in_wall).collect();
        draw_any(&wall, rng)
    }

    /// Turns `cell` from a mine into a safe cell or the reverse, and does the opposite to a random
    /// cell that is not next to `avoid`, so that the mine count stays the same.
    fn swap_away(&mut self, cell: CellIndex, avoid: CellIndex, rng: &mut impl Rng) -> Option<()> {
        let partner = self.choose_swap_partner(cell, avoid, rng)?;
        for changed in [cell, partner] {
            let is_now_mine = !self.is_mine[changed];
            self.is_mine[changed] = is_now_mine;
            let number = self.number(changed);
            self.deducer.change_mine(changed, is_now_mine, number);
        }
        Some(())
    }

    fn choose_swap_partner(
        &mut self,
        cell: CellIndex,
        avoid: CellIndex,
        rng: &mut impl Rng,
    ) -> Option<CellIndex> {
        let deducer = &self.deducer;
        let is_at_or_beside = |centre: CellIndex, other: CellIndex| {
            centre == other || deducer.neighbors(centre).contains(&other)
        };
        // In a sector, a mine stays in its ring. Otherwise repairs would thin out the outer rings,
        // where deduction is hardest.
        let ring = |index| ring_of(deducer.size, deducer.cell_at(index));
        let is_suitable = |other: CellIndex| {
            self.is_mine[other] != self.is_mine[cell]
                && (!deducer.is_partial || ring(other) == ring(cell))
                && !is_at_or_beside(avoid, other)
                && !is_at_or_beside(self.start, other)
        };

        // An interior cell is best, since changing it alters no number that has been used. The next
        // best is an unknown cell of the frontier.
        let mut frontier_cell = None;
        for _ in 0..UNKNOWN_CELL_DRAWS {
            let Some(other) = draw_valid(&mut self.maybe_unknown, rng, |it| deducer.is_unknown(it))
            else {
                break;
            };
            if !is_suitable(other) {
                continue;
            }
            if !deducer.touches_number(other) {
                return Some(other);
            }
            frontier_cell = Some(other);
        }
        if frontier_cell.is_some() {
            return frontier_cell;
        }
        (0..ANY_CELL_DRAWS)
            .map(|_| deducer.index_of(Cell(rng.random_range(..deducer.size.area()))))
            .find(|&other| is_suitable(other))
    }
}

/// Draws a random entry of `list` for which `is_valid` holds. Invalid entries that are drawn on the
/// way are removed from the list.
fn draw_valid(
    list: &mut Vec<CellIndex>,
    rng: &mut impl Rng,
    is_valid: impl Fn(CellIndex) -> bool,
) -> Option<CellIndex> {
    while !list.is_empty() {
        let index = rng.random_range(..list.len());
        if is_valid(list[index]) {
            return Some(list[index]);
        }
        list.swap_remove(index);
    }
    None
}

/// Draws a random entry of `list`. Unlike `choose`, it calls `rng` even for an empty list, and
/// existing worlds depend on that call.
fn draw_any(list: &[CellIndex], rng: &mut impl Rng) -> Option<CellIndex> {
    let index = rng.random_range(..list.len().max(1));
    list.get(index).copied()
}
