//! The rules that a room plays by.
//!
//! [`Options`] are the rules as somebody asks for them, and may be incomplete or invalid.
//! [`Settings::new`] checks them and fills in the defaults.

mod error;
mod options;
mod preset;
mod suggested;

pub use error::SettingsError;
pub use options::{Options, Scoring, Setting};
pub use preset::Preset;

use std::ops::Deref;

use serde::{Deserialize, Serialize};

use crate::{Layout, Size, Source};
use options::DEFAULT_COUNTDOWN_MS;

/// Limits the memory of a room's private layers, which take up to one byte per cell for each seat.
const MAX_CELLS_TIMES_PLAYERS: u32 = 1 << 24;
const MAX_PLAYERS: u32 = 10_000;
pub(crate) const DEFAULT_MAX_PLAYERS: u32 = 64;

/// Rules that have been checked, with the defaults filled in. It dereferences to its [`Options`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    options: Options,
    size: Size,
    pub(crate) prepared: bool,
}

impl Settings {
    /// Checks `options` for a room whose boards come from `source`, and fills in the defaults.
    ///
    /// ```
    /// use sweepers_game::{Mode, Options, Preset, Settings, Source};
    ///
    /// let options = Options { mode: Mode::Coop, ..Options::default() };
    /// let settings = Settings::new(options.on(Preset::EXPERT), &Source::Random)?;
    /// assert_eq!(settings.mines, 99);
    /// assert_eq!(settings.lives, 1);
    ///
    /// let too_full = Options { width: 3, height: 3, mines: 9, ..options };
    /// let error = Settings::new(too_full, &Source::Random).unwrap_err();
    /// assert_eq!(error.to_string(), "the number of mines must be from 1 to 8, not 9");
    /// # Ok::<(), sweepers_game::SettingsError>(())
    /// ```
    pub fn new(mut options: Options, source: &Source) -> Result<Self, SettingsError> {
        options.check_settings_fit_mode()?;
        options.check_times()?;

        let (size, mines) = match source {
            Source::Layout(layout) => board_of_layout(&options, layout)?,
            Source::Random | Source::Seed(_) => board_of_options(&options)?,
        };
        SettingsError::refuse_if(
            size.area() < 2,
            "a board needs at least 2 cells: a mine and a safe one",
        )?;
        SettingsError::check("the number of mines", mines, 1, size.area() - 1)?;
        options.width = size.width;
        options.height = size.height;
        options.mines = mines;

        unset_options_without_effect(&mut options);
        let has_layout = matches!(source, Source::Layout(_));
        options
            .mode
            .rules()
            .complete_options(&mut options, has_layout)?;
        complete_max_players(&mut options, size)?;
        check_no_guess(&options, size)?;
        Ok(Self {
            options,
            size,
            prepared: *source != Source::Random,
        })
    }

    /// The board's width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Whether the room's creator gave a layout or a seed, and so may know where the mines are.
    pub fn is_prepared(&self) -> bool {
        self.prepared
    }

    /// The preset with the same size and mine count, if there is one.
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

/// The size and mine count of a fixed layout. Any that the options give must agree with it.
fn board_of_layout(options: &Options, layout: &Layout) -> Result<(Size, u32), SettingsError> {
    let size = layout.size();
    let mines = layout.mine_count();
    let conflicts = |asked: u32, actual: u32| asked != 0 && asked != actual;
    let differs = conflicts(options.width, size.width)
        || conflicts(options.height, size.height)
        || conflicts(options.mines, mines);
    SettingsError::refuse_if(
        differs,
        "the size and the number of mines must match the layout's",
    )?;
    SettingsError::refuse_if(
        options.no_guess,
        "a room with a layout cannot promise no-guess boards",
    )?;
    Ok((size, mines))
}

/// The size and mine count that the options give, or else the defaults of their mode.
fn board_of_options(options: &Options) -> Result<(Size, u32), SettingsError> {
    SettingsError::refuse_if(
        (options.width == 0) != (options.height == 0),
        "give both the width and the height, or neither",
    )?;
    let rules = options.mode.rules();
    let (size, default_mines) = if options.width == 0 {
        rules.default_board()
    } else {
        let size = Size::new(options.width, options.height)?;
        (size, rules.default_mines(size))
    };
    let mines = if options.mines == 0 {
        default_mines
    } else {
        options.mines
    };
    Ok((size, mines))
}

/// Unsets the options that make no difference to the game. Settings that play alike must compare
/// equal, or else sending the same rules again would restart the game.
fn unset_options_without_effect(options: &mut Options) {
    if options.countdown_ms == Some(DEFAULT_COUNTDOWN_MS) {
        options.countdown_ms = None;
    }
    // Every mode accepts one life and an intermission of zero, but only some modes use them.
    if !options.mode.has(Setting::Lives) {
        options.lives = 0;
    }
    if !options.mode.has(Setting::Intermission) {
        options.intermission_ms = None;
    }
}

/// Fills in the default number of seats, and checks it against the limit for a board of this size.
fn complete_max_players(options: &mut Options, size: Size) -> Result<(), SettingsError> {
    if options.max_players == 0 {
        options.max_players = DEFAULT_MAX_PLAYERS;
    }
    let limit = MAX_PLAYERS.min(MAX_CELLS_TIMES_PLAYERS / size.area());
    SettingsError::check(
        "the number of players on this board",
        options.max_players,
        1,
        limit,
    )
}

/// Refuses no-guess or hard boards where the generator cannot promise them.
fn check_no_guess(options: &Options, size: Size) -> Result<(), SettingsError> {
    if options.no_guess {
        // Only a mode that offers the choice can start a no-guess board without a starting area.
        let has_starting_area = options.starting_area || !options.mode.has(Setting::StartingArea);
        let Some(limits) = crate::solver::no_guess_limits(size, has_starting_area) else {
            return Err(SettingsError::Conflict(
                "no-guess boards need at least 5 columns and 5 rows",
            ));
        };
        SettingsError::check(
            "for no-guess boards of this size, the number of mines",
            options.mines,
            *limits.start(),
            *limits.end(),
        )?;
    }
    SettingsError::refuse_if(
        options.hard && !options.no_guess,
        "only no-guess boards can be hard",
    )?;
    SettingsError::refuse_if(
        options.hard && !crate::solver::can_be_hard(size, options.mines),
        "hard boards need 81 to 1,024 cells, sides of at least 8, and 12% to 25% mines",
    )
}
