//! Which results count, and in which table.

use serde::{Deserialize, Serialize};

use crate::{Identity, PlayerName, Scoring, Seat, Settings};

/// Why a stage's results do not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unranked {
    /// The creator gave a layout or a seed.
    Prepared,
    /// The board is no preset.
    CustomBoard,
    /// Matches, races and duels have a winner instead.
    Contest,
    /// A bot is on the team.
    Bot,
    /// The board's 3BV was below the preset's minimum.
    TooEasy,
    /// Somebody asked for a hint or for the odds.
    Hint,
    /// Somebody paused.
    Paused,
    /// The server stopped while the clock ran.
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
    pub(crate) fn erased() -> Self {
        Self {
            identity: Identity([0; 32]),
            name: PlayerName::erased(),
        }
    }

    /// Whether it only stands for somebody who has been erased.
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
    /// Whether `value` is a time, of which less is better. Otherwise it is points.
    pub timed: bool,
    /// Points, or milliseconds.
    pub value: u64,
    /// The stage on which it was settled.
    pub stage: u32,
}

/// Names the table for `kind` of play on a preset under these rules.
pub(crate) fn table(kind: &str, settings: &Settings) -> Option<String> {
    let mut name = format!("{kind}-{}", settings.preset()?.name);
    let rules = [
        (settings.no_guess, "-no-guess"),
        (settings.hard, "-hard"),
        (settings.no_flood, "-no-flood"),
        (settings.no_chord, "-no-chord"),
        (settings.starting_area, "-starting-area"),
        (settings.scoring == Scoring::Even, "-even"),
        (settings.freeze_ms > 0, "-freeze"),
    ];
    name.extend(
        rules
            .into_iter()
            .filter_map(|(on, suffix)| on.then_some(suffix)),
    );
    if settings.lives > 1 {
        name += &format!("-{}-lives", settings.lives);
    }
    Some(name)
}
