//! Adds coordinates to the coach's sentences, for a player who cannot see highlighted cells.

use sweepers_api::{pb, printable};

/// A longer list of cells ends in "and more".
const MAX_CELLS_LISTED: usize = 8;

fn list_cells(cells: &[pb::Cell]) -> String {
    let listed = cells.iter().take(MAX_CELLS_LISTED);
    let listed: Vec<_> = listed
        .map(|cell| format!("{},{}", cell.x, cell.y))
        .collect();
    let mut text = listed.join(" ");
    if cells.len() > MAX_CELLS_LISTED {
        text.push_str(" and more");
    }
    text
}

fn step_line(step: &pb::ProofStep) -> String {
    let mut line = format!("  {}", printable(&step.text));
    for (label, cells) in [
        ("Numbers", &step.numbers),
        ("Known mines", &step.known_mines),
        ("Safe", &step.safe),
        ("Mines", &step.mines),
    ] {
        if !cells.is_empty() {
            line += &format!(" {label}: {}.", list_cells(cells));
        }
    }
    line
}

/// An indented line for each step of a proof.
pub(super) fn proof(proof: &pb::Proof) -> String {
    let lines: Vec<_> = proof.steps.iter().map(step_line).collect();
    lines.join("\n")
}

pub(super) fn hint(hint: &pb::Hint) -> String {
    let pb::Hint { x, y, .. } = hint;
    match &hint.proof {
        Some(steps) => format!("{x},{y} is safe:\n{}", proof(steps)),
        None => format!("{x},{y}: {}", printable(&hint.text)),
    }
}

/// The verdict on a move, on one line.
pub(super) fn verdict(played: &pb::ReviewedMove) -> String {
    let text = printable(&played.text);
    let own = (played.x, played.y);
    let (x, y) = played.chord.map_or(own, |number| (number.x, number.y));
    let mut line = match played.chord {
        Some(_) if played.mine.is_none() => {
            format!("Chord at {x},{y}, cell {},{}: {text}", own.0, own.1)
        }
        Some(_) => format!("Chord at {x},{y}: {text}"),
        None => format!("Cell {x},{y}: {text}"),
    };
    if let Some(flag) = &played.wrong_flag {
        line += &format!(" Flag: {},{}.", flag.x, flag.y);
    }
    if let Some(choice) = played.solver_choice.filter(|it| (it.x, it.y) != own) {
        line += &format!(" The solver's cell: {},{}.", choice.x, choice.y);
    }
    line
}

/// The verdict on a move, followed by the story of its wrong flag, and by its proof.
pub(super) fn reviewed_move(played: &pb::ReviewedMove) -> String {
    let mut lines = vec![verdict(played)];
    let mut steps = played.proof.as_ref();
    if let Some(flag) = &played.wrong_flag {
        lines.push(format!("  {}", printable(&flag.text)));
        steps = flag.proof.as_ref().or(steps);
    }
    lines.extend(steps.map(proof));
    lines.join("\n")
}
