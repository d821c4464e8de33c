//! The actions that only the host may take: changing settings, locking the room, removing a player,
//! giving a seat back, showing the boards, and passing the role on.

use super::RoomDraft;
use super::seating::Rejoin;
use super::stages::HostStart;
use crate::room::Event;
use crate::settings::DEFAULT_MAX_PLAYERS;
use crate::{Identity, Options, Phase, PlayerId, REFEREE, Refusal, Seat, Settings, SettingsError};

/// Who is taking an action.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SeatOrReferee {
    Player(PlayerId),
    Referee,
}

impl SeatOrReferee {
    /// What stands for the caller in events.
    pub fn id(self) -> PlayerId {
        self.seat().unwrap_or(REFEREE)
    }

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
    pub(super) fn seat_by_number(&self, id: u32) -> Result<&Seat, Refusal> {
        PlayerId::new(id)
            .and_then(|player| self.seat(player))
            .ok_or(Refusal::NoSuchPlayer(id))
    }

    /// Sets the rules for the next stage. If no game is in progress, or the room is empty, that
    /// stage begins at once.
    pub(super) fn configure(&mut self, options: Options) -> Result<(), Refusal> {
        if self.challenge_time.is_some() {
            return Err(Refusal::NotInThisMode(
                "the rules of a challenge cannot be changed",
            ));
        }
        // These two cannot be changed. An unlisted room's name serves as its invitation, and
        // listing the room later would give that name away.
        let options = Options {
            unlisted: self.settings.unlisted,
            refereed: self.settings.refereed,
            ..options
        };
        let mut settings = Settings::new(options, &self.source)?;
        // Flags has two seats by default, but a whole party can queue for it.
        if options.max_players == 0 && self.seats().len() > settings.max_players as usize {
            let options = Options {
                max_players: DEFAULT_MAX_PLAYERS,
                ..options
            };
            settings = Settings::new(options, &self.source).unwrap_or(settings);
        }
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

    pub(super) fn show_boards(
        &mut self,
        caller: SeatOrReferee,
        is_shown: bool,
    ) -> Result<(), Refusal> {
        self.require_host(caller, "show or hide the racers' boards")?;
        if is_shown != self.shows_boards {
            self.record(Event::BoardsShown(is_shown));
        }
        Ok(())
    }

    /// Gives a player who has come back under a new token what they had under the id `old`.
    pub(super) fn return_seat(
        &mut self,
        caller: SeatOrReferee,
        player: u32,
        old: u32,
    ) -> Result<(), Refusal> {
        self.require_host(caller, "give a seat back")?;
        let seat = self.seat_by_number(player)?;
        let old_id = PlayerId::new(old).ok_or(Refusal::NoSuchPlayer(old))?;
        let old_row = self.table.row(old_id).filter(|row| !row.member.is_erased());
        let name = match (self.seat(old_id), old_row) {
            (Some(old_seat), _) if old_seat.is_present() || old_seat.id == seat.id => {
                return Err(Refusal::WrongPhase("that seat's player is not away"));
            }
            (Some(old_seat), _) => old_seat.name.clone(),
            (None, Some(row)) => row.member.name.clone(),
            (None, None) => return Err(Refusal::NoSuchPlayer(old)),
        };
        if seat.server_bot.is_some() {
            return Err(Refusal::NotInThisMode(
                "the server's bots cannot take a seat over",
            ));
        }
        if seat.contest.side.is_some() && !self.stage.phase.is_over() {
            return Err(Refusal::WrongPhase("wait until their duel is over"));
        }
        let was_bot =
            self.seat(old_id).is_some_and(|old| old.bot) || old_row.is_some_and(|row| row.is_bot);
        if was_bot && !seat.bot {
            return Err(Refusal::NotInThisMode(
                "a person cannot take a bot's seat over",
            ));
        }
        let (player, bot) = (seat.id, seat.bot);
        let own_name = seat.name.clone();
        self.rules().on_run_end(self, old_id);
        self.record(Event::SeatReturned {
            player,
            old: old_id,
        });
        if self.seat(old_id).is_some() {
            self.record(Event::Left {
                player: old_id,
                removed: false,
            });
        }
        let is_free = self.seats.id_by_name(&name).is_none();
        let name = if is_free { name } else { own_name };
        self.record(Event::Renamed { player, name, bot });
        self.on_seats_changed();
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
