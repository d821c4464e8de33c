//! What a room is for.

use serde::{Deserialize, Serialize};

use crate::Identity;

/// Why a room exists, which decides who is its host and how it is ranked.
// Checkpoints hold nil for the lobby and the creator for any other room, so it has no tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum RoomKind {
    /// The room that every server has. It has no host, and its own table of scores takes any board.
    Lobby,
    /// Made by this player, who is its first host.
    Created(Identity),
}

impl RoomKind {
    /// The player who made the room, if a player did.
    pub fn creator(self) -> Option<Identity> {
        match self {
            Self::Lobby => None,
            Self::Created(creator) => Some(creator),
        }
    }
}
