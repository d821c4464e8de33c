//! Everything that a front end needs to play in a room, or to watch it.

use std::sync::Arc;

use sweepers_api::{Client, Status};

use crate::coach::Lesson;
use crate::games::search::MatchFound;
use crate::platform::{Credentials, Platform};
use crate::room::invitation::{Exposure, Invitation};
use sweepers_game::Skill;

/// Who is at the screen, which decides what they are shown and what their keys may do.
#[derive(Clone, Debug)]
pub enum Role {
    /// Plays alone or against bots, on a server that nobody else is meant to reach.
    Private,
    /// Plays on somebody else's server.
    Guest(Invitation),
    /// Plays on a server that this client runs, and that stops with it.
    Hosting(Invitation, Exposure),
    /// Watches a room, and has no token to take a seat with.
    Spectator(Invitation),
    /// Is host of a refereed room, without a seat.
    Referee(Invitation),
    /// Plays a quick match, the daily board or a challenge, in a room that the server has arranged.
    Entrant,
    /// Watches a replay.
    Reviewer,
}

impl Role {
    /// How friends get in, where they can.
    pub fn invitation(&self) -> Option<&Invitation> {
        match self {
            Self::Guest(invitation)
            | Self::Hosting(invitation, _)
            | Self::Spectator(invitation)
            | Self::Referee(invitation) => Some(invitation),
            Self::Private | Self::Entrant | Self::Reviewer => None,
        }
    }

    /// Whether they have a seat, or could take one.
    pub fn plays(&self) -> bool {
        match self {
            Self::Private | Self::Entrant | Self::Guest(_) | Self::Hosting(..) => true,
            Self::Spectator(_) | Self::Referee(_) | Self::Reviewer => false,
        }
    }
}

/// A room that the player has joined or may watch, before a front end starts to show it.
pub struct RoomEntry {
    pub client: Client,
    pub role: Role,
    /// The name of the seat; empty for a spectator.
    pub name: String,
    /// Why there was no seat, if the room is full. It can still be watched.
    pub full: Option<Status>,
    /// A message to show at the start.
    pub notice: Option<String>,
    /// Lines that are shown while the room waits for its host.
    pub introduction: &'static [&'static str],
    /// The steps to guide the player through, if this is the tutorial.
    pub lesson: Option<Lesson>,
    /// The bots to add to the room at the start.
    pub bots: Vec<Skill>,
    /// Set while the player practises during a search. It ends the visit when the search is over.
    pub match_found: Option<MatchFound>,
    pub platform: Arc<dyn Platform>,
    /// Holding these marks the token as in use, so that another terminal does not take the same
    /// seat.
    pub credentials: Option<Credentials>,
}
