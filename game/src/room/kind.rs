//! What a room is for.

use serde::{Deserialize, Serialize};

use crate::{Day, Identity};

/// Why a room exists, which decides who is its host and how it is ranked.
// Checkpoints hold nil for the lobby and the creator for any other room, so it has no tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum RoomKind {
    /// The room that every server has. It has no host, and its own table of scores takes any board.
    Lobby,
    /// Made by this player, who is its first host.
    Created(Identity),
    /// Made by the server, for those whom it seats there. It has no host.
    Arranged(Occasion),
}

/// What the server has arranged a room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Occasion {
    /// One race for two, which changes their ratings.
    RatedRace,
    /// One player's try at a day's board.
    Daily(Identity, Day),
}

impl RoomKind {
    /// The player who made the room, if a player did.
    pub fn creator(self) -> Option<Identity> {
        match self {
            Self::Lobby | Self::Arranged(_) => None,
            Self::Created(creator) => Some(creator),
        }
    }

    /// Whether it is a quick match.
    pub fn is_rated(self) -> bool {
        self == Self::Arranged(Occasion::RatedRace)
    }

    /// Whose daily board it is, and of which day.
    pub fn daily(self) -> Option<(Identity, Day)> {
        if let Self::Arranged(Occasion::Daily(player, day)) = self {
            Some((player, day))
        } else {
            None
        }
    }
}
