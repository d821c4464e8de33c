//! The rules that clients suggest for a new room. They differ from the defaults of [`Options`],
//! which are the classic rules.

use super::{Options, Preset, Scoring, Setting};
use crate::Mode;

/// How long a mine freezes a player under the fair rules.
const FAIR_FREEZE_MS: u32 = 5_000;
const MATCH_STAGES: u32 = 3;
/// How long a stage of a match goes on while nobody opens a cell.
const MATCH_IDLE_MS: u32 = 30_000;

impl Options {
    /// The rules of a solo game, which is co-op for one player in an unlisted room.
    pub fn solo() -> Self {
        Self {
            mode: Mode::Coop,
            max_players: 1,
            unlisted: true,
            ..Self::default()
        }
    }

    /// The rules to suggest for playing `mode` with others. The room waits for its host. Where the
    /// mode allows it, the game is a fair match on no-guess boards of intermediate size.
    pub fn suggested(mode: Mode) -> Self {
        let options = Self {
            mode,
            wait_for_host: true,
            ..Self::default()
        };
        if !mode.has(Setting::Stages) {
            return options;
        }
        let on_no_guess_boards = Self {
            no_guess: true,
            ..options.on(Preset::INTERMEDIATE)
        };
        on_no_guess_boards
            .with_fair_rules(true)
            .with_stages(MATCH_STAGES)
    }

    /// Chooses between the fair rules, where each cell scores the same and a mine freezes the
    /// player, and the classic ones, where scores rise and a mine puts the player out. A mode
    /// without that choice is left as it is.
    pub fn with_fair_rules(self, fair: bool) -> Self {
        if !self.mode.has(Setting::Scoring) {
            return self;
        }
        let (scoring, freeze_ms) = if fair {
            (Scoring::Even, FAIR_FREEZE_MS)
        } else {
            (Scoring::Rising, 0)
        };
        Self {
            scoring,
            freeze_ms,
            ..self
        }
    }

    /// Sets the number of stages, where 0 means no end. A match has to end, so turning a game into
    /// one adds an idle limit, and turning it back removes the limit.
    pub fn with_stages(self, stages: u32) -> Self {
        let idle_ms = match (self.stages, stages) {
            (0, 1..) => MATCH_IDLE_MS,
            (1.., 0) => 0,
            _ => self.idle_ms,
        };
        Self {
            stages,
            idle_ms,
            ..self
        }
    }
}
