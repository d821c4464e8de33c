//! The games that a room can play. Each module owns its boards, deadlines and visibility.

mod coop;
mod flags;
mod race;
mod versus;

use serde::{Deserialize, Serialize};

pub use flags::{BOMB_RADIUS, MISSED_TURNS_TO_FORFEIT, may_bomb, mines_to_win};

use crate::room::Draft;
use crate::{Cell, Options, Outcome, Phase, PlayerId, Seat, Setting, SettingsError, Size, Stop};

/// The longest that a player can be made to sit and wait at one go.
const MAX_WAIT_MS: u32 = 60_000;
/// The share of cells that hold a mine when only the size is given.
const USUAL_MINE_PERCENT: u32 = 15;

/// Declares the modes once, so that none can be missing from `Mode::ALL`.
macro_rules! modes {
    ($($(#[$attribute:meta])* $mode:ident => $rules:path,)*) => {
        /// Which game a room plays.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Mode {
            $($(#[$attribute])* $mode,)*
        }

        impl Mode {
            /// Every mode.
            pub const ALL: &[Self] = &[$(Self::$mode),*];

            pub(crate) fn rules(self) -> &'static dyn ModeRules {
                match self {
                    $(Self::$mode => &$rules,)*
                }
            }
        }
    };
}

modes! {
    /// Everyone races on one board, with private marks.
    #[default]
    Versus => versus::Versus,
    /// Everyone shares the marks, the lives and the result.
    Coop => coop::Coop,
    /// Everyone has their own copy of one no-guess board.
    Race => race::Race,
    /// Two players take turns to find the mines.
    Flags => flags::Flags,
}

impl Mode {
    /// The mode's name on a command line and on the screen.
    pub fn name(self) -> &'static str {
        self.rules().name()
    }

    /// Whether a room of this mode can have a setting that not every mode has.
    pub fn has(self, setting: Setting) -> bool {
        self.rules().own_settings().contains(&setting)
    }

    /// Whether players share their marks, cursors and clock, and may pause and take hints.
    pub fn is_cooperative(self) -> bool {
        self.rules().is_cooperative()
    }

    /// Whether a spectator sees the cells that are opened. If not, each player has a board of
    /// their own.
    pub fn has_public_board(self) -> bool {
        self.rules().has_public_board()
    }

    /// Whether the aim is to find the mines. Then each player has a bomb, a flag protects no cell,
    /// and chords do nothing.
    pub fn seeks_mines(self) -> bool {
        self.rules().seeks_mines()
    }
}

impl Options {
    /// Whether play leads to a winner. Then only a new stage lets a player who is out back in.
    pub fn is_contest(&self) -> bool {
        self.mode.rules().is_contest(self)
    }
}

/// A move that uncovers cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum MoveKind {
    Open,
    Chord,
    Bomb,
}

/// What makes a mode. It keeps no state: it reads the room and records facts.
pub(crate) trait ModeRules: Sync {
    fn name(&self) -> &'static str;

    /// The size and mine count when none is asked for.
    fn default_board(&self) -> (Size, u32);

    /// The mine count when only a size is asked for.
    fn usual_mines(&self, size: Size) -> u32 {
        (size.area() * USUAL_MINE_PERCENT / 100).max(1)
    }

    /// Those of the settings that not every mode has which this one does.
    fn own_settings(&self) -> &'static [Setting];

    /// Checks the settings that are particular to the mode, and fills in their defaults.
    fn complete(&self, options: &mut Options, has_layout: bool) -> Result<(), SettingsError>;

    /// See [`Mode::is_cooperative`].
    fn is_cooperative(&self) -> bool {
        false
    }

    /// See [`Options::is_contest`].
    fn is_contest(&self, _options: &Options) -> bool {
        false
    }

    /// See [`Mode::has_public_board`].
    fn has_public_board(&self) -> bool {
        true
    }

    /// See [`Mode::seeks_mines`].
    fn seeks_mines(&self) -> bool {
        false
    }

    /// The points for a move that opens `cells` cells. `usual` is what the common scoring gives it.
    fn points(&self, _cells: u64, usual: u64) -> u64 {
        usual
    }

    /// How many players must be present for a stage to be dealt.
    fn players_to_start(&self) -> usize {
        0
    }

    /// Puts the board on the table, when the countdown ends.
    fn deal(&self, draft: &mut Draft) -> Result<(), Stop>;

    /// Decides a move by a player who is not out, on a stage that takes moves.
    fn strike(
        &self,
        draft: &mut Draft,
        player: PlayerId,
        cell: Cell,
        stroke: MoveKind,
    ) -> Result<Outcome, Stop>;

    /// A player has changed a mark.
    fn moved(&self, _draft: &mut Draft, _player: PlayerId) {}

    /// A deadline that the mode set has come. It must be moved or removed.
    fn timeout(&self, _draft: &mut Draft) {}

    /// Nobody has opened a cell for [`Options::idle_ms`]. The stage must end.
    fn idled(&self, draft: &mut Draft) {
        draft.end_stage(Phase::Lost, None);
    }

    /// What a player's result on a stage that has ended is measured by. `None` if they only watched it.
    fn result(&self, _options: &Options, seat: &Seat) -> Option<u64> {
        Some(seat.score)
    }

    /// A newcomer has taken a seat.
    fn seated(&self, _draft: &mut Draft, _player: PlayerId) {}

    /// Somebody came, left, went away or returned.
    fn seats_changed(&self, _draft: &mut Draft) {}

    /// A player is about to leave or to start from nothing.
    fn run_ends(&self, _draft: &mut Draft, _player: PlayerId) {}
}

fn check_freeze(freeze_ms: u32) -> Result<(), SettingsError> {
    SettingsError::check("the freeze in ms", freeze_ms, 100, MAX_WAIT_MS)
}

/// Gives an unset setting its default, and checks it.
fn fill(
    setting: &mut u32,
    default: u32,
    what: &'static str,
    min: u32,
    max: u32,
) -> Result<(), SettingsError> {
    if *setting == 0 {
        *setting = default;
    }
    SettingsError::check(what, *setting, min, max)
}
