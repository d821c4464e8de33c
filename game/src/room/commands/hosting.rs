//! The actions that only the host may take: changing settings, locking the room, removing a player,
//! and passing the role on.

use super::RoomDraft;
use super::seating::Rejoin;
use super::stages::HostStart;
use crate::room::Event;
use crate::{Identity, Options, Phase, PlayerId, Refusal, Seat, Settings, SettingsError};

/// Who is taking an action.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SeatOrReferee {
    Player(PlayerId),
    Referee,
}

impl SeatOrReferee {
    /// The caller's seat. A referee has none.
    pub fn seat(self) -> Result<PlayerId, Refusal> {
        if let Self::Player(player) = self {
            Ok(player)
        } else {
            Err(Refusal::NotSeated)
        }
    }
}

impl RoomDraft<'_> {
    /// Identifies `who` as a seated player or as the referee. Anybody else is refused.
    pub(super) fn caller(&self, who: Identity) -> Result<SeatOrReferee, Refusal> {
        match self.seat_of(who) {
            Some(seat) => Ok(SeatOrReferee::Player(seat.id)),
            None if self.referee() == Some(who) => Ok(SeatOrReferee::Referee),
            None => Err(Refusal::NotSeated),
        }
    }

    /// Refuses everybody but the host and the referee. `action` completes the message "only the
    /// host may ...".
    pub(super) fn require_host(
        &self,
        caller: SeatOrReferee,
        action: &'static str,
    ) -> Result<(), Refusal> {
        match caller {
            SeatOrReferee::Player(player) if self.host != Some(player) => {
                Err(Refusal::NotHost(action))
            }
            SeatOrReferee::Player(_) | SeatOrReferee::Referee => Ok(()),
        }
    }

    /// Looks up a seat by a number that a client sent, and which may be invalid.
    fn seat_by_number(&self, id: u32) -> Result<&Seat, Refusal> {
        PlayerId::new(id)
            .and_then(|player| self.seat(player))
            .ok_or(Refusal::NoSuchPlayer(id))
    }

    /// Sets the rules for the next stage. If no game is in progress, or the room is empty, that
    /// stage begins at once.
    pub(super) fn configure(&mut self, options: Options) -> Result<(), Refusal> {
        // These two cannot be changed. An unlisted room's name serves as its invitation, and
        // listing the room later would give that name away.
        let options = Options {
            unlisted: self.settings.unlisted,
            refereed: self.settings.refereed,
            ..options
        };
        let settings = Settings::new(options, &self.source)?;
        let too_few_seats = self.seats().len() > settings.max_players as usize;
        SettingsError::refuse_if(
            too_few_seats,
            "the room has more players than these settings allow",
        )?;
        if settings == self.next_settings.unwrap_or(self.settings) {
            return Ok(());
        }
        self.record(Event::Configured { settings });
        let stage = &self.stage;
        let is_between_games = match stage.phase {
            Phase::Waiting | Phase::Countdown | Phase::Ready => stage.round == 1,
            Phase::Playing | Phase::Paused => false,
            Phase::Cleared | Phase::Lost => stage.deadline.is_none(),
        };
        if self.next_settings.is_some() && (is_between_games || self.seats().len() == 0) {
            self.begin_new_game(HostStart::Required);
        }
        Ok(())
    }

    pub(super) fn lock(&mut self, caller: SeatOrReferee, locked: bool) -> Result<(), Refusal> {
        self.require_host(caller, "lock the room")?;
        if locked != self.locked {
            self.record(Event::Locked(locked));
        }
        Ok(())
    }

    /// Frees a seat for the host, or for whoever added the bot in it.
    pub(super) fn remove(
        &mut self,
        who: Identity,
        caller: SeatOrReferee,
        other: u32,
    ) -> Result<(), Refusal> {
        let seat = self.seat_by_number(other);
        if !seat.as_ref().is_ok_and(|seat| seat.is_bot_of(who)) {
            self.require_host(caller, "remove a player")?;
        }
        let seat = seat?;
        // A removed player may not join again, with two exceptions: a host who removes themselves,
        // and the owner when a temporary host removes them. The server's bots never come back, so
        // they need not be remembered.
        let is_exempt = caller == SeatOrReferee::Player(seat.id)
            || Some(seat.identity) == self.owner
            || seat.server_bot.is_some();
        let rejoin = if is_exempt {
            Rejoin::Allowed
        } else {
            Rejoin::Forbidden
        };
        self.free_seat(seat.id, rejoin);
        Ok(())
    }

    pub(super) fn pass_host(&mut self, caller: SeatOrReferee, other: u32) -> Result<(), Refusal> {
        self.require_host(caller, "make somebody else host")?;
        if caller == SeatOrReferee::Referee {
            return Err(Refusal::NotInThisMode(
                "no player is ever host in a refereed room",
            ));
        }
        let seat = self.seat_by_number(other)?;
        if seat.server_bot.is_some() {
            return Err(Refusal::NotInThisMode("the server's bots cannot be host"));
        }
        self.record(Event::HostPassed { to: seat.identity });
        Ok(())
    }
}
