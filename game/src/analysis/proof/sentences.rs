//! Puts the steps of a proof into words, with one sentence for each.

use std::collections::BTreeSet;

use super::ProofStep;
use super::rules::{Clue, Inference, Rule};
use crate::words::{count, sentence};
use crate::{Cell, Pattern, Position, Size, Tile};

/// Describes the steps of a proof. The full numbers that it begins with become a single step.
pub(super) fn describe(position: &Position, inferences: &[&Inference]) -> Vec<ProofStep> {
    let is_plain_full_number = |it: &Inference| it.rule == Rule::Full && it.premises.is_empty();
    let leading = inferences.iter().take_while(|it| is_plain_full_number(it));
    let mut steps = Vec::new();
    let mut rest = inferences;
    if let count @ 2.. = leading.count() {
        steps.push(several_full_numbers(position, &inferences[..count]));
        rest = &inferences[count..];
    }
    let mut is_supposing = false;
    for inference in rest {
        let mut clause = clause(position.size(), inference);
        if let [clue] = &inference.clues[..]
            && has_namesake(position, clue, &steps)
        {
            let number = clue.number;
            clause = clause.replacen(&format!("the {number}"), &format!("another {number}"), 1);
        }
        let follows_supposition = is_supposing && !inference.rule.is_contradiction();
        is_supposing = follows_supposition || inference.rule == Rule::Suppose;
        steps.push(ProofStep {
            numbers: inference.clues.iter().map(|clue| clue.cell).collect(),
            known_mines: known_mines(position, inference),
            safe: inference.safe.clone(),
            mines: inference.mines.clone(),
            is_supposed: is_supposing,
            text: if follows_supposition {
                format!("Then {clause}.")
            } else {
                sentence(&clause)
            },
        });
    }
    steps
}

/// Whether `clue` is new to the proof, but an earlier step was about an equal number.
fn has_namesake(position: &Position, clue: &Clue, earlier: &[ProofStep]) -> bool {
    let mut numbers = earlier.iter().flat_map(|step| &step.numbers);
    let is_new = numbers.clone().all(|&cell| cell != clue.cell);
    is_new && numbers.any(|&cell| position.tile(cell) == position.tile(clue.cell))
}

fn several_full_numbers(position: &Position, inferences: &[&Inference]) -> ProofStep {
    let mut step = ProofStep {
        text: format!(
            "Each of these {} numbers has just enough hidden cells around it for its mines, so those cells are mines.",
            inferences.len()
        ),
        ..ProofStep::default()
    };
    let mut mines = BTreeSet::<Cell>::new();
    for inference in inferences {
        step.numbers.push(inference.clues[0].cell);
        step.known_mines.extend(known_mines(position, inference));
        mines.extend(&inference.mines);
    }
    step.mines.extend(mines);
    step
}

/// The mines around a step's numbers that have gone off, or that it takes from earlier steps.
fn known_mines(position: &Position, inference: &Inference) -> Vec<Cell> {
    let mut mines = BTreeSet::new();
    for clue in &inference.clues {
        let neighbors = position.size().neighbors(clue.cell);
        mines.extend(neighbors.filter(|&cell| position.tile(cell) == Tile::Exploded));
        let deduced = clue.deduced_mines.iter();
        mines.extend(deduced.filter(|cell| inference.premises.contains(cell)));
    }
    Vec::from_iter(mines)
}

/// A step's sentence, without its capital letter and its full stop.
fn clause(size: Size, inference: &Inference) -> String {
    let clues = &inference.clues[..];
    let verdict = if inference.mines.is_empty() {
        "safe"
    } else {
        "a mine"
    };
    match inference.rule {
        Rule::Full => full_number(&clues[0], inference),
        Rule::Satisfied => satisfied_number(&clues[0]),
        Rule::Subset => {
            let [outer, inner] = pair_names(size, &clues[0], &clues[1]);
            let needs = need(&clues[1]);
            format!(
                "{inner} needs {needs}, and that also satisfies {outer}, so {outer}'s other cells are safe"
            )
        }
        Rule::Overlap => overlap(size, inference),
        Rule::Line(pattern) => line(pattern, clues),
        Rule::Suppose => format!("suppose that this cell is {verdict}"),
        Rule::TooManyMines => format!(
            "but then the {} has too many mines, so the cell that we started from is {verdict}",
            clues[0].number
        ),
        Rule::TooFewCells => format!(
            "but then the {} has too few cells left for its mines, so the cell that we started from is {verdict}",
            clues[0].number
        ),
        Rule::PairConflict => {
            let [lesser, greater] = pair_names(size, &clues[0], &clues[1]);
            format!(
                "but then {greater} cannot get its mines without giving {lesser} too many, so the cell that we started from is {verdict}"
            )
        }
        Rule::AllTogether => format!(
            "in every layout that satisfies these {} numbers at once, this cell is {verdict}",
            clues.len()
        ),
    }
}

/// What a number still needs, such as "2 mines" or "1 more mine".
fn need(clue: &Clue) -> String {
    let noun = if clue.mines_needed as u8 == clue.number {
        "mine"
    } else {
        "more mine"
    };
    count(clue.mines_needed as u8, noun)
}

fn full_number(clue: &Clue, inference: &Inference) -> String {
    let cells = inference.mines.len() as u64;
    let mut subject = format!("the {}", clue.number);
    if cells < u64::from(clue.number) {
        subject += &format!(" needs {} and", count(cells, "more mine"));
    }
    let neighbors = match (inference.premises.is_empty(), cells) {
        (true, _) => format!("touches only {}", count(cells, "hidden cell")),
        (false, 1) => "has only 1 cell left that is not safe".to_owned(),
        (false, _) => format!("has only {cells} cells left that are not safe"),
    };
    let result = match cells {
        1 => "that cell is a mine",
        2 => "both are mines",
        _ => "they are all mines",
    };
    format!("{subject} {neighbors}, so {result}")
}

fn satisfied_number(clue: &Clue) -> String {
    let its_mines = match clue.number {
        0 => return "the 0 touches no mine, so its neighbours are safe".to_owned(),
        1 => "its mine".to_owned(),
        2 => "both of its mines".to_owned(),
        number => format!("all {number} of its mines"),
    };
    format!(
        "the {} already has {its_mines}, so its other neighbours are safe",
        clue.number
    )
}

fn overlap(size: Size, inference: &Inference) -> String {
    let clues = &inference.clues;
    let [lesser, greater] = pair_names(size, &clues[0], &clues[1]);
    let mines = match inference.mines.len() {
        1 => "its other cell is a mine",
        _ => "its other cells are mines",
    };
    let safe = match inference.safe.len() {
        0 => String::new(),
        1 => format!(", and the other cell of {lesser} is safe"),
        _ => format!(", and the other cells of {lesser} are safe"),
    };
    format!(
        "{greater} needs {} but can share only {} with {lesser}, so {mines}{safe}",
        need(&clues[1]),
        clues[0].mines_needed
    )
}

fn line(pattern: Pattern, clues: &[Clue]) -> String {
    let numbers: Vec<_> = clues.iter().map(|clue| clue.number.to_string()).collect();
    let shown = numbers.join("-");
    let name = pattern.name();
    let shape = if shown == name {
        format!("these numbers form a {name}")
    } else {
        format!("without its known mines, this {shown} is a {name}")
    };
    let place = if pattern == Pattern::OneTwoOne {
        "outer"
    } else {
        "middle"
    };
    format!(
        "{shape}, so the mines lie beside the two {place} numbers, and the other cells that they touch are safe"
    )
}

/// Names two numbers so that they can be told apart, as in "the left 1" and "the right 1".
fn pair_names(size: Size, first: &Clue, second: &Clue) -> [String; 2] {
    let name = |own: &Clue, other: &Clue| {
        let (x, y) = size.xy(own.cell);
        let (other_x, other_y) = size.xy(other.cell);
        let side = if own.number != other.number {
            ""
        } else if x < other_x {
            "left "
        } else if x > other_x {
            "right "
        } else if y < other_y {
            "upper "
        } else {
            "lower "
        };
        format!("the {side}{}", own.number)
    };
    [name(first, second), name(second, first)]
}
