//! Computes each unknown cell's chance of a mine.
//!
//! The frontier is split into components, and the layouts of each are counted separately, for each
//! number of mines that it can hold. The interior (the unknown cells that touch no number) is one
//! more region, whose counts are binomial coefficients.
//!
//! The regions depend on each other only through the total mine count: the fewer mines a component
//! takes, the more are left for the others, which changes their number of layouts. So each layout
//! of a component is weighted by the number of ways to fill the rest of the board. `distribution`
//! computes those weights.

use super::component::{CellScratch, Component, CountError};
use super::deducer::{CellIndex, Deducer};
use super::distribution::{Distribution, LogCount, binomial_counts, combine, find_tilt};

/// The usual limit on the transitions of the dynamic program. So many take about a tenth of a second.
pub(super) const FULL_EFFORT: usize = 3_000_000;
/// With at most this many unknown cells, a tilt taken from the mine density keeps the weights within
/// the range of an `f64`, so the search for a better one is skipped.
const SIMPLE_TILT_MAX_CELLS: u32 = 500;
/// That also requires the frontier's fewest and most mines to differ by at most this.
const SIMPLE_TILT_MAX_MINE_RANGE: usize = 40;

/// The chances of a mine in the cells that the deducer left unknown.
pub(super) struct Probabilities {
    pub frontier: Vec<(CellIndex, f64)>,
    /// The chance in each interior cell, or 1 if there is no such cell.
    pub interior: f64,
    /// The log of the number of layouts of the whole board.
    pub log_layouts: f64,
    /// False if a component was too hard to count. Chances other than 0 and 1 are then estimates.
    pub is_exact: bool,
}

/// What shows that no layout fits a position.
#[derive(Clone, Copy)]
pub(super) enum Contradiction {
    /// This number cannot be satisfied together with those connected to it.
    Number(CellIndex),
    /// The numbers cannot be satisfied with the total mine count.
    MineCount,
}

impl Probabilities {
    /// Computes the chances, with at most `effort` transitions of the dynamic program.
    pub fn compute(deducer: &Deducer, effort: usize) -> Result<Self, Contradiction> {
        let Frontier {
            components,
            uncounted_cells,
        } = Frontier::count(deducer, effort)?;

        // Uncounted cells are treated as interior. Ignoring their constraints only adds layouts, so
        // a cell that comes out as certain really is.
        let counted_cells: usize = components.iter().map(|it| it.cells.len()).sum();
        let interior_cells = deducer.unknown_total as usize - counted_cells;
        let mines = usize::try_from(deducer.mines_left).map_err(|_| Contradiction::MineCount)?;

        let mut frontier_min = 0;
        let mut frontier_max = 0;
        for Component { counts, .. } in &components {
            frontier_min += counts[0].mines;
            frontier_max += counts[counts.len() - 1].mines;
        }
        if mines < frontier_min || mines > frontier_max + interior_cells {
            return Err(Contradiction::MineCount);
        }
        let interior_min = mines.saturating_sub(frontier_max);
        let interior_max = interior_cells.min(mines - frontier_min);
        let interior_counts = binomial_counts(interior_cells, interior_min, interior_max);

        // The regions are the components, followed by the interior.
        let region_counts: Vec<&[LogCount]> = components
            .iter()
            .map(|component| &component.counts[..])
            .chain([&interior_counts[..]])
            .collect();
        let is_small = deducer.unknown_total <= SIMPLE_TILT_MAX_CELLS
            && frontier_max - frontier_min <= SIMPLE_TILT_MAX_MINE_RANGE;
        let tilt = if is_small {
            let safe_cells = f64::from(deducer.unknown_total) - mines as f64;
            ((mines as f64 + 1.0) / (safe_cells + 1.0)).ln()
        } else {
            find_tilt(&region_counts, mines)
        };
        let (regions, log_scales): (Vec<_>, Vec<_>) = region_counts
            .iter()
            .map(|counts| Distribution::from_counts(counts, tilt))
            .unzip();
        let combined = combine(&regions, mines).ok_or(Contradiction::MineCount)?;

        let mut frontier = Vec::with_capacity(counted_cells + uncounted_cells.len());
        for (component, outside) in components.iter().zip(&combined.outside) {
            component.append_chances(&outside_ways(component, outside, tilt), &mut frontier);
        }
        let interior_index = components.len();
        let interior = interior_chance(
            interior_cells,
            &regions[interior_index],
            &combined.outside[interior_index],
        );
        let interior_is_certain = interior.fract() == 0.0;
        for &cell in &uncounted_cells {
            let chance = if interior_is_certain {
                interior
            } else {
                estimate_chance(deducer, cell)
            };
            frontier.push((cell, chance));
        }

        // Undoing the scaling and the tilt turns the probability back into a number of layouts.
        let log_scale: f64 = log_scales.iter().sum();
        let log_layouts = combined.probability.ln() + log_scale - tilt * mines as f64;
        Ok(Self {
            frontier,
            interior,
            log_layouts,
            is_exact: uncounted_cells.is_empty(),
        })
    }

    /// Every unknown cell with its chance. The frontier comes first.
    pub fn chances<'a>(
        &'a self,
        deducer: &'a Deducer,
    ) -> impl Iterator<Item = (CellIndex, f64)> + 'a {
        let interior = deducer
            .unknown_cells()
            .filter(|&cell| !deducer.touches_number(cell))
            .map(|cell| (cell, self.interior));
        self.frontier.iter().copied().chain(interior)
    }
}

/// The frontier, split into components.
struct Frontier {
    /// The components whose layouts were counted.
    components: Vec<Component>,
    /// The cells of the components that were too hard to count.
    uncounted_cells: Vec<CellIndex>,
}

impl Frontier {
    /// Finds the components, and counts the layouts of as many as `effort` allows.
    fn count(deducer: &Deducer, mut effort: usize) -> Result<Self, Contradiction> {
        let mut scratch = vec![CellScratch::default(); deducer.grid_len()];
        let mut buffer = Vec::with_capacity(64);
        let mut frontier = Self {
            components: Vec::new(),
            uncounted_cells: Vec::new(),
        };
        for constraint in deducer.active_constraints() {
            if scratch[constraint].is_gathered() {
                continue;
            }
            let mut component = Component::gather(deducer, constraint, &mut scratch, &mut buffer);
            // A component may use only half of the effort that is left, so that a hopeless one
            // cannot starve the others.
            let allowance = effort / 2;
            let mut unused = allowance;
            let result = component.count_layouts(deducer, &mut scratch, &mut unused);
            effort -= allowance - unused;
            match result {
                Ok(()) => frontier.components.push(component),
                Err(CountError::TooHard) => frontier.uncounted_cells.extend(component.cells),
                Err(CountError::Impossible) => return Err(Contradiction::Number(constraint)),
            }
        }
        Ok(frontier)
    }
}

/// For each of a component's counts, the relative number of ways to fill the rest of the board. This
/// takes the tilt out of the component's `outside` weights, and scales the largest to 1.
fn outside_ways(component: &Component, outside: &Distribution, tilt: f64) -> Vec<f64> {
    let logs = component
        .counts
        .iter()
        .map(|count| outside.weight(count.mines).ln() + tilt * count.mines as f64);
    let max_log = logs.clone().fold(f64::MIN, f64::max);
    logs.map(|log| (log - max_log).exp()).collect()
}

/// The chance of a mine in an interior cell: the expected share of the interior that is mines.
fn interior_chance(cells: usize, interior: &Distribution, outside: &Distribution) -> f64 {
    if cells == 0 {
        return 1.0;
    }
    // Mines and safe cells are summed separately, so that a certain cell comes out as exactly 0 or 1.
    let mut mine_weight = 0.0;
    let mut safe_weight = 0.0;
    for (mines, weight) in interior.iter() {
        let joint_weight = weight * outside.weight(mines);
        mine_weight += joint_weight * mines as f64;
        safe_weight += joint_weight * (cells - mines) as f64;
    }
    mine_weight / (mine_weight + safe_weight)
}

/// A rough chance for a cell of an uncounted component: the mean of the mine densities that the
/// constraints around it ask for. It is never 0 or 1, since the deducer would have decided the cell.
fn estimate_chance(deducer: &Deducer, cell: CellIndex) -> f64 {
    let constraints = deducer
        .neighbors(cell)
        .into_iter()
        .filter(|&neighbor| deducer.is_constraint(neighbor));
    let densities = constraints.clone().map(|constraint| {
        f64::from(deducer.mines_needed(constraint)) / f64::from(deducer.unknown_count(constraint))
    });
    densities.sum::<f64>() / constraints.count() as f64
}
