//! What only the host may do.

use super::{Draft, Fact};
use crate::{Options, Phase, PlayerId, Refusal, Seat, Settings, SettingsError};

impl Draft<'_> {
    pub(super) fn require_host(&self, player: PlayerId, to: &'static str) -> Result<(), Refusal> {
        if self.host == Some(player) { Ok(()) } else { Err(Refusal::NotHost(to)) }
    }

    fn other_seat(&self, id: u32) -> Result<&Seat, Refusal> {
        PlayerId::new(id).and_then(|player| self.seat(player)).ok_or(Refusal::NoSuchPlayer(id))
    }

    /// Sets the next stage's rules, and starts that stage if nothing would be lost by it.
    pub(super) fn configure(&mut self, options: Options) -> Result<(), Refusal> {
        // Listing a room later would give away the name that served as its invitation.
        let settings = Settings::new(Options { unlisted: self.settings.unlisted, ..options }, &self.source)?;
        let too_few = self.seats().len() > settings.max_players as usize;
        SettingsError::refuse_if(too_few, "more players are seated than these settings allow")?;
        if settings == self.next_settings.unwrap_or(self.settings) {
            return Ok(());
        }
        self.record(Fact::Configured { settings });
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

    pub(super) fn lock(&mut self, player: PlayerId, locked: bool) -> Result<(), Refusal> {
        self.require_host(player, "lock the room")?;
        if locked != self.locked {
            self.record(Fact::Locked(locked));
        }
        Ok(())
    }

    pub(super) fn remove(&mut self, player: PlayerId, other: u32) -> Result<(), Refusal> {
        self.require_host(player, "remove a player")?;
        let seat = self.other_seat(other)?;
        // A host who removes themselves, and the owner when a stand-in removes them, may come back.
        let for_good = seat.id != player && Some(seat.identity) != self.owner;
        self.free_seat(seat.id, for_good);
        Ok(())
    }

    pub(super) fn pass_host(&mut self, player: PlayerId, other: u32) -> Result<(), Refusal> {
        self.require_host(player, "pass the role on")?;
        let to = self.other_seat(other)?.identity;
        self.record(Fact::HostPassed { to });
        Ok(())
    }
}
