//! The games that a room can play. Each module owns its boards, deadlines and visibility.

mod coop;
mod flags;
mod race;
mod versus;

pub use flags::BOMB_RADIUS;

use crate::room::Draft;
use crate::{Cell, Mode, Options, Outcome, PlayerId, Settings, SettingsError, Size, Stop};

/// The longest that a player can be made to sit and wait at one go.
const MAX_WAIT_MS: u32 = 60_000;
/// The share of cells that hold a mine when only the size is given.
const USUAL_MINE_PERCENT: u32 = 15;

/// A move that uncovers cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stroke {
    Open,
    Chord,
    Bomb,
}

/// What makes a mode. It keeps no state: it reads the room and records facts.
pub(crate) trait Rules: Sync {
    fn name(&self) -> &'static str;

    /// The size and mine count when none is asked for.
    fn default_board(&self) -> (Size, u32);

    /// The mine count when only a size is asked for.
    fn usual_mines(&self, size: Size) -> u32 {
        (size.area() * USUAL_MINE_PERCENT / 100).max(1)
    }

    /// Checks the settings that are particular to the mode, and fills in their defaults.
    fn complete(&self, options: &mut Options, has_layout: bool) -> Result<(), SettingsError>;

    /// Whether players share their marks, cursors and clock, and may pause and take hints.
    fn is_cooperative(&self) -> bool {
        false
    }

    /// Whether play leads to a winner. Then only a new stage lets a player back in.
    fn is_contest(&self, _settings: &Settings) -> bool {
        false
    }

    /// Whether a spectator sees the cells that are opened.
    fn has_public_board(&self) -> bool {
        true
    }

    fn has_bombs(&self) -> bool {
        false
    }

    /// What a move that opens `cells` scores, if that is not the `usual`.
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
            Self::Race => &race::Race,
            Self::Flags => &flags::Flags,
        }
    }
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
