//! Taking, keeping and losing a seat.

use serde::{Deserialize, Serialize};

use super::{Draft, Event};
use crate::{Identity, Millis, PlayerId, PlayerName, Refusal, Seat};

/// How long a seat is kept for somebody who is away.
const KEPT_WHILE_AWAY: Millis = 60 * 60 * 1_000;

/// Somebody who left while they were out, or after a mine had frozen them. Coming back, they are treated as out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Penalty {
    pub identity: Identity,
    pub until: Millis,
}

impl Draft<'_> {
    pub(super) fn join(
        &mut self,
        who: Identity,
        name: Option<&PlayerName>,
        bot: bool,
    ) -> Result<(), Refusal> {
        if bot && self.kind.is_rated() {
            return Err(Refusal::NotInThisMode("a rated race is not for bots"));
        }
        let seat = self.seat_of(who).cloned();
        if let Some(name) = name
            && let Some(holder) = self.seats.named(name)
            && seat
                .as_ref()
                .is_none_or(|seat| seat.id != holder && seat.name != *name)
        {
            return Err(Refusal::NameTaken(name.clone()));
        }
        match seat {
            Some(seat) => self.join_again(&seat, name, bot),
            None => self.sit_down(who, name, bot),
        }
    }

    fn join_again(
        &mut self,
        seat: &Seat,
        name: Option<&PlayerName>,
        bot: bool,
    ) -> Result<(), Refusal> {
        let player = seat.id;
        let new_run = seat.out && self.lets_back_in(seat.waits_until)?;
        // A seat stays a bot's, or a program could earn a score and then claim it as a person.
        let (name, bot) = (name.unwrap_or(&seat.name).clone(), bot || seat.bot);
        if (&name, bot) != (&seat.name, seat.bot) {
            self.record(Event::Renamed { player, name, bot });
        }
        if new_run {
            self.record(Event::RunBegan { player });
        }
        Ok(())
    }

    /// Whether joining gives a new run to a player who is out, and has to wait `until`. In a
    /// contest only the next stage does.
    fn lets_back_in(&self, until: Millis) -> Result<bool, Refusal> {
        if self.settings.is_contest() {
            Ok(false)
        } else if self.now < until {
            Err(Refusal::TooSoon(until - self.now))
        } else {
            Ok(true)
        }
    }

    fn sit_down(
        &mut self,
        identity: Identity,
        name: Option<&PlayerName>,
        bot: bool,
    ) -> Result<(), Refusal> {
        if self.referee() == Some(identity) {
            return Err(Refusal::Referee);
        }
        if !self.is_meant_for(identity) {
            return Err(Refusal::NotInvited);
        }
        if self.removed.contains(&identity) {
            return Err(Refusal::Removed);
        }
        if self.locked && self.owner != Some(identity) {
            return Err(Refusal::Locked);
        }
        let still_out = match self
            .penalties
            .iter()
            .find(|penalty| penalty.identity == identity)
        {
            Some(penalty) if !self.lets_back_in(penalty.until)? => Some(penalty.until),
            _ => None,
        };
        let capacity = self
            .next_settings
            .map_or(u32::MAX, |next| next.max_players)
            .min(self.settings.max_players);
        if self.seats().len() >= capacity as usize {
            let longest_away = self
                .seats()
                .filter_map(|seat| Some((seat.away_since?, seat.id)))
                .min();
            let (_, player) = longest_away.ok_or(Refusal::Full(capacity))?;
            self.free_seat(player, false);
        }
        let player = self.next_id;
        let name = name.cloned().unwrap_or_else(|| self.unused_name(player));
        self.record(Event::Joined {
            identity,
            name,
            bot,
        });
        match still_out {
            Some(until) => self.record(Event::PutOut { player, until }),
            None => self.rules().seated(self, player),
        }
        self.seats_changed();
        Ok(())
    }

    fn unused_name(&self, player: PlayerId) -> PlayerName {
        // Each seat holds only one name, so a free one comes within as many tries as there are seats.
        let mut number = u64::from(player.get());
        while self.seats.named(&PlayerName::made_up(number)).is_some() {
            number += 1;
        }
        PlayerName::made_up(number)
    }

    pub(super) fn leave(&mut self, player: PlayerId) {
        // The stage has to end, or a game that is going badly would never reach the statistics.
        if (self.is_unfinished_solo() && !self.settings.is_prepared())
            || self.is_daily_try_under_way()
        {
            self.begin_afresh(false);
        }
        self.free_seat(player, false);
    }

    pub(super) fn free_seat(&mut self, player: PlayerId, removed: bool) {
        self.rules().run_ends(self, player);
        self.record(Event::Left { player, removed });
        // A lock must not outlast everyone who could lift it.
        if self.locked && self.seats().len() == 0 && self.referee().is_none() {
            self.record(Event::Locked(false));
        }
        self.seats_changed();
    }

    pub(super) fn set_away(&mut self, player: PlayerId, away: bool) {
        if self
            .seat(player)
            .is_some_and(|seat| seat.is_present() == away)
        {
            self.record(Event::Away { player, away });
            self.seats_changed();
        }
    }

    pub(super) fn expire_seats(&mut self) {
        if self.is_unfinished_solo() {
            return;
        }
        let expired = |seat: &&Seat| {
            seat.away_since
                .is_some_and(|since| self.now >= since + KEPT_WHILE_AWAY)
        };
        let players: Vec<_> = self.seats().filter(expired).map(|seat| seat.id).collect();
        players
            .into_iter()
            .for_each(|player| self.free_seat(player, false));
    }
}
