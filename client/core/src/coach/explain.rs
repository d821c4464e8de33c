//! The sentences that explain patterns, single moves and whole reviews to a player.

use sweepers_game::{Cell, Pattern, Proof, Review, ReviewedMove, Size, Tile, Verdict};

use super::GameReview;
use crate::text::advice;
use crate::text::odds::percent;
use crate::text::words;

/// A longer list of cells ends in "and more".
const MAX_CELLS_LISTED: usize = 6;
/// A chance below this would be rounded to 0%, so it is shown as "under 1%".
const MIN_CHANCE_SHOWN: f64 = 0.005;

/// Explains how a pattern works in general, without reference to a board.
fn lesson(pattern: Pattern) -> String {
    let rule = match pattern {
        Pattern::FullNumber => {
            "A number counts the mines among its eight neighbours. If only that many are hidden, they are all mines."
        }
        Pattern::SatisfiedNumber => {
            "Once a number's mines are known, its other neighbours are safe."
        }
        Pattern::OneOne | Pattern::ReducedOneOne => {
            "One number's mines are all in cells that the other touches too, so the other's remaining cells are safe."
        }
        Pattern::OneTwo | Pattern::ReducedOneTwo => {
            "The shared cells cannot hold all that the higher number needs, so its own cells are mines, and the lower one's are safe."
        }
        Pattern::OneTwoOne | Pattern::ReducedOneTwoOne => {
            "The mines lie beside the two 1s, and the cell beside the 2 is safe."
        }
        Pattern::OneTwoTwoOne | Pattern::ReducedOneTwoTwoOne => {
            "The mines lie beside the two 2s, and the cells beside the 1s are safe."
        }
        Pattern::MineCount => {
            "The numbers leave it open, but only one way fits the count of mines that are left."
        }
        Pattern::Chain => {
            "Suppose the opposite, and follow it from number to number, until one cannot be met."
        }
    };
    if pattern == pattern.unreduced() {
        rule.to_owned()
    } else {
        format!("First take the known mines off each number. {rule}")
    }
}

/// A pattern's name, followed by how it works.
pub fn pattern(pattern: Pattern) -> String {
    let name = words::sentence(pattern.name());
    format!("{}: {}", name.trim_end_matches('.'), lesson(pattern))
}

/// A cell as "x,y".
fn coordinates(size: Size, cell: Cell) -> String {
    let (x, y) = size.xy(cell);
    format!("{x},{y}")
}

fn list_cells(size: Size, cells: &[Cell]) -> String {
    let listed: Vec<_> = cells
        .iter()
        .take(MAX_CELLS_LISTED)
        .map(|&cell| coordinates(size, cell))
        .collect();
    let mut text = listed.join(" ");
    if cells.len() > MAX_CELLS_LISTED {
        text.push_str(" and more");
    }
    text
}

/// Lists the cells of a proof by their coordinates, for a player who cannot see highlights.
pub fn places(size: Size, proof: &Proof) -> String {
    let groups = [
        ("Numbers", &proof.clues),
        ("Safe", &proof.safe),
        ("Mines", &proof.mines),
    ];
    let mut sentences = Vec::new();
    for (label, cells) in groups {
        if !cells.is_empty() {
            sentences.push(format!("{label}: {}.", list_cells(size, cells)));
        }
    }
    sentences.join(" ")
}

/// A duration such as "1.5 s".
pub fn seconds(ms: u64) -> String {
    format!("{:.1} s", ms as f64 / 1e3)
}

/// Describes the move at `index`: whether it was certain, a guess or a mistake, and its risk.
pub fn verdict(game: &GameReview, index: usize) -> String {
    let ReviewedMove {
        cell,
        thought,
        judgement,
        advice,
        ..
    } = &game.moves()[index];
    let size = game.end.size();
    let at = coordinates(size, *cell);
    let risk = percent(judgement.risk);
    let risk = if judgement.is_exact {
        format!("{risk}%")
    } else {
        format!("about {risk}% (too tangled to count)")
    };
    let outcome = match (game.moments[index].is_fatal, game.end.tile(*cell)) {
        (false, _) => "",
        (true, Tile::Exploded) => " It was a mine.",
        (true, _) => " Another cell of that chord was a mine.",
    };
    match (judgement.verdict, *advice) {
        (Verdict::First, _) => format!("The first move, at {at}.{outcome}"),
        (Verdict::Certain, _) => format!("{at} was certain, and took {}.", seconds(*thought)),
        (Verdict::Blunder, _) => format!("A blunder: {at} had to be a mine."),
        (Verdict::Forced, Some((best, best_risk))) if best != *cell => {
            let best = format!("{} at {}%", coordinates(size, best), percent(best_risk));
            format!("A forced guess: {at} had a risk of {risk}. The solver takes {best}.{outcome}")
        }
        (Verdict::Forced, _) => format!(
            "A forced guess: {at} had a risk of {risk}, and is the solver's choice too.{outcome}"
        ),
        (Verdict::Needless, _) => format!(
            "A needless guess: {at} had a risk of {risk}, and another cell was safe.{outcome}"
        ),
    }
}

/// Summarises a whole review, with one sentence on each line.
pub fn summary(game: &GameReview) -> Vec<String> {
    let mut lines = Vec::new();
    let stage = game.end.progress().stage;
    if stage > 1 {
        lines.push(format!("This is stage {stage}."));
    }
    if let Some(performance) = game.performance() {
        lines.push(advice::figures(&performance));
    }
    lines.push(describe_verdicts(game));
    if game.is_cut_short {
        lines.push("The game has more moves than a review takes; these are its first.".to_owned());
    }
    lines.push(describe_luck(game));
    if game.moves().iter().any(|played| !played.judgement.is_exact) {
        lines.push(
            "Some positions were too tangled to count, and their risks are estimates.".to_owned(),
        );
    }
    lines.push(describe_thinking_time(&game.review));
    if let Some(pattern) = game.review.worth_practising() {
        lines.push(format!("Most worth practising: {}.", pattern.name()));
    }
    lines
}

fn count_moves(game: &GameReview, verdict: Verdict) -> u64 {
    game.moves()
        .iter()
        .filter(|played| played.judgement.verdict == verdict)
        .count() as u64
}

fn describe_verdicts(game: &GameReview) -> String {
    let moves = words::count(game.moves().len() as u64, "move");
    let certain = count_moves(game, Verdict::Certain);
    let forced = count_moves(game, Verdict::Forced);
    let needless = count_moves(game, Verdict::Needless);
    let blunders = words::count(count_moves(game, Verdict::Blunder), "blunder");
    format!("{moves}: {certain} certain, {forced} forced, {needless} needless, {blunders}.")
}

fn describe_luck(game: &GameReview) -> String {
    let guesses = count_moves(game, Verdict::Forced) + count_moves(game, Verdict::Needless);
    let chance = game.review.luck();
    if guesses == 0 {
        "No luck was in it: nothing was guessed.".to_owned()
    } else if chance < MIN_CHANCE_SHOWN {
        "The chance of surviving all of those guesses was under 1%.".to_owned()
    } else {
        format!(
            "The chance of surviving all of those guesses was {}%.",
            percent(chance)
        )
    }
}

fn describe_thinking_time(review: &Review) -> String {
    let is_certain = |played: &ReviewedMove| played.judgement.verdict == Verdict::Certain;
    let time_on_proofs = |is_basic: bool| {
        review.thinking_time_on(|played| {
            let pattern = played.proof.as_ref().map(|proof| proof.pattern);
            is_certain(played) && pattern.is_some_and(|pattern| pattern.is_basic() == is_basic)
        })
    };
    let single = seconds(time_on_proofs(true));
    let patterns = seconds(time_on_proofs(false));
    let risks = seconds(review.thinking_time_on(|played| !is_certain(played)));
    format!("Time: {single} on single numbers, {patterns} on patterns, {risks} on risks.")
}
