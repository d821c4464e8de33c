//! The games that a room can play. Each module owns its boards, deadlines and visibility.

mod coop;
mod versus;

use crate::room::Draft;
use crate::{Cell, Mode, Options, Outcome, PlayerId, Settings, SettingsError, Size, Stop};

/// A move that uncovers cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stroke {
    Open,
    Chord,
}

/// What makes a mode. It keeps no state: it reads the room and records facts.
pub(crate) trait Rules: Sync {
    fn name(&self) -> &'static str;

    /// The size and mine count when none is asked for.
    fn default_board(&self) -> (Size, u32);

    /// Checks the settings that are particular to the mode, and fills in their defaults.
    fn complete(&self, options: &mut Options) -> Result<(), SettingsError>;

    /// Whether players share their marks, cursors and clock, and may pause and take hints.
    fn is_cooperative(&self) -> bool {
        false
    }

    /// Whether play leads to a winner. Then only a new stage lets a player back in.
    fn is_contest(&self, _settings: &Settings) -> bool {
        false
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
        stroke: Stroke,
    ) -> Result<Outcome, Stop>;

    /// A player has changed a mark.
    fn moved(&self, _draft: &mut Draft, _player: PlayerId) {}

    /// A deadline that the mode set has come. It must be moved or removed.
    fn timeout(&self, _draft: &mut Draft) {}

    /// A newcomer has taken a seat.
    fn seated(&self, _draft: &mut Draft, _player: PlayerId) {}

    /// Somebody came, left, went away or returned.
    fn seats_changed(&self, _draft: &mut Draft) {}

    /// A player is about to leave or to start from nothing.
    fn run_ends(&self, _draft: &mut Draft, _player: PlayerId) {}
}

impl Mode {
    pub(crate) fn rules(self) -> &'static dyn Rules {
        match self {
            Self::Versus => &versus::Versus,
            Self::Coop => &coop::Coop,
        }
    }
}
