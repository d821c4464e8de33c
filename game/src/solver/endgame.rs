//! Perfect play when few layouts are left: every one of them, and every line through them.

use std::collections::HashMap;

use super::deducer::{Deducer, Site, State};
use super::{Budget, Reason};

const MOST_LAYOUTS: f64 = 1_000.0;
const MOST_CELLS: u32 = 64;
/// Cells of layouts looked at, over the whole search.
const EFFORT: usize = 6_000_000;
/// What a cell shows in a layout that has a mine there.
const MINE: u8 = 9;

/// The cell that wins in the most layouts; `None` if there are too many to search.
pub(super) fn best(deducer: &Deducer, log_layouts: f64) -> Option<Site> {
    if log_layouts > MOST_LAYOUTS.ln() || deducer.unknown > MOST_CELLS {
        return None;
    }
    let mut cells: Vec<_> = deducer
        .sites()
        .filter(|&site| deducer.state(site) == State::Unknown)
        .collect();
    cells.sort_by_key(|&site| deducer.open_around(site) == 0);
    let (mut layouts, mut tries) = (Vec::new(), 20 * MOST_LAYOUTS as usize);
    enumerate(deducer.clone(), &cells, &mut layouts, &mut tries)?;
    let shows = |(at, &site): (usize, &Site)| {
        let around = deducer.around(site);
        let neighbours = cells.iter().rev().fold(0_u64, |mask, cell| {
            mask << 1 | u64::from(around.contains(cell))
        });
        layouts
            .iter()
            .map(|layout| {
                if layout >> at & 1 == 1 {
                    MINE
                } else {
                    (layout & neighbours).count_ones() as u8
                }
            })
            .collect()
    };
    let mut search = Search {
        shows: cells.iter().enumerate().map(shows).collect(),
        known: HashMap::new(),
        effort: EFFORT,
        budget: deducer.budget.clone(),
    };
    let (_, cell) = search.solve(&(0..layouts.len() as u16).collect::<Vec<_>>())?;
    Some(cells[cell?])
}

/// Appends every layout, with a bit for each of `cells`.
fn enumerate(
    mut deducer: Deducer,
    cells: &[Site],
    layouts: &mut Vec<u64>,
    tries: &mut usize,
) -> Option<()> {
    *tries = tries.checked_sub(1)?;
    if deducer.deduce(true).is_err()
        || !(0..=i64::from(deducer.unknown)).contains(&deducer.mines_left)
    {
        return Some(());
    }
    let Some(&cell) = cells
        .iter()
        .find(|&&cell| deducer.state(cell) == State::Unknown)
    else {
        layouts.push(cells.iter().rev().fold(0, |mask, &cell| {
            mask << 1 | u64::from(deducer.state(cell) == State::Mine)
        }));
        return Some(());
    };
    let mut with_mine = deducer.clone();
    with_mine.set_mine(cell);
    deducer.set_safe(cell, Reason::EveryLayout);
    enumerate(with_mine, cells, layouts, tries)?;
    enumerate(deducer, cells, layouts, tries)
}

struct Search {
    /// For each cell, what it shows in each layout.
    shows: Vec<Vec<u8>>,
    known: HashMap<Vec<u16>, usize>,
    effort: usize,
    budget: Budget,
}

impl Search {
    fn wins(&mut self, layouts: Vec<u16>) -> Option<usize> {
        if layouts.len() < 2 {
            return Some(layouts.len());
        } else if let Some(&wins) = self.known.get(&layouts) {
            return Some(wins);
        }
        let (wins, _) = self.solve(&layouts)?;
        self.known.insert(layouts, wins);
        Some(wins)
    }

    /// In how many of `layouts` the best play wins, and its first cell if that matters.
    fn solve(&mut self, layouts: &[u16]) -> Option<(usize, Option<usize>)> {
        self.effort = self.effort.checked_sub(layouts.len() * self.shows.len())?;
        if self.budget.is_spent() {
            return None;
        }
        // Each cell that can tell something, with the number of layouts in which it is safe.
        let mut telling = Vec::new();
        for (cell, shows) in self.shows.iter().enumerate() {
            let numbers = layouts
                .iter()
                .map(|&layout| shows[usize::from(layout)])
                .filter(|&shown| shown != MINE);
            let (safe, seen) = numbers.fold((0, 0_u16), |(safe, seen), number| {
                (safe + 1, seen | 1 << number)
            });
            if seen.count_ones() > 1 && safe == layouts.len() {
                // What is free cannot hurt.
                telling = vec![(safe, cell)];
                break;
            } else if seen.count_ones() > 1 {
                telling.push((safe, cell));
            }
        }
        telling.sort_by_key(|&(safe, _)| std::cmp::Reverse(safe));
        // Betting on one layout wins in that one.
        let mut best = (1, None);
        for (safe, cell) in telling {
            let mut by_number: [Vec<u16>; 10] = Default::default();
            let mut at_most = safe;
            if at_most > best.0 {
                layouts.iter().for_each(|&layout| {
                    by_number[usize::from(self.shows[cell][usize::from(layout)])].push(layout)
                });
            }
            for part in by_number.into_iter().take(MINE.into()) {
                if at_most > best.0 {
                    at_most -= part.len();
                    at_most += self.wins(part)?;
                }
            }
            if at_most > best.0 {
                best = (at_most, Some(cell));
            }
        }
        Some(best)
    }
}
