//! The short log of chat and announcements that a room shows to its players.

use serde::{Deserialize, Serialize};

use crate::{ChatText, PlayerId, PlayerName};

/// What a line of the log says about its player.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RoomLogKind {
    /// The player said this.
    Chat(ChatText),
    /// The player took a seat.
    Joined,
    /// The player left, or lost their seat by being away.
    Left,
    /// The host removed the player.
    Removed,
    /// The player hit a mine.
    Mine,
    /// The player opened the last safe cell.
    Cleared,
    /// The player used their bomb.
    Bombed,
    /// The player won a match, a race or a duel.
    Won,
}

/// One line of the log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoomLogLine {
    /// The player whom the line is about.
    pub player: PlayerId,
    /// Their name at the time.
    pub name: PlayerName,
    /// What happened.
    pub kind: RoomLogKind,
}

impl RoomLogLine {
    /// How many lines a room keeps for newcomers.
    pub const KEPT: usize = 30;
}
