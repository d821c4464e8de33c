//! What only the host may do.

use super::{Draft, Event};
use crate::{Identity, Options, Phase, PlayerId, Refusal, Seat, Settings, SettingsError};

/// Whom an action comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Actor {
    Player(PlayerId),
    Referee,
}

impl Actor {
    pub fn seat(self) -> Result<PlayerId, Refusal> {
        if let Self::Player(player) = self {
            Ok(player)
        } else {
            Err(Refusal::NotSeated)
        }
    }
}

impl Draft<'_> {
    pub(super) fn actor(&self, who: Identity) -> Result<Actor, Refusal> {
        match self.seat_of(who) {
            Some(seat) => Ok(Actor::Player(seat.id)),
            None if self.referee() == Some(who) => Ok(Actor::Referee),
            None => Err(Refusal::NotSeated),
        }
    }

    pub(super) fn require_host(&self, actor: Actor, to: &'static str) -> Result<(), Refusal> {
        match actor {
            Actor::Player(player) if self.host != Some(player) => Err(Refusal::NotHost(to)),
            _ => Ok(()),
        }
    }

    fn other_seat(&self, id: u32) -> Result<&Seat, Refusal> {
        PlayerId::new(id)
            .and_then(|player| self.seat(player))
            .ok_or(Refusal::NoSuchPlayer(id))
    }

    /// Sets the next stage's rules, and starts that stage if nothing would be lost by it.
    pub(super) fn configure(&mut self, options: Options) -> Result<(), Refusal> {
        // Listing a room later would give away the name that served as its invitation.
        let Options {
            unlisted, refereed, ..
        } = *self.settings;
        let settings = Settings::new(
            Options {
                unlisted,
                refereed,
                ..options
            },
            &self.source,
        )?;
        let too_few = self.seats().len() > settings.max_players as usize;
        SettingsError::refuse_if(too_few, "more players are seated than these settings allow")?;
        if settings == self.next_settings.unwrap_or(self.settings) {
            return Ok(());
        }
        self.record(Event::Configured { settings });
        let stage = &self.stage;
        let idle = match stage.phase {
            Phase::Waiting | Phase::Countdown | Phase::Ready => stage.round == 1,
            Phase::Playing | Phase::Paused => false,
            Phase::Cleared | Phase::Lost => stage.deadline.is_none(),
        };
        if self.next_settings.is_some() && (idle || self.seats().len() == 0) {
            self.begin_afresh(true);
        }
        Ok(())
    }

    pub(super) fn lock(&mut self, actor: Actor, locked: bool) -> Result<(), Refusal> {
        self.require_host(actor, "lock the room")?;
        if locked != self.locked {
            self.record(Event::Locked(locked));
        }
        Ok(())
    }

    pub(super) fn remove(&mut self, actor: Actor, other: u32) -> Result<(), Refusal> {
        self.require_host(actor, "remove a player")?;
        let seat = self.other_seat(other)?;
        // A host who removes themselves, and the owner when a stand-in removes them, may come back.
        let for_good = actor != Actor::Player(seat.id) && Some(seat.identity) != self.owner;
        self.free_seat(seat.id, for_good);
        Ok(())
    }

    pub(super) fn pass_host(&mut self, actor: Actor, other: u32) -> Result<(), Refusal> {
        self.require_host(actor, "pass the role on")?;
        if actor == Actor::Referee {
            return Err(Refusal::NotInThisMode(
                "no player is ever host in a refereed room",
            ));
        }
        let to = self.other_seat(other)?.identity;
        self.record(Event::HostPassed { to });
        Ok(())
    }
}
