//! The game modes that a room can play.
//!
//! Each mode is a file that implements [`ModeRules`]. It decides how boards are dealt, what a move
//! does and who sees it, and when a stage ends.

mod coop;
mod flags;
mod race;
mod rules;
mod versus;

use serde::{Deserialize, Serialize};

pub use flags::{BOMB_RADIUS, MISSED_TURNS_TO_FORFEIT, may_bomb, mines_to_win};
pub(crate) use rules::{ModeRules, MoveKind};

use crate::{Options, Setting};

/// Declares `Mode`, `Mode::ALL` and `Mode::rules` from one list, so that none of them can miss a
/// mode.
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

            /// The implementation of this mode's rules.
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

    /// Whether this mode supports a setting that only some modes have.
    pub fn has(self, setting: Setting) -> bool {
        self.rules().extra_settings().contains(&setting)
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
    /// Whether the game has a winner, as a match, a race and a duel do. In a contest, a player who
    /// is out must wait for the next stage.
    pub fn is_contest(&self) -> bool {
        self.mode.rules().is_contest(self)
    }
}
