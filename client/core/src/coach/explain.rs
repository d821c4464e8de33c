//! Patterns, verdicts and a review's summary, in words.

use sweepers_game::{Cell, Pattern, Proof, ReviewedMove, Size, Tile, Verdict};

use super::GameReview;
use crate::text::advice;
use crate::text::odds::percent;
use crate::text::words;

/// A longer list of cells ends in "and more".
const CELLS_NAMED: usize = 6;

/// How a pattern works, wherever it is met.
pub fn lesson(pattern: Pattern) -> String {
    let rule = match pattern.unreduced() {
        Pattern::FullNumber => {
            "A number counts the mines among its eight neighbours. If only that many are hidden, they are all mines."
        }
        Pattern::SatisfiedNumber => {
            "Once a number's mines are known, its other neighbours are safe."
        }
        Pattern::OneOne => {
            "One number's mines are all in cells that the other touches too, so the other's remaining cells are safe."
        }
        Pattern::OneTwo => {
            "The shared cells cannot hold all that the higher number needs, so its own cells are mines, and the lower one's are safe."
        }
        Pattern::OneTwoOne => "The mines lie beside the two 1s, and the cell beside the 2 is safe.",
        Pattern::OneTwoTwoOne => {
            "The mines lie beside the two 2s, and the cells beside the 1s are safe."
        }
        Pattern::MineCount => {
            "The numbers leave it open, but only one way fits the count of mines that are left."
        }
        _ => "Suppose the opposite, and follow it from number to number, until one cannot be met.",
    };
    if pattern == pattern.unreduced() {
        rule.to_owned()
    } else {
        format!("First take the known mines off each number. {rule}")
    }
}

/// Its name and its lesson.
pub fn pattern(pattern: Pattern) -> String {
    let name = words::sentence(pattern.name());
    format!("{}: {}", name.trim_end_matches('.'), lesson(pattern))
}

fn cells(size: Size, cells: &[Cell]) -> String {
    let named = cells
        .iter()
        .take(CELLS_NAMED)
        .map(|&cell| format!("{},{}", size.xy(cell).0, size.xy(cell).1));
    Vec::from_iter(named).join(" ")
        + if cells.len() > CELLS_NAMED {
            " and more"
        } else {
            ""
        }
}

/// Where a proof is, for somebody who sees no highlights.
pub fn places(size: Size, proof: &Proof) -> String {
    let parts = [
        ("Numbers", &proof.clues),
        ("Safe", &proof.safe),
        ("Mines", &proof.mines),
    ]
    .into_iter();
    let parts = parts
        .filter(|(_, list)| !list.is_empty())
        .map(|(label, list)| format!("{label}: {}.", cells(size, list)));
    Vec::from_iter(parts).join(" ")
}

pub fn seconds(ms: u64) -> String {
    format!("{:.1} s", ms as f64 / 1e3)
}

/// What one move was.
pub fn verdict(game: &GameReview, place: usize) -> String {
    let (
        ReviewedMove {
            cell,
            thought,
            judgement,
            advice,
            ..
        },
        size,
    ) = (&game.moves()[place], game.end.size());
    let (at, risk) = (cells(size, &[*cell]), percent(judgement.risk));
    let risk = if judgement.is_exact {
        format!("{risk}%")
    } else {
        format!("about {risk}% (too tangled to count)")
    };
    let outcome = match (game.moments[place].is_fatal, game.end.tile(*cell)) {
        (false, _) => "",
        (true, Tile::Exploded) => " It was a mine.",
        (true, _) => " Another cell of that chord was a mine.",
    };
    match (judgement.verdict, *advice) {
        (Verdict::First, _) => format!("The first move, at {at}.{outcome}"),
        (Verdict::Certain, _) => format!("{at} was certain, and took {}.", seconds(*thought)),
        (Verdict::Blunder, _) => format!("A blunder: {at} had to be a mine."),
        (Verdict::Forced, Some((best, least))) if best != *cell => {
            let best = format!("{} at {}%", cells(size, &[best]), percent(least));
            format!("A forced guess: {at} had a risk of {risk}. The solver takes {best}.{outcome}")
        }
        (Verdict::Forced, _) => {
            format!(
                "A forced guess: {at} had a risk of {risk}, and is the solver's choice too.{outcome}"
            )
        }
        _ => format!(
            "A needless guess: {at} had a risk of {risk}, and another cell was safe.{outcome}"
        ),
    }
}

/// A sentence a line.
pub fn summary(game: &GameReview) -> Vec<String> {
    let review = &game.review;
    let count = |verdict| {
        game.moves()
            .iter()
            .filter(|it| it.judgement.verdict == verdict)
            .count() as u64
    };
    let kinds = [
        (Verdict::Certain, "certain"),
        (Verdict::Forced, "forced"),
        (Verdict::Needless, "needless"),
    ];
    let kinds = Vec::from_iter(kinds.map(|(verdict, name)| format!("{} {name}", count(verdict))))
        .join(", ");
    let moves = format!(
        "{}: {kinds}, {}.",
        words::count(game.moves().len() as u64, "move"),
        words::count(count(Verdict::Blunder), "blunder")
    );
    let luck = match count(Verdict::Forced) + count(Verdict::Needless) {
        0 => "No luck was in it: nothing was guessed.".to_owned(),
        _ if review.luck() < 0.005 => {
            "The chance of surviving all of those guesses was under 1%.".to_owned()
        }
        _ => format!(
            "The chance of surviving all of those guesses was {}%.",
            percent(review.luck())
        ),
    };
    let on_proofs = |is_basic| {
        let is_such = |it: &ReviewedMove| {
            it.proof
                .as_ref()
                .is_some_and(|proof| proof.pattern.is_basic() == is_basic)
        };
        review.thinking_time_on(|it| it.judgement.verdict == Verdict::Certain && is_such(it))
    };
    let [single, patterns, risks] = [
        on_proofs(true),
        on_proofs(false),
        review.thinking_time_on(|it| it.judgement.verdict != Verdict::Certain),
    ]
    .map(seconds);
    let lines = [
        Some(game.end.progress().stage)
            .filter(|&stage| stage > 1)
            .map(|stage| format!("This is stage {stage}.")),
        game.performance()
            .map(|performance| advice::figures(&performance)),
        Some(moves),
        game.is_cut_short.then(|| {
            "The game has more moves than a review takes; these are its first.".to_owned()
        }),
        Some(luck),
        game.moves()
            .iter()
            .any(|it| !it.judgement.is_exact)
            .then(|| {
                "Some positions were too tangled to count, and their risks are estimates."
                    .to_owned()
            }),
        Some(format!(
            "Time: {single} on single numbers, {patterns} on patterns, {risks} on risks."
        )),
        review
            .worth_practising()
            .map(|pattern| format!("Most worth practising: {}.", pattern.name())),
    ];
    lines.into_iter().flatten().collect()
}
