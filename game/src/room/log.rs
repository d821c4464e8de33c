//! The room's short log of chat and events.

use serde::{Deserialize, Serialize};

use crate::{ChatText, PlayerId, PlayerName};

/// What a line of the log tells.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LineKind {
    /// The player said this.
    Chat(ChatText),
    /// Took a seat.
    Joined,
    /// Gave it up, or lost it by being away.
    Left,
    /// Was removed by the host.
    Removed,
    /// Hit a mine.
    Mine,
    /// Opened the last safe cell.
    Cleared,
    /// Used their bomb.
    Bombed,
    /// Won a match, a race or a duel.
    Won,
}

/// One line of the log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    /// Whom it is about.
    pub player: PlayerId,
    /// Their name at the time.
    pub name: PlayerName,
    /// What happened.
    pub kind: LineKind,
}

impl Line {
    /// How many lines a room keeps for newcomers.
    pub const KEPT: usize = 30;
}
