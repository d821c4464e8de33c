//! Perfect play when few layouts are left, by searching the whole game tree.
//!
//! First, every layout that fits the position is listed. A state of the game is then simply the set
//! of layouts that are still possible. A move loses in the layouts that have a mine in its cell,
//! and splits the others by the number shown there. The value of a set is the number of its
//! layouts in which the best play wins:
//!
//! ```text
//! wins(set) = the maximum, over all cells, of the sum of wins(subset) for each number shown
//! ```
//!
//! Values are memoised, and a cell is abandoned as soon as it cannot beat the best so far.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::Budget;
use super::deducer::{CellIndex, CellState, Deducer};

const MAX_LAYOUTS: f64 = 1_000.0;
/// A layout is held as a `u64`, with one bit for each unknown cell.
const MAX_UNKNOWN_CELLS: u32 = u64::BITS;
/// The limit on the backtracking steps that list the layouts.
const MAX_LISTING_STEPS: usize = 20 * MAX_LAYOUTS as usize;
/// The limit on the game tree search, where looking at one cell of one layout counts as 1.
const MAX_SEARCH_EFFORT: usize = 6_000_000;
/// Stands in for the number of a cell that is a mine.
const MINE: u8 = 9;

/// An index into the list of all layouts.
type LayoutId = u16;

/// The cell to open that wins in the most layouts. Returns `None` if there is too much to search, or
/// if no cell does better than betting on a single layout.
pub(super) fn best_cell(deducer: &Deducer, log_layouts: f64) -> Option<CellIndex> {
    if log_layouts > MAX_LAYOUTS.ln() || deducer.unknown_total > MAX_UNKNOWN_CELLS {
        return None;
    }
    // The frontier comes first, so that the listing meets contradictions early.
    let mut cells: Vec<_> = deducer.unknown_cells().collect();
    cells.sort_by_key(|&cell| !deducer.touches_number(cell));
    let mut layouts = Vec::new();
    let mut steps_left = MAX_LISTING_STEPS;
    list_layouts(deducer.clone(), &cells, &mut layouts, &mut steps_left)?;

    let mut search = GameTreeSearch {
        numbers: numbers_by_cell(deducer, &cells, &layouts),
        memo: HashMap::new(),
        effort_left: MAX_SEARCH_EFFORT,
        budget: deducer.budget.clone(),
    };
    let all_layouts: Vec<_> = (0..layouts.len() as LayoutId).collect();
    let best = search.best_play(&all_layouts)?;
    Some(cells[best.cell?])
}

/// A mask in which bit `i` is set if `is_set` holds for `cells[i]`.
fn mask_of(cells: &[CellIndex], is_set: impl Fn(CellIndex) -> bool) -> u64 {
    let mut mask = 0;
    for (bit, &cell) in cells.iter().enumerate() {
        mask |= u64::from(is_set(cell)) << bit;
    }
    mask
}

/// Appends every layout that fits, as a mask over `cells`. It backtracks: it tries the first unknown
/// cell as a mine and as safe, and deduces what follows from each. Returns `None` if the steps run
/// out.
fn list_layouts(
    mut deducer: Deducer,
    cells: &[CellIndex],
    layouts: &mut Vec<u64>,
    steps_left: &mut usize,
) -> Option<()> {
    *steps_left = steps_left.checked_sub(1)?;
    let is_consistent = deducer.deduce_all().is_ok()
        && (0..=i64::from(deducer.unknown_total)).contains(&deducer.mines_left);
    if !is_consistent {
        return Some(());
    }
    let Some(&cell) = cells.iter().find(|&&cell| deducer.is_unknown(cell)) else {
        layouts.push(mask_of(cells, |cell| {
            deducer.state(cell) == CellState::Mine
        }));
        return Some(());
    };
    let mut with_mine = deducer.clone();
    with_mine.set_mine(cell);
    let mut without_mine = deducer;
    without_mine.set_safe(cell);
    list_layouts(with_mine, cells, layouts, steps_left)?;
    list_layouts(without_mine, cells, layouts, steps_left)
}

/// For each cell, what it shows in each layout: [`MINE`], or the mines among its unknown neighbours.
fn numbers_by_cell(deducer: &Deducer, cells: &[CellIndex], layouts: &[u64]) -> Vec<Vec<u8>> {
    let mut numbers = Vec::with_capacity(cells.len());
    for (bit, &cell) in cells.iter().enumerate() {
        let neighbors = deducer.neighbors(cell);
        let neighbor_mask = mask_of(cells, |other| neighbors.contains(&other));
        let number_in = |layout: &u64| {
            if layout >> bit & 1 == 1 {
                MINE
            } else {
                (layout & neighbor_mask).count_ones() as u8
            }
        };
        numbers.push(layouts.iter().map(number_in).collect());
    }
    numbers
}

/// The search's methods return `None` once its effort or its budget has run out.
struct GameTreeSearch {
    /// For each cell, what it shows in each layout. The search refers to cells by their index here.
    numbers: Vec<Vec<u8>>,
    /// The value of each set of layouts that has been searched.
    memo: HashMap<Vec<LayoutId>, usize>,
    effort_left: usize,
    budget: Budget,
}

struct BestPlay {
    /// The number of layouts in which it wins.
    wins: usize,
    /// The cell to open first, unless no cell does better than betting on a single layout.
    cell: Option<usize>,
}

/// A cell that is worth opening, because its number tells some layouts apart.
struct InformativeCell {
    cell: usize,
    /// The number of layouts in which it is safe.
    safe_in: usize,
}

impl GameTreeSearch {
    /// In how many of `layouts` the best play wins.
    fn wins(&mut self, layouts: Vec<LayoutId>) -> Option<usize> {
        if layouts.len() < 2 {
            return Some(layouts.len());
        }
        if let Some(&wins) = self.memo.get(&layouts) {
            return Some(wins);
        }
        let wins = self.best_play(&layouts)?.wins;
        self.memo.insert(layouts, wins);
        Some(wins)
    }

    fn best_play(&mut self, layouts: &[LayoutId]) -> Option<BestPlay> {
        let effort = layouts.len() * self.numbers.len();
        self.effort_left = self.effort_left.checked_sub(effort)?;
        if self.budget.is_spent() {
            return None;
        }
        // Betting on one layout always wins in that one.
        let mut best = BestPlay {
            wins: 1,
            cell: None,
        };
        for InformativeCell { cell, safe_in } in self.informative_cells(layouts) {
            if safe_in <= best.wins {
                continue;
            }
            // Assume that every layout in which the cell is safe is won, and correct that one
            // subset at a time. After the last subset, the bound is the exact value.
            let mut upper_bound = safe_in;
            for subset in self.split_by_number(layouts, cell) {
                if upper_bound <= best.wins {
                    break;
                }
                upper_bound -= subset.len();
                upper_bound += self.wins(subset)?;
            }
            if upper_bound > best.wins {
                best = BestPlay {
                    wins: upper_bound,
                    cell: Some(cell),
                };
            }
        }
        Some(best)
    }

    /// The cells that can show more than one number in `layouts`, safest first.
    fn informative_cells(&self, layouts: &[LayoutId]) -> Vec<InformativeCell> {
        let mut informative = Vec::new();
        for (cell, numbers) in self.numbers.iter().enumerate() {
            let mut safe_in = 0;
            let mut numbers_seen = 0_u16;
            for &layout in layouts {
                let number = numbers[usize::from(layout)];
                if number != MINE {
                    safe_in += 1;
                    numbers_seen |= 1 << number;
                }
            }
            if numbers_seen.count_ones() <= 1 {
                continue;
            }
            if safe_in == layouts.len() {
                // Information without risk cannot hurt, so no other cell needs to be searched.
                return vec![InformativeCell { cell, safe_in }];
            }
            informative.push(InformativeCell { cell, safe_in });
        }
        informative.sort_by_key(|candidate| Reverse(candidate.safe_in));
        informative
    }

    /// The layouts in which `cell` is safe, grouped by the number that it shows.
    fn split_by_number(&self, layouts: &[LayoutId], cell: usize) -> [Vec<LayoutId>; 9] {
        let mut subsets: [Vec<LayoutId>; 9] = Default::default();
        for &layout in layouts {
            let number = self.numbers[cell][usize::from(layout)];
            if number != MINE {
                subsets[usize::from(number)].push(layout);
            }
        }
        subsets
    }
}
