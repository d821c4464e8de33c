//! High scores: which results count, and in which table.

use serde::{Deserialize, Serialize};

use crate::{Identity, PlayerName, Scoring, Seat, Settings};

/// Why a stage's results do not count for the high scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unranked {
    /// The room's creator gave a layout or a seed, or the stage is practice after a daily board.
    Prepared,
    /// The board is not a preset.
    CustomBoard,
    /// The stage belongs to a match, a race or a duel, which has a winner instead of a high score.
    Contest,
    /// A bot made a move for the team.
    Bot,
    /// The board's 3BV was below the preset's minimum.
    TooEasy,
    /// Somebody asked for a hint or for the odds.
    Hint,
    /// Somebody paused.
    Paused,
    /// The server stopped while the clock was running.
    Interrupted,
}

/// Somebody who took part in a stage or earned a score.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    /// Who they are.
    pub identity: Identity,
    /// Their name at the time.
    pub name: PlayerName,
}

impl Member {
    /// The placeholder for a player who has been erased.
    pub(crate) fn erased() -> Self {
        Self {
            identity: Identity([0; 32]),
            name: PlayerName::erased(),
        }
    }

    /// Whether this is the placeholder for a player who has been erased.
    pub fn is_erased(&self) -> bool {
        self.identity == Self::erased().identity
    }
}

impl From<&Seat> for Member {
    fn from(seat: &Seat) -> Self {
        Self {
            identity: seat.identity,
            name: seat.name.clone(),
        }
    }
}

/// A result for the high scores.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Score {
    /// The table's name, such as `solo-expert` or `versus-beginner-no-guess`.
    pub table: String,
    /// One player, or a team.
    pub members: Vec<Member>,
    /// Whether `value` is a time, where lower is better. Otherwise it is points.
    pub timed: bool,
    /// Points, or milliseconds.
    pub value: u64,
    /// The number of the stage on which the score became final.
    pub stage: u32,
}

/// The name of the high-score table for these settings, such as `solo-expert-no-guess`. It begins
/// with `prefix`, and has a suffix for each rule that changes the game. Returns `None` if the board
/// is not a preset.
pub(crate) fn table_name(prefix: &str, settings: &Settings) -> Option<String> {
    let mut name = format!("{prefix}-{}", settings.preset()?.name);
    let rules = [
        (settings.no_guess, "-no-guess"),
        (settings.hard, "-hard"),
        (settings.no_flood, "-no-flood"),
        (settings.no_chord, "-no-chord"),
        (settings.starting_area, "-starting-area"),
        (settings.scoring == Scoring::Even, "-even"),
        (settings.freeze_ms > 0, "-freeze"),
    ];
    for (applies, suffix) in rules {
        if applies {
            name.push_str(suffix);
        }
    }
    if settings.lives > 1 {
        name += &format!("-{}-lives", settings.lives);
    }
    Some(name)
}
