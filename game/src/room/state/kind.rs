//! The kinds of room: the lobby, rooms that players create, and rooms that the server arranges.

use serde::{Deserialize, Serialize};

use crate::{Day, Identity};

/// Why a room exists, which decides who is its host and how it is ranked.
// Untagged, because checkpoints store the lobby as nil and a created room as just its creator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum RoomKind {
    /// The room that every server has. It has no host. It has its own table of high scores, for
    /// which any board counts.
    Lobby,
    /// A room created by this player, who is its first host.
    Created(Identity),
    /// A room that the server created for particular players. It has no host.
    Arranged(Occasion),
}

/// What the server has arranged a room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Occasion {
    /// A single race between two players, which changes their ratings.
    RatedRace,
    /// This player's attempt at the daily board of this day.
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

    /// Whether the room is a rated race, which is what a quick match leads to.
    pub fn is_rated(self) -> bool {
        self == Self::Arranged(Occasion::RatedRace)
    }

    /// The player and the day, if the room is for a daily board.
    pub fn daily(self) -> Option<(Identity, Day)> {
        if let Self::Arranged(Occasion::Daily(player, day)) = self {
            Some((player, day))
        } else {
            None
        }
    }
}
