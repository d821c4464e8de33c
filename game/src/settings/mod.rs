//! A room's rules: as asked for, and once checked.

mod error;
mod preset;

pub use error::SettingsError;
pub use preset::Preset;

use std::ops::Deref;

use serde::{Deserialize, Serialize};

use crate::{Mode, Size, Source};

/// Bounds a room's private layers, which take up to a byte a cell for each seat.
const MAX_CELLS_TIMES_PLAYERS: u32 = 1 << 24;
const MAX_PLAYERS: u32 = 10_000;
pub(crate) const DEFAULT_PLAYERS: u32 = 64;
/// Long enough to put a hand on the mouse.
const USUAL_COUNTDOWN_MS: u32 = 3_000;
const MAX_COUNTDOWN_MS: u32 = 10_000;
const IDLE_MS: (u32, u32) = (100, 600_000);

/// A setting that not every mode has. See [`Mode::has`].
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

/// What an open is worth in versus.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scoring {
    /// As much as there are open cells, with a bonus for the last.
    #[default]
    Rising,
    /// 1 for each cell that is clicked or chorded, and nothing for a flood.
    Even,
}

/// Rules as somebody asks for them. Zero and `None` mean unset. `proto/` describes each.
///
/// Fields may be added, so build it with `..Options::default()`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[allow(missing_docs)]
pub struct Options {
    pub mode: Mode,
    pub width: u32,
    pub height: u32,
    pub mines: u32,
    pub lives: u32,
    pub no_flood: bool,
    pub no_chord: bool,
    pub no_guess: bool,
    pub intermission_ms: Option<u32>,
    pub max_players: u32,
    pub unlisted: bool,
    pub rejoin_ms: u32,
    pub wait_for_host: bool,
    pub stages: u32,
    pub freeze_ms: u32,
    pub finish_ms: u32,
    pub turn_ms: u32,
    pub scoring: Scoring,
    pub idle_ms: u32,
    pub starting_area: bool,
    pub countdown_ms: Option<u32>,
    pub refereed: bool,
    pub hard: bool,
}

impl Options {
    /// The same options on a preset's board.
    pub fn on(self, preset: Preset) -> Self {
        Self {
            width: preset.size.width,
            height: preset.size.height,
            mines: preset.mines,
            ..self
        }
    }

    /// Refuses a setting that is set although only another mode has it.
    fn check_mode(&self) -> Result<(), SettingsError> {
        let particular = [
            (Setting::Lives, "lives", self.lives > 1),
            (
                Setting::Intermission,
                "an intermission",
                self.intermission_ms.is_some_and(|ms| ms > 0),
            ),
            (Setting::Rejoin, "a wait to rejoin", self.rejoin_ms > 0),
            (Setting::Stages, "a number of stages", self.stages > 0),
            (Setting::Freeze, "a freeze", self.freeze_ms > 0),
            (Setting::Finish, "a time to finish", self.finish_ms > 0),
            (Setting::Turn, "a turn clock", self.turn_ms > 0),
            (
                Setting::Scoring,
                "even scoring",
                self.scoring != Scoring::Rising,
            ),
            (Setting::Idle, "a limit on idling", self.idle_ms > 0),
            (
                Setting::StartingArea,
                "a choice of a starting area",
                self.starting_area,
            ),
        ];
        let foreign = particular
            .into_iter()
            .find(|&(setting, _, is_set)| is_set && !self.mode.has(setting));
        let Some((setting, what, _)) = foreign else {
            return Ok(());
        };
        Err(
            match Vec::from_iter(Mode::ALL.iter().filter(|mode| mode.has(setting)))[..] {
                [owner] => SettingsError::OtherMode {
                    what,
                    mode: owner.name(),
                },
                _ => SettingsError::NotThisMode {
                    what,
                    mode: self.mode.name(),
                },
            },
        )
    }

    fn check_times(&self) -> Result<(), SettingsError> {
        if self.idle_ms > 0 {
            SettingsError::check(
                "the limit on idling in ms",
                self.idle_ms,
                IDLE_MS.0,
                IDLE_MS.1,
            )?;
        }
        SettingsError::check("the countdown in ms", self.countdown(), 0, MAX_COUNTDOWN_MS)
    }

    /// The milliseconds from the start of a game to its deal, where it has a countdown.
    pub fn countdown(&self) -> u32 {
        self.countdown_ms.unwrap_or(USUAL_COUNTDOWN_MS)
    }
}

/// Rules that can be played, with every default filled in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    options: Options,
    size: Size,
    pub(crate) prepared: bool,
}

impl Settings {
    /// Checks `options` for a room whose boards come from `source`.
    pub fn new(mut options: Options, source: &Source) -> Result<Self, SettingsError> {
        options.check_mode()?;
        options.check_times()?;
        // Rules that play alike must be equal, or setting them again would restart the game.
        options.countdown_ms.take_if(|ms| *ms == USUAL_COUNTDOWN_MS);
        let (size, mines) = board(&options, source)?;
        SettingsError::refuse_if(
            size.area() < 2,
            "a board needs at least 2 cells: a mine and a safe one",
        )?;
        SettingsError::check("the number of mines", mines, 1, size.area() - 1)?;
        options = Options {
            width: size.width,
            height: size.height,
            mines,
            ..options
        };
        // One life and no intermission pass in any mode, and mean nothing outside their own.
        if !options.mode.has(Setting::Lives) {
            options.lives = 0;
        }
        if !options.mode.has(Setting::Intermission) {
            options.intermission_ms = None;
        }
        options
            .mode
            .rules()
            .complete(&mut options, matches!(source, Source::Layout(_)))?;
        if options.max_players == 0 {
            options.max_players = DEFAULT_PLAYERS;
        }
        let most = MAX_PLAYERS.min(MAX_CELLS_TIMES_PLAYERS / size.area());
        SettingsError::check(
            "the number of players on this board",
            options.max_players,
            1,
            most,
        )?;
        if options.no_guess {
            let has_starting_area =
                options.starting_area || !options.mode.has(Setting::StartingArea);
            let limits = crate::solver::no_guess_limits(size, has_starting_area).ok_or(
                SettingsError::Conflict("no-guess boards need at least 5 columns and 5 rows"),
            )?;
            SettingsError::check(
                "for no-guess boards of this size, the number of mines",
                mines,
                *limits.start(),
                *limits.end(),
            )?;
        }
        SettingsError::refuse_if(
            options.hard && !options.no_guess,
            "only no-guess boards can be hard",
        )?;
        SettingsError::refuse_if(
            options.hard && !crate::solver::can_be_hard(size, mines),
            "hard boards need 81 to 1,024 cells, sides of at least 8, and 12% to 25% mines",
        )?;
        Ok(Self {
            options,
            size,
            prepared: *source != Source::Random,
        })
    }

    /// The board's shape.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Whether the creator gave a layout or a seed, and may know the mines.
    pub fn is_prepared(&self) -> bool {
        self.prepared
    }

    /// The preset that the board matches.
    pub fn preset(&self) -> Option<Preset> {
        Preset::matching(self.size, self.mines)
    }
}

impl Deref for Settings {
    type Target = Options;

    fn deref(&self) -> &Options {
        &self.options
    }
}

/// The size and mine count that were asked for, or their defaults.
fn board(options: &Options, source: &Source) -> Result<(Size, u32), SettingsError> {
    let &Options {
        width,
        height,
        mines,
        ..
    } = options;
    if let Source::Layout(layout) = source {
        let (size, count) = (layout.size(), layout.mine_count());
        let pairs = [(width, size.width), (height, size.height), (mines, count)];
        let differs = pairs
            .iter()
            .any(|&(asked, laid)| asked != 0 && asked != laid);
        SettingsError::refuse_if(
            differs,
            "the size and the number of mines must match the layout's",
        )?;
        SettingsError::refuse_if(
            options.no_guess,
            "a room with a layout cannot promise no-guess boards",
        )?;
        return Ok((size, count));
    }
    SettingsError::refuse_if(
        (width == 0) != (height == 0),
        "give both the width and the height, or neither",
    )?;
    let (size, usual) = if width == 0 {
        options.mode.rules().default_board()
    } else {
        let size = Size::new(width, height)?;
        (size, options.mode.rules().usual_mines(size))
    };
    Ok((size, if mines == 0 { usual } else { mines }))
}
