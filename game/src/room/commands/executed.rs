//! What executing a command returns.

use crate::{
    Changes, Day, DealRequest, Ending, Member, Millis, Phase, Placing, PlayerId, Racer, Refusal,
    RoomKind, Score, Settings, SettingsError, Step,
};

/// The result of an open, a chord or a bomb.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    /// There was nothing to open, or the command was not such a move.
    #[default]
    Unchanged,
    /// The move opened safe cells.
    Opened,
    /// The move opened the last safe cell.
    Cleared,
    /// The move hit a mine.
    Mine,
    /// In Flags, the move found one mine, or several with the bomb.
    Found,
}

/// A stage that was played and has ended, or was abandoned.
#[derive(Clone, Debug, PartialEq)]
pub struct FinishedStage {
    /// The stage's number.
    pub stage: u32,
    /// The last version of the room that belongs to the stage.
    pub last_version: u64,
    /// The rules under which it was played.
    pub settings: Settings,
    /// What the room was at the time. A rematch makes a rated room an ordinary one.
    pub kind: RoomKind,
    /// Its last phase.
    pub phase: Phase,
    /// How it came to an end.
    pub ending: Ending,
    /// The time on its clock at the end.
    pub elapsed: Millis,
    /// Everyone who made a move on it, the winners first.
    pub participants: Vec<(PlayerId, Member)>,
    /// Everyone who took part, best first.
    pub results: Vec<Placing>,
    /// The safe cells that were still hidden. In a race, this is the count of the leader.
    pub safe_left: u32,
    /// The day, if the stage was a player's one attempt at a daily board.
    pub day: Option<Day>,
}

/// Everything that follows from a command that was carried out.
#[derive(Clone, Debug, Default)]
pub struct Executed {
    /// The result of the move, if the command was one.
    pub outcome: Outcome,
    /// The step to append to the room's stored log. `None` if nothing changed.
    pub step: Option<Step>,
    /// What to tell viewers.
    pub changes: Changes,
    /// Results for the high scores.
    pub scores: Vec<Score>,
    /// The stage that the command ended or abandoned, which can now be replayed.
    pub finished: Option<FinishedStage>,
    /// Both racers, if the command decided a rated race or called it off. Otherwise empty.
    pub settled: Vec<Racer>,
}

/// Why a command was not carried out. In both cases the room is unchanged.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ExecuteError {
    /// The rules forbid it.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The command needs a new board. Generate one with [`DealRequest::fill`], and execute the command
    /// again with the result.
    #[error("the command needs a board")]
    NeedsDeal(DealRequest),
}

impl From<SettingsError> for ExecuteError {
    fn from(error: SettingsError) -> Self {
        Self::Refused(error.into())
    }
}
