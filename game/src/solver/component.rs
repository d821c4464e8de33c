//! Counts the layouts of one connected part of the frontier.
//!
//! It sweeps along the part a group of cells at a time. Partial layouts that leave the numbers
//! in the same state are merged, so the cost grows with the frontier's width, not its length.

use std::ops::Range;

use super::deducer::{Deducer, Site, bits, framed};

/// A sweep's state is a `u128`: the mines so far, then four bits for each number that is begun.
const COUNT_BITS: u32 = 20;
const SLOTS: u32 = (128 - COUNT_BITS) / 4;
/// Weights are scaled back once they leave this range, far inside what an `f64` holds.
const SCALE_BEYOND: f64 = 1e60;

/// The budget is asked only before this many steps at once, which ordinary positions rarely need.
const STEPS_WORTH_A_CHECK: usize = 64;

const CHOOSE: [[f64; 9]; 9] = {
    let (mut table, mut at) = ([[0.0; 9]; 9], 0);
    while at < 81 {
        let (n, k) = (at / 9, at % 9);
        table[n][k] = if k == 0 {
            1.0
        } else if n == 0 {
            0.0
        } else {
            table[n - 1][k - 1] + table[n - 1][k]
        };
        at += 1;
    }
    table
};

/// Unknown cells that touch the same numbers, and so are interchangeable.
struct Group {
    /// Into [`Component::cells`].
    cells: Range<usize>,
    /// The numbers, as a byte around the first cell.
    clues: u8,
    /// The sweep's steps over this group, into [`Component::steps`].
    steps: Range<usize>,
}

/// From one state of the sweep to a state one group later.
struct Step {
    from: u32,
    to: u32,
    mines: u8,
}

#[derive(Default)]
pub(super) struct Component {
    pub cells: Vec<Site>,
    groups: Vec<Group>,
    steps: Vec<Step>,
    /// The number of partial layouts that lead to each state.
    reaching: Vec<f64>,
    /// For each number of mines that the part can hold, rising: the log of its layouts.
    pub counts: Vec<(usize, f64)>,
}

pub(super) enum Failure {
    Impossible,
    TooHard,
}

/// What is noted on each site while the frontier is taken apart.
#[derive(Clone, Copy, Default)]
pub(super) struct Note {
    /// How many searches have reached this number; or 1 for a cell that is in a group.
    pub visits: u8,
    /// For a number: its cells that the sweep has passed, and its slot.
    passed: i8,
    slot: u8,
}

/// The numbers that are connected to `first`, nearest first.
fn spread(deducer: &Deducer, first: Site, notes: &mut [Note], clues: &mut Vec<Site>) {
    let visit = notes[first].visits + 1;
    notes[first].visits = visit;
    clues.clear();
    clues.push(first);
    for next in 0.. {
        let Some(&clue) = clues.get(next) else { break };
        for (cell, _) in deducer.unknown_around(clue) {
            for near in deducer.around(cell) {
                if deducer.is_clue(near)
                    && std::mem::replace(&mut notes[near].visits, visit) != visit
                {
                    clues.push(near);
                }
            }
        }
    }
}

impl Component {
    /// Gathers the part that `clue` belongs to, in an order that keeps the sweep narrow.
    pub fn gather(
        deducer: &Deducer,
        clue: Site,
        notes: &mut [Note],
        clues: &mut Vec<Site>,
    ) -> Self {
        // The last number found is at one end, so a search from there runs along the part.
        spread(deducer, clue, notes, clues);
        if let [_, _, _, .., last] = clues[..] {
            spread(deducer, last, notes, clues);
        }
        let capacity = 2 * clues.len() + 6;
        let mut part = Self {
            cells: Vec::with_capacity(capacity),
            groups: Vec::with_capacity(capacity),
            ..Self::default()
        };
        for &clue in clues.iter() {
            let (mut fresh, mut count) = ([(0, 0, 0); 8], 0);
            for (cell, (dx, dy)) in deducer.unknown_around(clue) {
                if std::mem::replace(&mut notes[cell].visits, 1) == 0 {
                    let open = deducer.open_around(cell);
                    fresh[count] = (framed(open, dx, dy), cell, open);
                    count += 1;
                }
            }
            fresh[..count].sort_unstable();
            for alike in fresh[..count].chunk_by(|a, b| a.0 == b.0) {
                let start = part.cells.len();
                part.cells.extend(alike.iter().map(|&(_, cell, _)| cell));
                part.groups.push(Group {
                    cells: start..part.cells.len(),
                    clues: alike[0].2,
                    steps: 0..0,
                });
            }
        }
        part
    }

    /// Fills in `counts`, and takes the steps that it makes from `effort`.
    pub fn count(
        &mut self,
        deducer: &Deducer,
        notes: &mut [Note],
        effort: &mut usize,
    ) -> Result<(), Failure> {
        let (mut states, mut candidates) = (
            Vec::with_capacity(32),
            Vec::<(u128, u32, u8)>::with_capacity(32),
        );
        let (mut free_slots, mut log_scale) = ((1_u32 << SLOTS) - 1, 0.0);
        states.push(0_u128);
        self.steps.reserve(8 * self.groups.len());
        self.reaching.reserve(8 * self.groups.len());
        self.reaching.push(1.0);
        for group in &mut self.groups {
            let size = group.cells.len() as i8;
            // For each number here: where its count sits, its need, and its cells still to come.
            let (mut bounds, mut touched, mut one_mine, mut finished) =
                ([(0, 0, 0); 8], 0, 1_u128, 0_u128);
            let (around, mut released) = (deducer.around(self.cells[group.cells.start]), 0);
            for clue in bits(group.clues.into()).map(|bit| around[bit]) {
                let note = &mut notes[clue];
                if note.passed == 0 {
                    note.slot = u8::try_from(free_slots.trailing_zeros())
                        .ok()
                        .filter(|_| free_slots != 0)
                        .ok_or(Failure::TooHard)?;
                    free_slots &= free_slots - 1;
                }
                note.passed += size;
                let (shift, to_come) = (
                    COUNT_BITS + 4 * u32::from(note.slot),
                    deducer.room(clue) - note.passed,
                );
                bounds[touched] = (shift, deducer.need(clue), to_come);
                touched += 1;
                one_mine += 1 << shift;
                if to_come == 0 {
                    finished += (deducer.need(clue) as u128) << shift;
                    released |= 1 << note.slot;
                }
            }
            free_slots |= released;

            let first = self.reaching.len() - states.len();
            for (from, &state) in (first as u32..).zip(&states) {
                let (least, most) = bounds[..touched].iter().fold(
                    (0, size),
                    |(least, most), &(shift, need, to_come)| {
                        let missing = need - (state >> shift & 15) as i8;
                        (least.max(missing - to_come), most.min(missing))
                    },
                );
                candidates.extend((least..=most).map(|mines| {
                    (
                        state + one_mine * mines as u128 - finished,
                        from,
                        mines as u8,
                    )
                }));
            }
            *effort = effort
                .checked_sub(candidates.len())
                .ok_or(Failure::TooHard)?;
            if candidates.len() >= STEPS_WORTH_A_CHECK && deducer.budget.is_spent() {
                return Err(Failure::TooHard);
            }
            candidates.sort_unstable_by_key(|&(state, ..)| state);
            states.clear();
            let (layer, first_step) = (self.reaching.len(), self.steps.len());
            for (state, from, mines) in candidates.drain(..) {
                if states.last() != Some(&state) {
                    states.push(state);
                    self.reaching.push(0.0);
                }
                let to = self.reaching.len() - 1;
                self.reaching[to] +=
                    self.reaching[from as usize] * CHOOSE[size as usize][usize::from(mines)];
                self.steps.push(Step {
                    from,
                    to: to as u32,
                    mines,
                });
            }
            group.steps = first_step..self.steps.len();
            if states.is_empty() {
                return Err(Failure::Impossible);
            }
            log_scale += rescale(&mut self.reaching[layer..]);
        }
        let ends = &self.reaching[self.reaching.len() - states.len()..];
        self.counts = states
            .iter()
            .zip(ends)
            .map(|(&mines, ways)| (mines as usize, ways.ln() + log_scale))
            .collect();
        Ok(())
    }

    /// Appends each cell's chance, given the weight that the rest of the board lends to a layout
    /// with each of `counts`.
    pub fn chances(&self, weights: &[f64], chances: &mut Vec<(Site, f64)>) {
        let mut onward = vec![0.0; self.reaching.len()];
        onward[self.reaching.len() - weights.len()..].copy_from_slice(weights);
        for group in self.groups.iter().rev() {
            let (size, steps) = (group.cells.len(), &self.steps[group.steps.clone()]);
            // Summing both sides makes a certain cell exactly 0 or 1.
            let (mut mine, mut safe, mut layer) = (0.0, 0.0, (usize::MAX, 0));
            for &Step { from, to, mines } in steps {
                let (from, mines) = (from as usize, usize::from(mines));
                let ways = onward[to as usize] * CHOOSE[size][mines];
                onward[from] += ways;
                mine += self.reaching[from] * ways * mines as f64;
                safe += self.reaching[from] * ways * (size - mines) as f64;
                layer = (layer.0.min(from), layer.1.max(from));
            }
            rescale(&mut onward[layer.0..=layer.1]);
            chances.extend(
                self.cells[group.cells.clone()]
                    .iter()
                    .map(|&cell| (cell, mine / (mine + safe))),
            );
        }
    }
}

/// Returns the log of what the weights were divided by.
fn rescale(weights: &mut [f64]) -> f64 {
    let largest = weights.iter().copied().fold(0.0, f64::max);
    if largest == 0.0 || (1.0 / SCALE_BEYOND..SCALE_BEYOND).contains(&largest) {
        return 0.0;
    }
    weights.iter_mut().for_each(|weight| *weight /= largest);
    largest.ln()
}
