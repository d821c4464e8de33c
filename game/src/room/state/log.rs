//! The short log of chat and announcements that a room shows to its players.

use serde::{Deserialize, Serialize};

use crate::{ChatText, PlayerId, PlayerName, Room};

/// Stands for a room's referee, who has no seat, in the log and in events. No seat reaches this id.
pub const REFEREE: PlayerId = PlayerId::MAX;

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
    /// For chat, the version of the room that added it. Otherwise, and before database format 5, 0.
    #[serde(default)]
    pub id: u64,
}

impl RoomLogLine {
    /// How many lines a room keeps for newcomers. It keeps as many of chat alone.
    pub const KEPT: usize = 30;

    /// Whether somebody said this line.
    pub fn is_chat(&self) -> bool {
        matches!(self.kind, RoomLogKind::Chat(_))
    }
}

impl Room {
    /// The most recent lines of chat, oldest first.
    pub fn chat(&self) -> impl Iterator<Item = &RoomLogLine> {
        self.earlier_chat
            .iter()
            .chain(&self.log)
            .filter(|line| line.is_chat())
    }

    /// Adds a line, and drops the oldest ones that no longer fit.
    pub(in crate::room) fn add_to_log(&mut self, line: RoomLogLine) {
        self.log.push_back(line);
        if self.log.len() > RoomLogLine::KEPT {
            let oldest = self.log.pop_front();
            self.earlier_chat
                .extend(oldest.filter(RoomLogLine::is_chat));
        }
        if !self.earlier_chat.is_empty() {
            let recent_chat = self.log.iter().filter(|line| line.is_chat()).count();
            let excess = (self.earlier_chat.len() + recent_chat).saturating_sub(RoomLogLine::KEPT);
            self.earlier_chat.drain(..excess);
        }
    }

    /// Removes the lines of chat for which `is_dropped` is true.
    pub(in crate::room) fn drop_chat(&mut self, is_dropped: impl Fn(&RoomLogLine) -> bool) {
        self.log
            .retain(|line| !(line.is_chat() && is_dropped(line)));
        // An earlier line leaves a trace without its text. The erasure of stored rooms can tell by
        // it that later checkpoints may still know this seat.
        for line in self.earlier_chat.iter_mut().filter(|line| is_dropped(line)) {
            line.kind = RoomLogKind::Left;
            line.name = PlayerName::erased();
        }
    }
}
