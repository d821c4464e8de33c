//! The solver's findings in words: hints, the review of a move that hit a mine, and a game's
//! figures.

use sweepers_api::View;
use sweepers_api::pb::watch_response::Event;
use sweepers_game::{Advice, Budget, Cell, Judgement, Layout, Performance, Position, Reason, Tile};

use crate::room::situation;
use crate::text::odds::percent;

/// A hint or a review: a sentence for the player, and the cells to highlight with it.
#[derive(Clone)]
pub struct Remark {
    /// The cell that the sentence recommends, if any.
    pub cell: Option<Cell>,
    /// The numbers that prove it safe, if one or two do.
    pub clues: Vec<Cell>,
    pub text: String,
}

/// The numbered cells that prove the advice, where one or two do.
fn clues(advice: &Advice) -> Vec<Cell> {
    match *advice {
        Advice::Safe(_, Reason::Satisfied(clue)) => vec![clue],
        Advice::Safe(_, Reason::Overlap(more, less)) => vec![more, less],
        Advice::Safe(_, Reason::AllMinesKnown | Reason::EveryLayout) | Advice::Guess(..) => {
            Vec::new()
        }
    }
}

impl Remark {
    fn about(cell: Option<Cell>, text: impl Into<String>) -> Self {
        Self {
            cell,
            clues: Vec::new(),
            text: text.into(),
        }
    }
}

fn coordinates(position: &Position, cell: Cell) -> String {
    let (x, y) = position.size().xy(cell);
    format!("{x},{y}")
}

/// Recommends a cell to open, preferring one close to `near`, and says why.
pub fn hint(view: &View, near: Cell, budget: &Budget) -> Remark {
    let position = view.position().within(budget);
    if !view.size().cells().any(|cell| view.tile(cell).is_open()) && !view.settings().prepared {
        return Remark::about(Some(near), "Open any cell: the first one is always safe.");
    }
    let Ok(Some(advice)) = position.advise(near) else {
        return Remark::about(None, "There is nothing left to open.");
    };
    let mut text = explain(view, &position, advice);
    if view.tile(advice.cell()) == Tile::Flag {
        text += " It has a flag.";
    }
    Remark {
        cell: Some(advice.cell()),
        clues: clues(&advice),
        text,
    }
}

/// Says why a cell is safe, or how risky the best guess is.
fn explain(view: &View, position: &Position, advice: Advice) -> String {
    let number = |cell| {
        format!(
            "the {} at {}",
            position.tile(cell).to_char(),
            coordinates(position, cell)
        )
    };
    let at = coordinates(position, advice.cell());
    match advice {
        Advice::Safe(_, Reason::Satisfied(clue)) if position.tile(clue) == Tile::Open(0) => {
            format!("{at} is safe: it touches {}.", number(clue))
        }
        Advice::Safe(_, Reason::Satisfied(clue)) => {
            let known = position
                .obvious(true)
                .map(|(_, mines)| mines)
                .unwrap_or_default();
            let mines = view
                .size()
                .neighbors(clue)
                .filter(|near| known.contains(near) || position.tile(*near) == Tile::Exploded);
            let mines: Vec<_> = mines.map(|mine| coordinates(position, mine)).collect();
            format!(
                "{at} is safe: {} has all of its mines, at {}.",
                number(clue),
                mines.join(" and ")
            )
        }
        Advice::Safe(_, Reason::Overlap(more, less)) => {
            format!(
                "{at} is safe: {} must have the rest of its mines in the cells that it shares with {}.",
                number(less),
                number(more)
            )
        }
        Advice::Safe(_, Reason::AllMinesKnown) => {
            format!("{at} is safe: every mine on the board is accounted for.")
        }
        Advice::Safe(_, Reason::EveryLayout) => {
            format!(
                "{at} is safe: no layout that fits all the numbers and the mine count has a mine there."
            )
        }
        Advice::Guess(_, chance) => format!(
            "No cell is certain. The best guess is {at}, with a {}% chance of a mine.",
            percent(chance)
        ),
    }
}

/// The mine that `event` sets off in `view`, and who hit it.
pub fn new_mine(view: &View, event: &Event) -> Option<(Cell, u32)> {
    let Event::Delta(delta) = event else {
        return None;
    };
    let mines = delta.cells.iter().filter(|run| run.cells == "X");
    mines
        .filter_map(|run| Some((view.size().cell(run.x, run.y)?, run.player_id)))
        .find(|&(cell, _)| view.tile(cell) != Tile::Exploded)
}

/// Says whether hitting `mine` in `position` was a forced guess, or a safer cell was there to open.
pub fn review(position: &Position, mine: Cell) -> Option<Remark> {
    let Judgement {
        risk,
        safest,
        least_risk,
        is_exact,
        ..
    } = position.judge(mine)?;
    let risk = percent(risk);
    let least = percent(least_risk);
    let at = coordinates(position, safest);
    let that = match risk {
        100 => "that cell had to be a mine".to_owned(),
        _ if is_exact => format!("that cell's risk was {risk}%"),
        _ => format!("that cell's risk was about {risk}%"),
    };
    let forced = if is_exact {
        "A forced guess"
    } else {
        "Probably a forced guess"
    };
    Some(match least {
        0 => {
            // The safe cell with the plainest proof teaches most.
            let advice = position
                .advise(mine)
                .ok()
                .flatten()
                .filter(|advice| matches!(advice, Advice::Safe(..)));
            let safe = advice.as_ref().map_or(safest, |advice| advice.cell());
            let text = format!(
                "Not forced: {that}, and {} was safe.",
                coordinates(position, safe)
            );
            Remark {
                cell: Some(safe),
                clues: advice.as_ref().map(clues).unwrap_or_default(),
                text,
            }
        }
        _ if least < risk => Remark::about(
            Some(safest),
            format!("{forced}: {that}; the lowest was {least}%, at {at}."),
        ),
        _ => Remark::about(None, format!("{forced}: {that}, and none was lower.")),
    })
}

/// The figures of a stage that is over. Only a cooperative stage has any, because in other modes no
/// one player has solved the board.
pub fn performance(view: &View, solution: &Layout) -> Option<Performance> {
    if !situation::is_cooperative(view) {
        return None;
    }
    let progress = view.progress();
    let is_open = |cell| view.tile(cell).is_open();
    let performance = Performance::new(solution, is_open, progress.moves, progress.elapsed_ms);
    Some(performance.with_clicks(progress.clicks))
}

/// A game's figures, such as "3BV 31, 1.52 3BV/s, efficiency 86%, throughput 94%".
/// A lost game counts the part that was solved.
pub fn figures(performance: &Performance) -> String {
    let Performance {
        bbbv, bbbv_solved, ..
    } = *performance;
    let bbbv = if bbbv_solved == bbbv {
        bbbv.to_string()
    } else {
        format!("{bbbv_solved} of {bbbv}")
    };
    let speed = performance
        .speed()
        .map(|speed| format!("{speed:.2} 3BV/s, "))
        .unwrap_or_default();
    let efficiency = performance
        .efficiency()
        .map(|efficiency| format!("efficiency {:.0}%, ", 100.0 * efficiency))
        .unwrap_or_default();
    format!(
        "3BV {bbbv}, {speed}{efficiency}throughput {:.0}%.",
        100.0 * performance.throughput()
    )
}

#[cfg(test)]
mod tests {
    use sweepers_api::pb;

    use super::*;

    fn view(rows: &[&str], mines: u32, progress: pb::Progress) -> View {
        let mut view = View::default();
        let rows = rows.iter().map(ToString::to_string).collect();
        let settings = Some(pb::Settings {
            mode: pb::Mode::Coop.into(),
            mines,
            ..Default::default()
        });
        view.apply(
            pb::Snapshot {
                rows,
                settings,
                progress: Some(progress),
                ..Default::default()
            },
            0,
        )
        .unwrap();
        view
    }

    #[test]
    fn a_review_says_whether_the_guess_was_forced() {
        let reviewed = |rows: &[&str], mines, x| {
            let view = view(rows, mines, pb::Progress::default());
            review(&view.position(), view.size().cell(x, 0).unwrap())
                .unwrap()
                .text
        };
        assert_eq!(
            reviewed(&["1#1##"], 2, 1),
            "Not forced: that cell had to be a mine, and 3,0 was safe."
        );
        assert_eq!(
            reviewed(&["#1#"], 1, 0),
            "A forced guess: that cell's risk was 50%, and none was lower."
        );
        assert_eq!(
            reviewed(&["#1#####"], 2, 0),
            "A forced guess: that cell's risk was 50%; the lowest was 25%, at 3,0."
        );
    }

    #[test]
    fn a_hint_says_why_and_does_not_trust_flags() {
        let view = view(&["1#1F#"], 2, pb::Progress::default());
        let text = hint(&view, view.size().cell(0, 0).unwrap(), &Budget::default()).text;
        assert_eq!(
            text,
            "3,0 is safe: the 1 at 2,0 has all of its mines, at 1,0. It has a flag."
        );
    }

    #[test]
    fn a_lost_game_counts_the_part_that_was_solved() {
        let progress = pb::Progress {
            phase: pb::Phase::Lost.into(),
            elapsed_ms: 4_000,
            moves: 4,
            clicks: Some(5),
            ..Default::default()
        };
        let view = view(&["001F#", "0011#", "111##", "X##*!"], 3, progress);
        assert_eq!(
            figures(&performance(&view, &view.solution().unwrap()).unwrap()),
            "3BV 2 of 9, 0.50 3BV/s, efficiency 40%, throughput 50%."
        );
    }
}
