//! A proof as it is shown to a player: all at once, or one step at a time.

use std::collections::HashMap;

use sweepers_api::{pb, printable};
use sweepers_game::words::capitalized;

/// A proof of up to this many steps is short enough to read at once.
const MAX_STEPS_AT_ONCE: usize = 2;

/// What a proof says about one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ProofMark {
    /// It is a number that the proof uses.
    Number,
    Safe,
    Mine,
    /// It would be safe, if the proof's supposition were true.
    SupposedSafe,
    SupposedMine,
}

/// A proof, and how far the player has gone through it.
#[derive(Clone, Debug)]
pub struct ProofWalk {
    proof: pb::Proof,
    /// The index of the step that is shown. `None` shows the whole proof.
    step: Option<usize>,
    /// The marks of what is shown, by column and row.
    marks: HashMap<(u32, u32), ProofMark>,
}

impl ProofWalk {
    /// Starts with the whole proof.
    pub fn new(proof: pb::Proof) -> Self {
        let mut walk = Self {
            proof,
            step: None,
            marks: HashMap::new(),
        };
        walk.update_marks();
        walk
    }

    pub fn has_several_steps(&self) -> bool {
        self.proof.steps.len() > 1
    }

    /// Whether the whole proof is shown, and not one of its steps.
    pub fn is_whole(&self) -> bool {
        self.step.is_none()
    }

    /// Goes to the next step, and from the last one back to the whole proof.
    pub fn advance(&mut self) {
        let next = self.step.map_or(0, |step| step + 1);
        self.step = (next < self.proof.steps.len() && self.has_several_steps()).then_some(next);
        self.update_marks();
    }

    /// The words for what is shown. `key` is the key that calls [`ProofWalk::advance`].
    pub fn text(&self, key: &str) -> String {
        let steps = &self.proof.steps;
        let count = steps.len();
        let text = match self.step {
            Some(index) => format!("Step {} of {count}: {}", index + 1, steps[index].text),
            None if count <= MAX_STEPS_AT_ONCE => {
                let sentences: Vec<_> = steps.iter().map(|step| step.text.as_str()).collect();
                sentences.join(" ")
            }
            None => {
                let pattern = self.proof.pattern().known();
                let name = capitalized(pattern.map_or("a proof", |pattern| pattern.name()));
                format!("{name}, in {count} steps. Press {key} to go through them.")
            }
        };
        printable(&text)
    }

    pub fn mark(&self, x: u32, y: u32) -> Option<ProofMark> {
        self.marks.get(&(x, y)).copied()
    }

    /// A step shows its own numbers, and all that is known up to it. The whole proof shows every
    /// number, and leaves out what is only supposed.
    fn update_marks(&mut self) {
        self.marks.clear();
        let shown = self.step.map_or(usize::MAX, |index| index + 1);
        for (index, step) in self.proof.steps.iter().enumerate().take(shown) {
            let mut mark = |cells: &[pb::Cell], mark| {
                let marked = cells.iter().map(|cell| ((cell.x, cell.y), mark));
                self.marks.extend(marked);
            };
            if self.step.is_none_or(|current| current == index) {
                mark(&step.numbers, ProofMark::Number);
            }
            if !step.supposed {
                mark(&step.safe, ProofMark::Safe);
                mark(&step.mines, ProofMark::Mine);
            } else if self.step.is_some() {
                // A step may list a mine that was certain before the supposition.
                let safe = step.safe.iter().map(|cell| (cell, ProofMark::SupposedSafe));
                let mines = step
                    .mines
                    .iter()
                    .map(|cell| (cell, ProofMark::SupposedMine));
                for (cell, mark) in safe.chain(mines) {
                    self.marks.entry((cell.x, cell.y)).or_insert(mark);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_supposition_is_marked_only_in_its_steps_and_gives_way_to_the_conclusion() {
        let cells = |x| vec![pb::Cell { x, y: 0 }];
        let suppose = pb::ProofStep {
            mines: cells(0),
            supposed: true,
            ..Default::default()
        };
        let refute = pb::ProofStep {
            numbers: cells(1),
            safe: cells(0),
            ..Default::default()
        };
        let mut walk = ProofWalk::new(pb::Proof {
            pattern: pb::Pattern::Chain.into(),
            steps: vec![suppose, refute],
        });
        let mut shown = Vec::new();
        for _ in 0..4 {
            shown.push((walk.mark(0, 0).unwrap(), walk.mark(1, 0)));
            walk.advance();
        }
        let conclusion = (ProofMark::Safe, Some(ProofMark::Number));
        let supposition = (ProofMark::SupposedMine, None);
        assert_eq!(shown, [conclusion, supposition, conclusion, conclusion]);
    }
}
