//! A room's rules as somebody asks for them, before they are checked.

use serde::{Deserialize, Serialize};

use super::{Preset, SettingsError};
use crate::Mode;

/// The countdown gives players time to put a hand on the mouse.
pub(super) const DEFAULT_COUNTDOWN_MS: u32 = 3_000;
const MAX_COUNTDOWN_MS: u32 = 10_000;
const MIN_IDLE_MS: u32 = 100;
const MAX_IDLE_MS: u32 = 600_000;

/// A setting that only some modes support. See [`Mode::has`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// [`Options::lives`]
    Lives,
    /// [`Options::intermission_ms`]
    Intermission,
    /// [`Options::rejoin_ms`]
    Rejoin,
    /// [`Options::stages`]
    Stages,
    /// [`Options::freeze_ms`]
    Freeze,
    /// [`Options::finish_ms`]
    Finish,
    /// [`Options::turn_ms`]
    Turn,
    /// [`Options::scoring`]
    Scoring,
    /// [`Options::idle_ms`]
    Idle,
    /// [`Options::starting_area`]
    StartingArea,
}

/// How many points an open is worth in versus.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scoring {
    /// A cell is worth as many points as there are open cells, so later cells are worth more. Cells
    /// that carried no risk are worth 1, and the last safe cell adds a bonus.
    #[default]
    Rising,
    /// Each cell that is clicked or chorded is worth 1 point. Cells that open by themselves give
    /// none.
    Even,
}

/// Rules as somebody asks for them. Zero and `None` mean that a field is unset, and takes its
/// default. `proto/` gives the default and the limits of each.
///
/// Fields may be added, so build it with `..Options::default()`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// Which game the room plays.
    pub mode: Mode,
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
    /// The number of mines.
    pub mines: u32,
    /// In co-op, how many mines it takes to lose the stage.
    pub lives: u32,
    /// Opening a zero does not open its neighbours.
    pub no_flood: bool,
    /// Chords change nothing.
    pub no_chord: bool,
    /// Every board can be cleared from its start by deduction alone.
    pub no_guess: bool,
    /// In versus, the pause between one stage and the next.
    pub intermission_ms: Option<u32>,
    /// The number of seats.
    pub max_players: u32,
    /// The room is left out of the list of rooms.
    pub unlisted: bool,
    /// In versus, how long a player who hit a mine must wait before joining again.
    pub rejoin_ms: u32,
    /// The first board is dealt only after the host starts the game.
    pub wait_for_host: bool,
    /// In versus, makes the game a match of this many stages.
    pub stages: u32,
    /// In a race or in versus, how long a player's first mine on a stage freezes them.
    pub freeze_ms: u32,
    /// In a race, how long the others have to finish after the winner.
    pub finish_ms: u32,
    /// In flags, the time for one move.
    pub turn_ms: u32,
    /// In versus, how many points an open is worth.
    pub scoring: Scoring,
    /// In a race or in versus, the stage ends when nobody has opened a cell for this long.
    pub idle_ms: u32,
    /// In co-op, the room opens a starting area instead of making the first open safe.
    pub starting_area: bool,
    /// The countdown before a race, a duel, or a game that waits for its host.
    pub countdown_ms: Option<u32>,
    /// The room's creator is its host and has no seat. No player is ever host.
    pub refereed: bool,
    /// With `no_guess`, every board needs a deduction from three or more numbers at least once.
    pub hard: bool,
}

impl Options {
    /// Returns these options with the size and mine count of a preset.
    pub fn on(self, preset: Preset) -> Self {
        Self {
            width: preset.size.width,
            height: preset.size.height,
            mines: preset.mines,
            ..self
        }
    }

    /// Refuses a setting that is set although the mode does not support it.
    pub(super) fn check_settings_fit_mode(&self) -> Result<(), SettingsError> {
        let has_intermission = self.intermission_ms.is_some_and(|ms| ms > 0);
        let has_even_scoring = self.scoring != Scoring::Rising;
        // Each setting that only some modes have, its name in the error, and whether it is set.
        let settings = [
            (Setting::Lives, "lives", self.lives > 1),
            (Setting::Intermission, "an intermission", has_intermission),
            (Setting::Rejoin, "a wait to rejoin", self.rejoin_ms > 0),
            (Setting::Stages, "a number of stages", self.stages > 0),
            (Setting::Freeze, "a freeze", self.freeze_ms > 0),
            (Setting::Finish, "a time to finish", self.finish_ms > 0),
            (Setting::Turn, "a turn clock", self.turn_ms > 0),
            (Setting::Scoring, "even scoring", has_even_scoring),
            (Setting::Idle, "an idle limit", self.idle_ms > 0),
            (
                Setting::StartingArea,
                "a choice of a starting area",
                self.starting_area,
            ),
        ];
        for (setting, what, is_set) in settings {
            if is_set && !self.mode.has(setting) {
                return Err(self.unsupported(setting, what));
            }
        }
        Ok(())
    }

    /// The error for a setting that this mode lacks. If only one mode has it, the error names that
    /// mode.
    fn unsupported(&self, setting: Setting, what: &'static str) -> SettingsError {
        let supporting: Vec<_> = Mode::ALL.iter().filter(|mode| mode.has(setting)).collect();
        match supporting[..] {
            [only] => SettingsError::OtherMode {
                what,
                mode: only.name(),
            },
            _ => SettingsError::NotThisMode {
                what,
                mode: self.mode.name(),
            },
        }
    }

    pub(super) fn check_times(&self) -> Result<(), SettingsError> {
        if self.idle_ms > 0 {
            SettingsError::check(
                "the idle limit in ms",
                self.idle_ms,
                MIN_IDLE_MS,
                MAX_IDLE_MS,
            )?;
        }
        SettingsError::check("the countdown in ms", self.countdown(), 0, MAX_COUNTDOWN_MS)
    }

    /// The length of the countdown in milliseconds, for a game that has one.
    pub fn countdown(&self) -> u32 {
        self.countdown_ms.unwrap_or(DEFAULT_COUNTDOWN_MS)
    }
}
