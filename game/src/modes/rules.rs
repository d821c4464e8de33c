//! The trait that each game mode implements, and the checks of settings that modes share.

use serde::{Deserialize, Serialize};

use crate::room::RoomDraft;
use crate::{
    Cell, Ending, ExecuteError, Options, Outcome, Phase, PlayerId, Room, Seat, Setting,
    SettingsError, Size,
};

/// The longest intermission, wait to rejoin or first freeze that a room can set.
pub(super) const MAX_WAIT_MS: u32 = 60_000;
/// The shortest freeze, turn or time to finish that a room can set.
pub(super) const MIN_TIMER_MS: u32 = 100;
/// The longest turn or time to finish that a room can set.
pub(super) const MAX_TIMER_MS: u32 = 10 * MAX_WAIT_MS;
/// The share of cells that hold a mine when only the size is given.
const DEFAULT_MINE_PERCENT: u32 = 15;

/// A move that uncovers cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum MoveKind {
    Open,
    Chord,
    Bomb,
}

/// The rules of one game mode.
///
/// An implementation holds no state. It reads the room through a [`RoomDraft`], and changes it by
/// recording events there.
pub(crate) trait ModeRules: Sync {
    /// See [`Mode::name`](super::Mode::name).
    fn name(&self) -> &'static str;

    /// The size and mine count of a room whose options give neither.
    fn default_board(&self) -> (Size, u32);

    /// The mine count of a room whose options give only a size.
    fn default_mines(&self, size: Size) -> u32 {
        (size.area() * DEFAULT_MINE_PERCENT / 100).max(1)
    }

    /// The settings that this mode supports, among those that only some modes have.
    fn extra_settings(&self) -> &'static [Setting];

    /// Checks the options that are particular to this mode, and fills in their defaults.
    /// `has_layout` says whether the room's creator supplied the board.
    fn complete_options(
        &self,
        options: &mut Options,
        has_layout: bool,
    ) -> Result<(), SettingsError>;

    /// See [`Mode::is_cooperative`](super::Mode::is_cooperative).
    fn is_cooperative(&self) -> bool {
        false
    }

    /// See [`Options::is_contest`].
    fn is_contest(&self, _options: &Options) -> bool {
        false
    }

    /// See [`Mode::has_public_board`](super::Mode::has_public_board).
    fn has_public_board(&self) -> bool {
        true
    }

    /// See [`Mode::seeks_mines`](super::Mode::seeks_mines).
    fn seeks_mines(&self) -> bool {
        false
    }

    /// The points for a move that opens this many cells. `default_points` is what the room's
    /// [`Scoring`](crate::Scoring) gives the move.
    fn points(&self, _cells: u64, default_points: u64) -> u64 {
        default_points
    }

    /// How many players must be present for a stage to be dealt.
    fn players_to_start(&self) -> usize {
        0
    }

    /// Sets up the board and starts the stage. It is called when the countdown ends.
    fn deal(&self, draft: &mut RoomDraft) -> Result<(), ExecuteError>;

    /// Carries out an open, a chord or a bomb. The room has already checked that the stage takes
    /// moves and that the player may move.
    fn play_move(
        &self,
        draft: &mut RoomDraft,
        player: PlayerId,
        cell: Cell,
        kind: MoveKind,
    ) -> Result<Outcome, ExecuteError>;

    /// Called after a player has changed a mark.
    fn on_mark_changed(&self, _draft: &mut RoomDraft, _player: PlayerId) {}

    /// Called when a deadline that the mode set has passed. The mode must replace or remove the
    /// deadline, or it would be due again at once.
    fn on_deadline(&self, _draft: &mut RoomDraft) {}

    /// Called when nobody has opened a cell for [`Options::idle_ms`]. The mode must end the stage.
    fn on_idle_limit(&self, draft: &mut RoomDraft) {
        draft.end_stage(Phase::Lost, None);
    }

    /// How the stage that is just over has ended, given that it was neither idle nor called off.
    fn ending(&self, room: &Room) -> Ending;

    /// The points by which a player is ranked during the game.
    fn standing(&self, _room: &Room, seat: &Seat) -> u64 {
        seat.score
    }

    /// The score by which a player is ranked when a stage ends. `None` if they only watched.
    fn final_score(&self, _options: &Options, seat: &Seat) -> Option<u64> {
        Some(seat.score)
    }

    /// Called after a newcomer has taken a seat, unless an earlier penalty has put them out.
    fn on_seated(&self, _draft: &mut RoomDraft, _player: PlayerId) {}

    /// Called after a player has joined, left, gone away or come back.
    fn on_seats_changed(&self, _draft: &mut RoomDraft) {}

    /// Called just before a player leaves, or before their score returns to zero.
    fn on_run_end(&self, _draft: &mut RoomDraft, _player: PlayerId) {}
}

pub(super) fn check_freeze(freeze_ms: u32) -> Result<(), SettingsError> {
    SettingsError::check("the freeze in ms", freeze_ms, MIN_TIMER_MS, MAX_WAIT_MS)
}

/// Gives an unset setting its default, and checks it.
pub(super) fn fill_and_check(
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
