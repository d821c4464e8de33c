//! A room that is ready to be played or watched.

use sweepers_api::{Client, Status};

use crate::bots::{BotAllowance, Bots};
use crate::invitation::{Exposure, Invitation};
use crate::platform::Credentials;
use crate::skill::Skill;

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
            Self::Private | Self::Reviewer => None,
        }
    }

    /// Whether they have a seat, or could take one.
    pub fn plays(&self) -> bool {
        match self {
            Self::Private | Self::Guest(_) | Self::Hosting(..) => true,
            Self::Spectator(_) | Self::Referee(_) | Self::Reviewer => false,
        }
    }
}

pub struct Sitting {
    pub client: Client,
    pub role: Role,
    /// The name of the seat; empty for a spectator.
    pub name: String,
    /// Why there was no seat, if the room is full. It can still be watched.
    pub full: Option<Status>,
    /// Something to say at the start.
    pub notice: Option<String>,
    /// Shown while the room waits for its host.
    pub introduction: &'static [&'static str],
    /// To be seated at the start.
    pub bots: Vec<Skill>,
    pub bot_allowance: BotAllowance,
    /// Whether a gateway stands between, so that the round trip from here is not the player's.
    pub is_relayed: bool,
    _credentials: Option<Credentials>,
}

impl Sitting {
    pub fn new(client: Client, role: Role, name: String, credentials: Option<Credentials>) -> Self {
        Self {
            client,
            role,
            name,
            full: None,
            notice: None,
            introduction: &[],
            bots: Vec::new(),
            bot_allowance: BotAllowance::default(),
            is_relayed: false,
            _credentials: credentials,
        }
    }

    /// The bots of a room that is hosted again.
    pub async fn old_bots(&self) -> Bots {
        if matches!(self.role, Role::Hosting(..)) {
            Bots::hosted(&self.client).await
        } else {
            Bots::within(self.bot_allowance.clone())
        }
    }
}
