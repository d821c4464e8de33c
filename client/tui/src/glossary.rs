//! What the words on the screens mean, for their pages of help.

/// A word, and its meaning.
pub type Term = (&'static str, &'static str);

/// The rule that every kind of game shares.
pub const NUMBERS: &str =
    "Some cells hide a mine. A number counts the mines in the eight cells around it.";

pub const COUNTERS: Term = (
    "mines, safe",
    "The mines that have no flag yet, and the safe cells that are still hidden.",
);
pub const FLAG: Term = (
    "flag",
    "Your note that a cell is a mine. It keeps you from opening that cell.",
);
pub const CHORD: Term = (
    "chord",
    "Choosing a number that has all its flags opens the other cells around it. If a flag is wrong, that opens a mine.",
);
pub const NO_GUESS: Term = ("no-guess", "A board that logic alone can clear.");
pub const STAGE: Term = ("stage", "One board of a game that has several.");
pub const BBBV: Term = (
    "3BV",
    "The fewest clicks that clear a board without flags. It measures how much work the board is.",
);
pub const SPEED: Term = (
    "3BV/s",
    "Your speed: 3BV divided by your time. A beginner has about 0.3, and an expert 2.",
);
pub const EFFICIENCY: Term = (
    "efficiency",
    "3BV divided by your clicks. Good chords can take it over 100%.",
);
pub const RANKED: Term = (
    "ranked",
    "The game counts for the high scores. One with a hint, the odds, a pause or a bot does not.",
);
pub const FORCED: Term = (
    "forced guess",
    "A guess that no logic could have spared you.",
);
pub const AVOIDABLE: Term = (
    "avoidable loss",
    "You opened a mine while the numbers showed a safe cell.",
);
pub const SECTOR: Term = (
    "sector",
    "A square part of the world. Lines on the board show its borders.",
);
