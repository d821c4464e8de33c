//! Works forward from the numbers of a position, and remembers which step decided each cell.
//!
//! Of all the steps that are possible, it always takes the one that is cheapest together with the
//! steps that it relies on, as Dijkstra's algorithm does with paths. So the first way in which a
//! cell is decided is also a simplest one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::rules::{self, Clue, Inference, Rule};
use super::{Proof, mine_count, sentences};
use crate::solver::{Constraint, find_chain};
use crate::{Cell, Pattern, Position};

/// Only the numbers within this distance of the cell in question are used, which bounds the work on
/// a huge board. It takes in a whole expert board from any cell.
const RADIUS: u32 = 30;
/// Two numbers can share a neighbour from this far apart.
const OVERLAP_RADIUS: u32 = 2;
/// The most numbers in a pattern that is a straight line.
const MAX_LINE_LENGTH: u32 = 4;

/// What has been worked out about a position so far.
#[derive(Clone)]
pub(in crate::analysis) struct Deductions<'a> {
    position: &'a Position,
    clues: BTreeMap<Cell, Clue>,
    facts: BTreeMap<Cell, Fact>,
    /// The steps that have been taken, in order.
    taken: Vec<Inference>,
    /// The steps that could be taken next, best first.
    candidates: BTreeMap<Priority, Inference>,
    /// How many candidates there have ever been.
    candidate_count: usize,
}

/// A cell that has been decided.
#[derive(Clone, Copy)]
struct Fact {
    is_mine: bool,
    /// The index in `taken` of the step that decided it.
    step: usize,
    /// The cost of that step, and of all that it relies on.
    cost: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Priority {
    cost: u32,
    /// A line of numbers comes before the pairs that it is made of.
    length: Reverse<usize>,
    pattern: Pattern,
    /// Makes each priority unique.
    serial: usize,
}

impl<'a> Deductions<'a> {
    /// Starts on the numbers around `centre`. As a player would, it first finds the mines that
    /// single numbers show, since the other patterns are easier to see without those.
    pub fn around(position: &'a Position, centre: Cell) -> Self {
        let block = position.size().block(centre, RADIUS);
        let clues = block.filter_map(|cell| Some((cell, Clue::at(position, cell)?)));
        let mut deductions = Self {
            position,
            clues: clues.collect(),
            facts: BTreeMap::new(),
            taken: Vec::new(),
            candidates: BTreeMap::new(),
            candidate_count: 0,
        };
        let mut full_numbers: Vec<_> = deductions
            .clues
            .values()
            .filter_map(rules::from_single)
            .filter(|inference| inference.rule == Rule::Full)
            .collect();
        // One number that shows several mines makes a shorter proof than a number for each.
        full_numbers.sort_by_key(|inference| Reverse(inference.mines.len()));
        for inference in full_numbers {
            deductions.take(inference);
        }
        let numbers = deductions.clues.keys().copied().collect();
        deductions.find_candidates(&numbers);
        deductions
    }

    /// The mines that are known so far.
    pub fn mines(&self) -> impl Iterator<Item = Cell> {
        let mines = self.facts.iter().filter(|(_, fact)| fact.is_mine);
        mines.map(|(&cell, _)| cell)
    }

    /// The cells that are known so far to be safe, each with the cost of its proof.
    pub fn safe_cells(&self) -> impl Iterator<Item = (Cell, u32)> {
        let safe = self.facts.iter().filter(|(_, fact)| !fact.is_mine);
        safe.map(|(&cell, fact)| (cell, fact.cost))
    }

    /// Takes steps until `cell` is decided, or no step is left.
    pub fn run_until_known(&mut self, cell: Cell) {
        while !self.facts.contains_key(&cell)
            && let Some((_, inference)) = self.candidates.pop_first()
        {
            self.take_and_look_further(inference);
        }
    }

    /// Takes every step that is possible.
    pub fn run_to_the_end(&mut self) {
        while let Some((_, inference)) = self.candidates.pop_first() {
            self.take_and_look_further(inference);
        }
    }

    fn take_and_look_further(&mut self, inference: Inference) {
        let changed_numbers = self.take(inference);
        self.find_candidates(&changed_numbers);
    }

    /// Takes a step, unless it decides nothing new. Returns the numbers beside its new cells.
    fn take(&mut self, inference: Inference) -> BTreeSet<Cell> {
        let mut changed_numbers = BTreeSet::new();
        let mut new = Vec::new();
        for (cell, is_mine) in inference.conclusions() {
            match self.facts.get(&cell) {
                None => new.push((cell, is_mine)),
                Some(fact) if fact.is_mine == is_mine => {}
                // Only a supposition leads here, and another candidate then refutes it.
                Some(_) => return changed_numbers,
            }
        }
        if new.is_empty() {
            return changed_numbers;
        }
        let step = self.taken.len();
        let cost = self.cost_of(&inference);
        self.taken.push(inference);
        for (cell, is_mine) in new {
            let fact = Fact {
                is_mine,
                step,
                cost,
            };
            self.facts.insert(cell, fact);
            for neighbor in self.position.size().neighbors(cell) {
                if let Some(clue) = self.clues.get_mut(&neighbor) {
                    clue.decide(cell, is_mine);
                    changed_numbers.insert(neighbor);
                }
            }
        }
        changed_numbers
    }

    fn cost_of(&self, inference: &Inference) -> u32 {
        let premises = inference.premises.iter().map(|cell| self.facts[cell]);
        let cost_by_step: BTreeMap<_, _> = premises.map(|fact| (fact.step, fact.cost)).collect();
        cost_by_step
            .into_values()
            .fold(inference.rule.cost(), u32::saturating_add)
    }

    /// Adds the steps that use any of these numbers to the candidates.
    fn find_candidates(&mut self, numbers: &BTreeSet<Cell>) {
        let mut found = Vec::new();
        for clue in numbers.iter().map(|number| &self.clues[number]) {
            found.extend(rules::from_single(clue));
            if clue.unknown.is_empty() {
                continue;
            }
            let block = self.position.size().block(clue.cell, OVERLAP_RADIUS);
            for other in block.filter_map(|cell| self.clues.get(&cell)) {
                found.extend(rules::from_pair(clue, other));
                // Otherwise the pair is found in that order when the loop reaches `other`.
                if !numbers.contains(&other.cell) {
                    found.extend(rules::from_pair(other, clue));
                }
            }
            found.extend(self.lines_through(clue.cell));
        }
        for inference in found {
            let priority = Priority {
                cost: self.cost_of(&inference),
                length: Reverse(inference.clues.len()),
                pattern: inference.pattern(),
                serial: self.candidate_count,
            };
            self.candidate_count += 1;
            self.candidates.insert(priority, inference);
        }
    }

    /// The steps by a line of numbers, across or down, that includes `number`.
    fn lines_through(&self, number: Cell) -> Vec<Inference> {
        let size = self.position.size();
        let (x, y) = size.xy(number);
        let mut found = Vec::new();
        for (dx, dy) in [(1, 0), (0, 1)] {
            for offset in 0..MAX_LINE_LENGTH {
                let clue_at = |index: u32| {
                    let x = (x + index * dx).checked_sub(offset * dx)?;
                    let y = (y + index * dy).checked_sub(offset * dy)?;
                    self.clues.get(&size.cell(x, y)?)
                };
                if clue_at(0).is_none_or(|first| first.mines_needed != 1) {
                    continue;
                }
                let line: Vec<_> = (0..MAX_LINE_LENGTH).map_while(clue_at).collect();
                for length in offset as usize + 1..=line.len() {
                    found.extend(rules::from_line(&line[..length]));
                }
            }
        }
        found
    }

    /// The simplest proof for a cell that the caller knows to be certain. Call it once the cell is
    /// decided, or no step is left.
    pub fn prove(&self, cell: Cell, is_mine: bool) -> Proof {
        if let Some(fact) = self.facts.get(&cell) {
            return self.proof_ending_in(&self.taken[fact.step]);
        }
        self.prove_by_supposing(cell, is_mine)
            .or_else(|| self.prove_by_numbers_together(cell, is_mine))
            .unwrap_or_else(|| mine_count::prove(self.position, cell, is_mine))
    }

    /// Supposes the opposite, and takes steps until one of them is a contradiction.
    fn prove_by_supposing(&self, cell: Cell, is_mine: bool) -> Option<Proof> {
        let mut supposed = self.clone();
        let opposite = Inference::from_clues(Rule::Suppose, &[]).deciding(cell, !is_mine);
        supposed.take_and_look_further(opposite);
        loop {
            let (_, inference) = supposed.candidates.pop_first()?;
            if inference.rule.is_contradiction() {
                return Some(supposed.proof_ending_in(&inference.deciding(cell, is_mine)));
            }
            supposed.take_and_look_further(inference);
        }
    }

    /// Asks the solver for a few numbers that decide the cell in a way that has no simple steps.
    fn prove_by_numbers_together(&self, cell: Cell, is_mine: bool) -> Option<Proof> {
        let is_active = |clue: &&Clue| !clue.unknown.is_empty();
        let clues: Vec<_> = self.clues.values().filter(is_active).collect();
        let constraints: Vec<_> = clues
            .iter()
            .map(|clue| Constraint {
                mines_needed: clue.mines_needed,
                cells: clue.unknown.iter().map(|cell| cell.index()).collect(),
            })
            .collect();
        let chain = find_chain(&constraints, cell.index(), is_mine)?;
        let chain: Vec<_> = chain.into_iter().map(|index| clues[index]).collect();
        let last = Inference::from_clues(Rule::AllTogether, &chain).deciding(cell, is_mine);
        Some(self.proof_ending_in(&last))
    }

    fn proof_ending_in(&self, last: &Inference) -> Proof {
        let steps = self.steps_up_to(last);
        let patterns = steps.iter().map(|step| step.pattern());
        Proof {
            pattern: patterns.fold(Pattern::FullNumber, Pattern::max),
            steps: sentences::describe(self.position, &steps),
        }
    }

    /// The steps that `last` relies on, directly or not, in order and followed by `last` itself.
    fn steps_up_to<'s>(&'s self, last: &'s Inference) -> Vec<&'s Inference> {
        let mut indices = BTreeSet::new();
        let mut to_explain = last.premises.clone();
        while let Some(cell) = to_explain.pop() {
            let index = self.facts[&cell].step;
            if indices.insert(index) {
                to_explain.extend(&self.taken[index].premises);
            }
        }
        let mut steps: Vec<_> = indices.iter().map(|&index| &self.taken[index]).collect();
        steps.push(last);

        // A full number shows all of its mines, which can make the step for one of them needless.
        for index in (0..steps.len() - 1).rev() {
            let left_out = steps.remove(index);
            if left_out.rule != Rule::Full || !has_no_gap(&steps) {
                steps.insert(index, left_out);
            }
        }
        steps
    }
}

/// Whether each step relies only on cells that the steps before it have decided.
fn has_no_gap(steps: &[&Inference]) -> bool {
    let mut decided = BTreeSet::new();
    for step in steps {
        if !step.premises.iter().all(|cell| decided.contains(cell)) {
            return false;
        }
        decided.extend(step.conclusions().map(|(cell, _)| cell));
    }
    true
}
