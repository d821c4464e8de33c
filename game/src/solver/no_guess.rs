//! Boards that deduction alone can clear.
//!
//! A random board is played by the deducer. Where that sticks, a few mines are moved and play
//! goes on. A move can spoil an earlier deduction, so the board is played again until one pass
//! needs no repair. That pass is the proof.

use std::ops::RangeInclusive;

use rand::{Rng, RngExt};

use super::deducer::{Deducer, Site, State};
use super::tally::tally;
use super::{Constraint, Reason, chain};
use crate::{Cell, Layout, Size};

/// On a narrower board, walls of mines are hard to avoid.
const SHORTEST_SIDE: u32 = 5;
/// A board that is not settled after this many passes is given up for a fresh one.
const PASSES: u32 = 100;
/// Numbers that are compared in choosing the smallest repair.
const CLUES_COMPARED: usize = 4;
/// Random picks in a search for a cell, before its conditions are loosened.
const PICKS: usize = 48;
/// What is spent on finding the cells that a chain may settle.
const CHAIN_EFFORT: usize = 20_000;

/// The rings of a sector, from its edge inwards, that each keep their number of mines.
pub(crate) const EVEN_RINGS: u32 = 4;

/// How far a cell is from the edge, up to [`EVEN_RINGS`].
pub(crate) fn ring(size: Size, cell: Cell) -> u32 {
    let (x, y) = size.xy(cell);
    x.min(y)
        .min(size.width - 1 - x)
        .min(size.height - 1 - y)
        .min(EVEN_RINGS)
}

/// The mine counts for which a board of this size is promised; `None` if it is too narrow.
pub(crate) fn limits(size: Size, with_starting_area: bool) -> Option<RangeInclusive<u32>> {
    // Through 35 mines on 9×9 and 170 on 30×16, and from there at just over expert's density.
    let most = match size.area() {
        area @ ..81 => 35_u32.saturating_sub((81 - area).div_ceil(2)),
        area @ 81..480 => 35 + (area - 81) * 135 / 399,
        area => 170 + (area - 480) * 21 / 100,
    };
    // On an emptier board, the starting area would nearly always clear the stage.
    let least = if with_starting_area {
        (size.area() / 50).max(3)
    } else {
        1
    };
    (size.width.min(size.height) >= SHORTEST_SIDE).then_some(least..=most)
}

/// Whether a hard board is promised. Few boards that are smaller or emptier have a chain, and on a
/// larger one looking for them takes too long.
pub(crate) fn can_be_hard(size: Size, mines: u32) -> bool {
    let area = size.area();
    (81..=1_024).contains(&area)
        && size.width.min(size.height) >= 8
        && (12 * area..=25 * area).contains(&(100 * mines))
}

/// Repairs `layout`, in which `start` is a zero, until it needs no guess from there. A `hard` one must
/// need three or more numbers together at least once, and is given up if it comes out otherwise.
pub(crate) fn generate(
    layout: &Layout,
    start: Cell,
    hard: bool,
    rng: &mut impl Rng,
) -> Option<Layout> {
    repair(
        layout,
        Deducer::new(layout.size(), layout.mine_count()),
        start,
        hard,
        rng,
    )
}

/// The same for a sector of the world, without its mine count or any number of its outer ring. Those
/// numbers depend on its neighbours, and are then only extra help.
pub(crate) fn generate_for_sector(
    layout: &Layout,
    start: Cell,
    rng: &mut impl Rng,
) -> Option<Layout> {
    let mut blank = Deducer::new(layout.size(), layout.mine_count());
    blank.is_a_part = true;
    repair(layout, blank, start, false, rng)
}

fn repair(
    layout: &Layout,
    blank: Deducer,
    start: Cell,
    hard: bool,
    rng: &mut impl Rng,
) -> Option<Layout> {
    let (size, mines) = (layout.size(), layout.mine_count());
    let mut board = Board {
        mines: vec![false; blank.site_count()],
        start: blank.site(start),
        deducer: blank.clone(),
        hidden: Vec::new(),
        chains: None,
    };
    layout
        .mines()
        .for_each(|mine| board.mines[blank.site(mine)] = true);
    for _ in 0..PASSES {
        board.deducer.clone_from(&blank);
        board.hidden.clear();
        board.chains = hard.then_some(0);
        if board.pass(f64::from(mines) / f64::from(size.area()), rng)? == 0 {
            let mines = size
                .cells()
                .zip(blank.sites())
                .filter(|&(_, site)| board.mines[site])
                .map(|(cell, _)| cell);
            return (board.chains != Some(0)).then(|| Layout::new(size, mines));
        }
    }
    None
}

struct Board {
    mines: Vec<bool>,
    start: Site,
    deducer: Deducer,
    /// Every unknown site, and some that no longer are.
    hidden: Vec<Site>,
    /// How many this pass has followed; `None` on a board that must need none.
    chains: Option<u32>,
}

impl Board {
    fn number(&self, site: Site) -> u8 {
        self.deducer
            .around(site)
            .into_iter()
            .map(|near| u8::from(self.mines[near]))
            .sum()
    }

    /// Plays the board to its end, and returns how many repairs that took.
    fn pass(&mut self, density: f64, rng: &mut impl Rng) -> Option<u32> {
        self.deducer.open(self.start, 0);
        for repairs in 0..self.deducer.size.area() {
            self.play()?;
            if self.deducer.unknown == 0 {
                return Some(repairs);
            }
            if repairs == 0 {
                self.hidden.extend(
                    self.deducer
                        .sites()
                        .filter(|&site| self.deducer.state(site) == State::Unknown),
                );
            }
            self.repair(density, rng)?;
        }
        None
    }

    fn play(&mut self) -> Option<()> {
        loop {
            self.deducer.deduce_singles().ok()?;
            if self.deducer.safe.is_empty()
                && !self.deducer.deduce_a_pair()
                && !self.follow_a_chain()
            {
                return Some(());
            }
            while let Some((site, _)) = self.deducer.safe.pop() {
                self.deducer.open(site, self.number(site));
            }
        }
    }

    /// Settles one cell that no two numbers do. Returns whether there was one.
    fn follow_a_chain(&mut self) -> bool {
        let (Some(chains), deducer) = (&mut self.chains, &mut self.deducer) else {
            return false;
        };
        let clues = deducer
            .clues
            .iter()
            .copied()
            .filter(|&clue| deducer.is_clue(clue));
        let cells = |clue| deducer.unknown_around(clue).map(|(site, _)| site).collect();
        let constraints = Vec::from_iter(clues.map(|clue| Constraint {
            need: deducer.need(clue),
            cells: cells(clue),
        }));
        let frontier = tally(deducer, CHAIN_EFFORT)
            .map(|odds| odds.frontier)
            .unwrap_or_default();
        let mut certain = frontier
            .into_iter()
            .filter(|&(site, chance)| chance == f64::from(self.mines[site]));
        let Some((site, _)) =
            certain.find(|&(site, _)| chain(&constraints, site, self.mines[site]).is_some())
        else {
            return false;
        };
        if self.mines[site] {
            deducer.set_mine(site)
        } else {
            deducer.set_safe(site, Reason::EveryLayout)
        }
        *chains += 1;
        true
    }

    /// Makes all the unknown neighbours of one number safe, or all of them mines.
    fn repair(&mut self, density: f64, rng: &mut impl Rng) -> Option<()> {
        // Always clearing would sweep the mines ahead into the last corner. Filling whenever the
        // unknown cells are denser than the board keeps them even.
        let crowded = self.deducer.mines_left as f64 > density * f64::from(self.deducer.unknown);
        let mut clues = std::mem::take(&mut self.deducer.clues);
        let deducer = &self.deducer;
        let compared =
            (0..CLUES_COMPARED).filter_map(|_| pick(&mut clues, rng, |clue| deducer.is_clue(clue)));
        let repairs = compared.flat_map(|clue| {
            [
                (clue, false, deducer.need(clue)),
                (clue, true, deducer.room(clue) - deducer.need(clue)),
            ]
        });
        let cheapest = repairs.min_by_key(|&(_, fill, moves)| {
            2 * moves + i8::from(fill != crowded) + i8::from(fill && !crowded)
        });
        self.deducer.clues = clues;
        let Some((clue, fill, _)) = cheapest else {
            return self.breach(rng);
        };
        let wrong: Vec<_> = self
            .deducer
            .unknown_around(clue)
            .map(|(site, _)| site)
            .filter(|&site| self.mines[site] != fill)
            .collect();
        wrong
            .into_iter()
            .try_for_each(|site| self.swap(site, clue, rng))
    }

    /// Takes a mine out of the wall that shuts the unknown cells in.
    fn breach(&mut self, rng: &mut impl Rng) -> Option<()> {
        let deducer = &self.deducer;
        let in_wall =
            |&site: &Site| deducer.state(site) == State::Mine && deducer.open_around(site) != 0;
        let walled_in = || {
            let inside = pick(&mut self.hidden, rng, |site| {
                deducer.state(site) == State::Unknown
            })?;
            let wall: Vec<_> = deducer.around(inside).into_iter().filter(in_wall).collect();
            Some(wall.get(rng.random_range(..wall.len().max(1))).copied())
        };
        let site = std::iter::from_fn(walled_in)
            .take(4 * PICKS)
            .flatten()
            .next();
        // The wall may be more than one mine thick.
        let site = site.or_else(|| {
            let wall: Vec<_> = deducer.sites().filter(in_wall).collect();
            wall.get(rng.random_range(..wall.len().max(1))).copied()
        })?;
        self.swap(site, site, rng)
    }

    /// Exchanges the content of `site` with that of a cell away from `clue`.
    fn swap(&mut self, site: Site, clue: Site, rng: &mut impl Rng) -> Option<()> {
        let (deducer, mines) = (&self.deducer, &self.mines);
        let is_beside =
            |centre: Site, other: Site| centre == other || deducer.around(centre).contains(&other);
        // Left to themselves, repairs would thin out the rings where deduction is hardest.
        let ring = |site| {
            deducer
                .is_a_part
                .then(|| ring(deducer.size, deducer.cell(site)))
        };
        let fits = |&other: &Site| {
            mines[other] != mines[site]
                && ring(other) == ring(site)
                && !is_beside(clue, other)
                && !is_beside(self.start, other)
        };
        // Best is a cell that no number has seen, then any unknown one, since those spoil least.
        let unknown = std::iter::from_fn(|| {
            pick(&mut self.hidden, rng, |site| {
                deducer.state(site) == State::Unknown
            })
        });
        let mut other = None;
        for candidate in unknown.take(PICKS).filter(fits) {
            other = Some(candidate);
            if deducer.open_around(candidate) == 0 {
                break;
            }
        }
        let anywhere = || deducer.site(Cell(rng.random_range(..deducer.size.area())));
        let other = other.or_else(|| {
            std::iter::repeat_with(anywhere)
                .take(100 * PICKS)
                .find(fits)
        })?;
        for site in [site, other] {
            self.mines[site] ^= true;
            self.deducer
                .move_mine(site, self.mines[site], self.number(site));
        }
        Some(())
    }
}

/// A random entry that still `holds`. Those that it meets and that do not are dropped.
fn pick(list: &mut Vec<Site>, rng: &mut impl Rng, holds: impl Fn(Site) -> bool) -> Option<Site> {
    while !list.is_empty() {
        let at = rng.random_range(..list.len());
        if holds(list[at]) {
            return Some(list[at]);
        }
        list.swap_remove(at);
    }
    None
}
