//! Who may add a bot that the server runs, and when it leaves again.

use super::RoomDraft;
use super::hosting::SeatOrReferee;
use super::seating::Rejoin;
use crate::room::Event;
use crate::{Identity, PlayerId, PlayerName, Refusal, RoomKind, Seat, ServerBot, Skill};

impl RoomDraft<'_> {
    /// Seats a bot, which gets `identity`. A lock or a list of invited players does not keep it out.
    pub(super) fn add_bot(
        &mut self,
        caller: SeatOrReferee,
        identity: Identity,
        bot: ServerBot,
    ) -> Result<(), Refusal> {
        if matches!(self.kind, RoomKind::Arranged(_)) {
            let why = "a rated race and the daily board are not for bots";
            return Err(Refusal::NotInThisMode(why));
        }
        let is_other_player = |seat: &Seat| {
            seat.identity != bot.added_by && seat.is_present() && seat.server_bot.is_none()
        };
        if self.settings.refereed || self.seats().any(is_other_player) {
            self.require_host(caller, "add a bot, unless you are alone")?;
        }
        // Unlike a person, a bot does not get the seat of somebody who is away.
        if self.seats().len() >= self.capacity() as usize {
            return Err(Refusal::Full(self.capacity()));
        }

        let player = self.next_id;
        self.record(Event::Joined {
            identity,
            name: self.unused_bot_name(bot.skill),
            bot: true,
        });
        self.record(Event::BotAdded { player, bot });
        self.rules().on_seated(self, player);
        self.on_seats_changed();
        Ok(())
    }

    fn unused_bot_name(&self, skill: Skill) -> PlayerName {
        // Each seat holds only one name, so one of these is free.
        (1..=self.seats().len() + 1)
            .filter_map(|number| PlayerName::new(&skill.bot_name(number)).ok())
            .find(|name| self.seats.id_by_name(name).is_none())
            .unwrap_or_else(|| self.unused_name(self.next_id))
    }

    /// Frees the seats of the bots that `who` has added.
    pub(super) fn dismiss_bots_of(&mut self, who: Identity) {
        let bots = self.seats().filter(|seat| seat.is_bot_of(who));
        let bots: Vec<PlayerId> = bots.map(|seat| seat.id).collect();
        for bot in bots {
            self.free_seat(bot, Rejoin::Allowed);
        }
    }

    /// Checks that `who` may have the rest of the stage played at high speed.
    pub(super) fn check_skip(&self, who: Identity) -> Result<(), Refusal> {
        if self.is_left_to_bots_of(who) {
            Ok(())
        } else {
            let why = "a stage can be skipped only while none but your own bots still play it";
            Err(Refusal::WrongPhase(why))
        }
    }

    /// Before database format 5, the host's client ran the bots of a hosted room, and knew them by
    /// their names. This hands them to the server, once.
    pub(super) fn adopt_client_bots(&mut self) {
        if self.has_adopted_client_bots {
            return;
        }
        self.record(Event::ClientBotsAdopted);
        let Some(added_by) = self.creator() else {
            return;
        };
        let bots: Vec<_> = self
            .seats()
            .filter(|seat| seat.bot && seat.identity != added_by)
            .filter_map(|seat| Some((seat.id, Skill::from_bot_name(seat.name.as_str())?)))
            .collect();
        for (player, skill) in bots {
            let bot = ServerBot { added_by, skill };
            self.record(Event::BotAdded { player, bot });
            self.set_away(player, false);
        }
    }
}
