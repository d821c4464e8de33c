//! Counts the layouts of one component of the frontier, by dynamic programming.
//!
//! A component is a set of unknown cells that are connected by constraints (open numbers). Listing
//! its layouts one by one would take exponential time. Instead:
//!
//! 1. Cells that touch the same constraints are interchangeable, so they form a *group*. Only the
//!    number of mines in a group matters: `k` mines fit into `n` cells in `n choose k` ways.
//! 2. The groups are ordered from one end of the component to the other, and visited in that order.
//!    A constraint is *active* from its first group until its last.
//! 3. After each group, all that matters about a partial layout is its *state*: how many mines it
//!    has in all, and how many it has given to each active constraint. Partial layouts with the
//!    same state are merged, and only their number is kept. This is the forward pass.
//! 4. A backward pass over the same transitions finds in how many ways each state can be completed.
//!    The two passes together give each cell's chance of a mine, as in the forward-backward
//!    algorithm.
//!
//! Few constraints are active at once, so the cost is exponential only in the width of the
//! frontier, and not in its length.

use std::ops::{Range, RangeInclusive};

use super::deducer::{CellIndex, Deducer};
use super::distribution::LogCount;
use super::neighbor_mask::{set_bits, to_window};

/// A state of the dynamic program. The lowest [`TOTAL_BITS`] count all the mines so far. Above them,
/// each active constraint has a *slot* of [`SLOT_BITS`] that counts the mines given to it.
type PackedState = u128;

const TOTAL_BITS: u32 = 20;
const SLOT_BITS: u32 = 4;
const SLOT_MASK: PackedState = (1 << SLOT_BITS) - 1;
/// The most constraints that can be active at once.
const SLOT_COUNT: u32 = (PackedState::BITS - TOTAL_BITS) / SLOT_BITS;

/// Counts are rescaled once the largest exceeds this or falls below its inverse, which is long
/// before an `f64` would overflow.
const RESCALE_THRESHOLD: f64 = 1e60;

/// The budget is checked only for a group with this many transitions, which is rare in ordinary
/// positions.
const MIN_TRANSITIONS_FOR_BUDGET_CHECK: usize = 64;

/// `CHOOSE[n][k]` is the number of ways to put `k` mines in `n` cells (Pascal's triangle).
const CHOOSE: [[f64; 9]; 9] = {
    let mut table = [[0.0; 9]; 9];
    let mut n = 0;
    while n < table.len() {
        table[n][0] = 1.0;
        let mut k = 1;
        while k <= n {
            table[n][k] = table[n - 1][k - 1] + table[n - 1][k];
            k += 1;
        }
        n += 1;
    }
    table
};

/// Unknown cells that touch the same constraints, and so are interchangeable.
struct Group {
    /// A range of [`Component::cells`].
    cells: Range<usize>,
    /// The constraints, as a neighbour mask around the group's first cell.
    constraint_mask: u8,
    /// The transitions that place this group's mines, as a range of [`Component::transitions`].
    transitions: Range<usize>,
}

/// Putting `mines` mines in a group leads from one state to another. Both states are indices into
/// [`Component::ways_to_reach`].
struct Transition {
    from: u32,
    to: u32,
    mines: u8,
}

/// A [`Transition`] whose target state has no index yet.
#[derive(Clone, Copy)]
struct PendingTransition {
    target: PackedState,
    from: u32,
    mines: u8,
}

/// One connected part of the frontier, with the tables of its dynamic program.
#[derive(Default)]
pub(super) struct Component {
    pub cells: Vec<CellIndex>,
    groups: Vec<Group>,
    transitions: Vec<Transition>,
    /// For each state, the number of partial layouts that lead to it. The empty state comes first,
    /// then the states after the first group, and so on.
    ways_to_reach: Vec<f64>,
    /// The number of layouts for each number of mines that the component can hold, fewest first.
    pub counts: Vec<LogCount>,
}

/// Why a component's layouts were not counted.
pub(super) enum CountError {
    /// No layout satisfies its constraints.
    Impossible,
    /// Too many constraints were active at once, or the effort or the budget ran out.
    TooHard,
}

/// Working memory for one cell. All the components of a position share one list of these.
#[derive(Clone, Copy, Default)]
pub(super) struct CellScratch {
    /// For a constraint, how many searches have reached it. For an unknown cell, 1 once it is in a
    /// group.
    visits: u8,
    /// For a constraint, how many of its cells are in the groups visited so far.
    cells_passed: i8,
    /// For an active constraint, its slot in a [`PackedState`].
    slot: u8,
}

impl CellScratch {
    /// Whether the cell belongs to a component that has been gathered.
    pub fn is_gathered(self) -> bool {
        self.visits != 0
    }
}

/// Fills `found` with the constraints that are connected to `first`, in breadth-first order.
fn find_connected(
    deducer: &Deducer,
    first: CellIndex,
    scratch: &mut [CellScratch],
    found: &mut Vec<CellIndex>,
) {
    let visit = scratch[first].visits + 1;
    scratch[first].visits = visit;
    found.clear();
    found.push(first);
    let mut next = 0;
    while let Some(&constraint) = found.get(next) {
        next += 1;
        for cell in deducer.unknown_neighbors(constraint) {
            for other in deducer.neighbors(cell) {
                if deducer.is_constraint(other) && scratch[other].visits != visit {
                    scratch[other].visits = visit;
                    found.push(other);
                }
            }
        }
    }
}

impl Component {
    /// Finds the component that the constraint `first` belongs to, and orders its groups so that
    /// few constraints are active at once. `buffer` is passed in only to reuse its allocation.
    pub fn gather(
        deducer: &Deducer,
        first: CellIndex,
        scratch: &mut [CellScratch],
        buffer: &mut Vec<CellIndex>,
    ) -> Self {
        // A breadth-first search finishes at one end of the component, so a second search from
        // there runs along it. With three constraints or fewer, that is not worth the time.
        find_connected(deducer, first, scratch, buffer);
        if let [_, _, _, .., last] = buffer[..] {
            find_connected(deducer, last, scratch, buffer);
        }
        let capacity = 2 * buffer.len() + 6;
        let mut component = Self {
            cells: Vec::with_capacity(capacity),
            groups: Vec::with_capacity(capacity),
            ..Self::default()
        };
        for &constraint in buffer.iter() {
            component.add_groups(deducer, constraint, scratch);
        }
        component
    }

    /// Makes groups of those cells of `constraint` that are in no group yet.
    fn add_groups(
        &mut self,
        deducer: &Deducer,
        constraint: CellIndex,
        scratch: &mut [CellScratch],
    ) {
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
        struct NewCell {
            /// The cell's constraints, in a window centred on `constraint`. Cells with the same
            /// window form a group.
            window: u64,
            index: CellIndex,
            constraint_mask: u8,
        }

        let mut new_cells = [NewCell::default(); 8];
        let mut count = 0;
        for (index, offset) in deducer.unknown_neighbors_with_offsets(constraint) {
            if scratch[index].is_gathered() {
                continue;
            }
            scratch[index].visits = 1;
            let constraint_mask = deducer.open_mask(index);
            new_cells[count] = NewCell {
                window: to_window(constraint_mask, offset),
                index,
                constraint_mask,
            };
            count += 1;
        }
        let new_cells = &mut new_cells[..count];
        new_cells.sort_unstable();
        for members in new_cells.chunk_by(|a, b| a.window == b.window) {
            let start = self.cells.len();
            self.cells.extend(members.iter().map(|cell| cell.index));
            self.groups.push(Group {
                cells: start..self.cells.len(),
                constraint_mask: members[0].constraint_mask,
                transitions: 0..0,
            });
        }
    }

    /// The forward pass, which fills in [`Self::counts`]. Each transition uses up one unit of
    /// `effort`.
    pub fn count_layouts(
        &mut self,
        deducer: &Deducer,
        scratch: &mut [CellScratch],
        effort: &mut usize,
    ) -> Result<(), CountError> {
        // The states after the groups visited so far. Their counts are the last in `ways_to_reach`.
        let mut states: Vec<PackedState> = Vec::with_capacity(32);
        let mut pending: Vec<PendingTransition> = Vec::with_capacity(32);
        let mut free_slots = (1_u32 << SLOT_COUNT) - 1;
        // The log of the factor that the current counts have been divided by.
        let mut log_scale = 0.0;
        self.transitions.reserve(8 * self.groups.len());
        self.ways_to_reach.reserve(8 * self.groups.len());
        states.push(0);
        self.ways_to_reach.push(1.0);

        for group in &mut self.groups {
            let first_cell = self.cells[group.cells.start];
            let rule = GroupRule::new(deducer, group, first_cell, scratch, &mut free_slots)?;

            // Extend each state by every number of mines that the group can take.
            let first_state = self.ways_to_reach.len() - states.len();
            for (from, &state) in (first_state as u32..).zip(&states) {
                pending.extend(rule.allowed_mines(state).map(|mines| PendingTransition {
                    target: rule.next_state(state, mines),
                    from,
                    mines: mines as u8,
                }));
            }
            *effort = effort
                .checked_sub(pending.len())
                .ok_or(CountError::TooHard)?;
            if pending.len() >= MIN_TRANSITIONS_FOR_BUDGET_CHECK && deducer.budget.is_spent() {
                return Err(CountError::TooHard);
            }

            // Merge the transitions that lead to the same state.
            pending.sort_unstable_by_key(|transition| transition.target);
            states.clear();
            let first_new_state = self.ways_to_reach.len();
            let first_transition = self.transitions.len();
            for PendingTransition {
                target,
                from,
                mines,
            } in pending.drain(..)
            {
                if states.last() != Some(&target) {
                    states.push(target);
                    self.ways_to_reach.push(0.0);
                }
                let to = self.ways_to_reach.len() - 1;
                let placements = CHOOSE[group.cells.len()][usize::from(mines)];
                self.ways_to_reach[to] += self.ways_to_reach[from as usize] * placements;
                self.transitions.push(Transition {
                    from,
                    to: to as u32,
                    mines,
                });
            }
            group.transitions = first_transition..self.transitions.len();
            if states.is_empty() {
                return Err(CountError::Impossible);
            }
            log_scale += rescale(&mut self.ways_to_reach[first_new_state..]);
        }

        // No constraint is active any more, so each state is just a number of mines.
        let final_ways = &self.ways_to_reach[self.ways_to_reach.len() - states.len()..];
        self.counts = states
            .iter()
            .zip(final_ways)
            .map(|(&mines, ways)| LogCount {
                mines: mines as usize,
                log_layouts: ways.ln() + log_scale,
            })
            .collect();
        Ok(())
    }

    /// The backward pass, which appends each cell's chance of a mine to `chances`.
    ///
    /// `outside_ways` has an entry for each of [`Self::counts`]. It is proportional to the number of
    /// ways to fill the rest of the board if this component holds that many mines.
    pub fn append_chances(&self, outside_ways: &[f64], chances: &mut Vec<(CellIndex, f64)>) {
        // For each state, the number of ways to complete the whole board from it.
        let mut ways_to_finish = vec![0.0; self.ways_to_reach.len()];
        let first_final_state = self.ways_to_reach.len() - outside_ways.len();
        ways_to_finish[first_final_state..].copy_from_slice(outside_ways);
        for group in self.groups.iter().rev() {
            let size = group.cells.len();
            // Mines and safe cells are summed separately, so that rounding cannot keep the chance
            // of a certain cell from being exactly 0 or 1.
            let mut mine_weight = 0.0;
            let mut safe_weight = 0.0;
            let mut first_source = usize::MAX;
            let mut last_source = 0;
            for transition in &self.transitions[group.transitions.clone()] {
                let from = transition.from as usize;
                let mines = usize::from(transition.mines);
                let ways = ways_to_finish[transition.to as usize] * CHOOSE[size][mines];
                ways_to_finish[from] += ways;
                let layouts = self.ways_to_reach[from] * ways;
                mine_weight += layouts * mines as f64;
                safe_weight += layouts * (size - mines) as f64;
                first_source = first_source.min(from);
                last_source = last_source.max(from);
            }
            rescale(&mut ways_to_finish[first_source..=last_source]);
            let chance = mine_weight / (mine_weight + safe_weight);
            let cells = &self.cells[group.cells.clone()];
            chances.extend(cells.iter().map(|&cell| (cell, chance)));
        }
    }
}

/// How many mines one group can take in a given state, and which state that leads to.
struct GroupRule {
    size: i8,
    /// The constraints that touch the group. Only the first `constraint_count` are in use.
    constraints: [ActiveConstraint; 8],
    constraint_count: usize,
    /// What one mine adds to a state: 1 in the total, and 1 in the slot of each constraint.
    per_mine: PackedState,
    /// The full slots of the constraints that end at this group. Subtracting this empties them.
    finished_slots: PackedState,
}

#[derive(Clone, Copy, Default)]
struct ActiveConstraint {
    /// The lowest bit of its slot in a [`PackedState`].
    shift: u32,
    mines_needed: i8,
    /// How many of its cells are in later groups.
    cells_to_come: i8,
}

impl GroupRule {
    /// Makes the rule for the next group. Constraints that begin at the group take a slot from the
    /// bit set `free_slots`, and those that end at it give theirs back.
    fn new(
        deducer: &Deducer,
        group: &Group,
        first_cell: CellIndex,
        scratch: &mut [CellScratch],
        free_slots: &mut u32,
    ) -> Result<Self, CountError> {
        let mut rule = Self {
            size: group.cells.len() as i8,
            constraints: Default::default(),
            constraint_count: 0,
            per_mine: 1,
            finished_slots: 0,
        };
        let neighbors = deducer.neighbors(first_cell);
        let mut released_slots = 0;
        for constraint in set_bits(group.constraint_mask.into()).map(|bit| neighbors[bit]) {
            let progress = &mut scratch[constraint];
            if progress.cells_passed == 0 {
                if *free_slots == 0 {
                    return Err(CountError::TooHard);
                }
                progress.slot = free_slots.trailing_zeros() as u8;
                *free_slots &= !(1 << progress.slot);
            }
            progress.cells_passed += rule.size;
            let active = ActiveConstraint {
                shift: TOTAL_BITS + SLOT_BITS * u32::from(progress.slot),
                mines_needed: deducer.mines_needed(constraint),
                cells_to_come: deducer.unknown_count(constraint) - progress.cells_passed,
            };
            rule.constraints[rule.constraint_count] = active;
            rule.constraint_count += 1;
            rule.per_mine += 1 << active.shift;
            if active.cells_to_come == 0 {
                rule.finished_slots += (active.mines_needed as PackedState) << active.shift;
                released_slots |= 1 << progress.slot;
            }
        }
        *free_slots |= released_slots;
        Ok(rule)
    }

    /// The numbers of mines that give no constraint too many, and leave none short of cells for the
    /// mines that it still needs.
    fn allowed_mines(&self, state: PackedState) -> RangeInclusive<i8> {
        let mut least = 0;
        let mut most = self.size;
        for constraint in &self.constraints[..self.constraint_count] {
            let placed = (state >> constraint.shift & SLOT_MASK) as i8;
            let missing = constraint.mines_needed - placed;
            least = least.max(missing - constraint.cells_to_come);
            most = most.min(missing);
        }
        least..=most
    }

    fn next_state(&self, state: PackedState, mines: i8) -> PackedState {
        state + self.per_mine * mines as PackedState - self.finished_slots
    }
}

/// Divides the counts by the largest, if that is extreme. Returns the log of the divisor.
fn rescale(counts: &mut [f64]) -> f64 {
    let largest = counts.iter().copied().fold(0.0, f64::max);
    if largest == 0.0 || (1.0 / RESCALE_THRESHOLD..RESCALE_THRESHOLD).contains(&largest) {
        return 0.0;
    }
    for count in counts {
        *count /= largest;
    }
    largest.ln()
}
