//! How players take a seat, keep it while they are away, and lose it.

use super::RoomDraft;
use super::stages::HostStart;
use crate::room::Event;
use crate::{Identity, Millis, Occasion, PlayerId, PlayerName, Refusal, RoomKind, Seat};

/// How long a player who is away stays in the standings.
const ABSENT_AFTER: Millis = 5 * 60 * 1_000;
/// How long a seat is kept for a player who is away.
const AWAY_SEAT_TIMEOUT: Millis = 60 * 60 * 1_000;

/// Whether a player who loses their seat may join the room again.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rejoin {
    Allowed,
    Forbidden,
}

impl RoomDraft<'_> {
    /// Seats a newcomer, or updates the seat of a player who is already in the room.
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
        // A name would be a way around a mute. It is ignored rather than refused, since clients
        // send their player's name with every join.
        let name = name.filter(|_| !self.is_muted(who));
        if let Some(name) = name {
            self.check_name_is_free(name, seat.as_ref())?;
        }
        match seat {
            Some(seat) => self.join_again(&seat, name, bot),
            None => self.seat_newcomer(who, name, bot),
        }
    }

    /// Refuses a name that somebody other than the holder of `own_seat` has.
    fn check_name_is_free(
        &self,
        name: &PlayerName,
        own_seat: Option<&Seat>,
    ) -> Result<(), Refusal> {
        let Some(holder) = self.seats.id_by_name(name) else {
            return Ok(());
        };
        // A stored room can hold two names that now count as equal, and each player may keep
        // theirs.
        let is_own_name = own_seat.is_some_and(|seat| seat.id == holder || seat.name == *name);
        if is_own_name {
            Ok(())
        } else {
            Err(Refusal::NameTaken(name.clone()))
        }
    }

    /// Handles a join by a player who has a seat. It can rename them, and starts a new run if they
    /// are out.
    fn join_again(
        &mut self,
        seat: &Seat,
        name: Option<&PlayerName>,
        bot: bool,
    ) -> Result<(), Refusal> {
        let player = seat.id;
        let new_run = seat.out && self.may_start_new_run(seat.waits_until)?;
        let name = name.unwrap_or(&seat.name).clone();
        // A bot's seat stays a bot's. Otherwise a program could earn a score and then claim it as a
        // person.
        let bot = bot || seat.bot;
        if name != seat.name || bot != seat.bot {
            self.record(Event::Renamed { player, name, bot });
        }
        if new_run {
            self.record(Event::RunBegan { player });
        }
        Ok(())
    }

    /// Whether a player who is out starts a new run by joining. In a contest they do not, because
    /// only the next stage lets them back in. Elsewhere they do, but are refused before the time
    /// `until`.
    fn may_start_new_run(&self, until: Millis) -> Result<bool, Refusal> {
        if self.settings.is_contest() {
            Ok(false)
        } else if self.now < until {
            Err(Refusal::TooSoon(until - self.now))
        } else {
            Ok(true)
        }
    }

    /// Gives a seat to somebody who has none.
    fn seat_newcomer(
        &mut self,
        identity: Identity,
        name: Option<&PlayerName>,
        bot: bool,
    ) -> Result<(), Refusal> {
        self.check_admission(identity)?;
        let out_until = self.remaining_penalty(identity)?;
        self.make_space_for_newcomer()?;

        let player = self.next_id;
        let name = name.cloned().unwrap_or_else(|| self.unused_name(player));
        self.record(Event::Joined {
            identity,
            name,
            bot,
        });
        match out_until {
            Some(until) => self.record(Event::PutOut { player, until }),
            None => self.rules().on_seated(self, player),
        }
        self.on_seats_changed();
        Ok(())
    }

    /// Refuses a newcomer who may not take a seat even if one is free.
    fn check_admission(&self, identity: Identity) -> Result<(), Refusal> {
        if self.referee() == Some(identity) {
            return Err(Refusal::Referee);
        }
        if !self.is_allowed_by_kind(identity) {
            return Err(Refusal::NotInvited);
        }
        if self.removed.contains(&identity) {
            return Err(Refusal::Removed);
        }
        if self.locked && self.owner != Some(identity) {
            return Err(Refusal::Locked);
        }
        Ok(())
    }

    /// Whether the kind of room allows `who` to take a seat. An arranged room is only for the
    /// players for whom it was made.
    fn is_allowed_by_kind(&self, who: Identity) -> bool {
        match self.kind {
            RoomKind::Arranged(Occasion::RatedRace) => self
                .racers
                .iter()
                .any(|racer| racer.identity == who && racer.is_at_stake()),
            RoomKind::Arranged(Occasion::Daily(player, _)) => player == who,
            RoomKind::Lobby | RoomKind::Created(_) => true,
        }
    }

    /// Checks whether a newcomer left earlier with a penalty for a mine. If they may sit down but
    /// must stay out, returns the time until which they had to wait.
    fn remaining_penalty(&self, identity: Identity) -> Result<Option<Millis>, Refusal> {
        let penalty = self
            .penalties
            .iter()
            .find(|penalty| penalty.identity == identity);
        match penalty {
            Some(penalty) if !self.may_start_new_run(penalty.until)? => Ok(Some(penalty.until)),
            _ => Ok(None),
        }
    }

    /// How many seats the room has, under both its current rules and its next ones.
    pub(super) fn capacity(&self) -> u32 {
        let next = self.next_settings.unwrap_or(self.settings);
        self.settings.max_players.min(next.max_players)
    }

    /// If the room is full, frees the seat of the player who has been away longest. Refuses if
    /// nobody is away.
    fn make_space_for_newcomer(&mut self) -> Result<(), Refusal> {
        let capacity = self.capacity();
        if self.seats().len() >= capacity as usize {
            let longest_away = self
                .seats()
                .filter_map(|seat| Some((seat.away_since?, seat.id)))
                .min();
            let (_, player) = longest_away.ok_or(Refusal::Full(capacity))?;
            self.free_seat(player, Rejoin::Allowed);
        }
        Ok(())
    }

    /// Generates a name that no seat has, starting with the number of the player's seat.
    pub(super) fn unused_name(&self, player: PlayerId) -> PlayerName {
        // Each seat holds only one name, so a free one comes within as many tries as there are
        // seats.
        let mut number = u64::from(player.get());
        while self
            .seats
            .id_by_name(&PlayerName::generated(number))
            .is_some()
        {
            number += 1;
        }
        PlayerName::generated(number)
    }

    pub(super) fn leave(&mut self, player: PlayerId) {
        // Leaving a solo game gives it up. Otherwise a player could keep a game that is going badly
        // out of their statistics.
        if (self.is_unfinished_solo() && !self.settings.is_prepared())
            || self.is_daily_attempt_under_way()
        {
            self.begin_new_game(HostStart::Skipped);
        }
        self.free_seat(player, Rejoin::Allowed);
    }

    /// Ends the player's run and frees their seat, and then the seats of their bots.
    pub(super) fn free_seat(&mut self, player: PlayerId, rejoin: Rejoin) {
        let Some(who) = self.seat(player).map(|seat| seat.identity) else {
            return;
        };
        self.rules().on_run_end(self, player);
        let removed = rejoin == Rejoin::Forbidden;
        self.record(Event::Left { player, removed });
        // Unlock an empty room, because nobody is left in it who could do so.
        if self.locked && self.seats().len() == 0 && self.referee().is_none() {
            self.record(Event::Locked(false));
        }
        self.on_seats_changed();
        self.dismiss_bots_of(who);
    }

    pub(super) fn set_away(&mut self, player: PlayerId, away: bool) {
        let Some(seat) = self.seat(player) else {
            return;
        };
        let who = seat.identity;
        if seat.away_since.is_some() != away {
            self.record(Event::Away { player, away });
            self.on_seats_changed();
            // The lobby has no host who could remove the bots of somebody who has gone.
            if away && self.kind == RoomKind::Lobby {
                self.dismiss_bots_of(who);
            }
        }
    }

    /// Takes those who have been away for long out of the standings, and later frees their seats.
    pub(super) fn expire_seats(&mut self) {
        if self.is_unfinished_solo() {
            return;
        }
        for player in self.away_for(AWAY_SEAT_TIMEOUT) {
            self.free_seat(player, Rejoin::Allowed);
        }
        for player in self.away_for(ABSENT_AFTER) {
            if self.seat(player).is_some_and(|seat| !seat.absent) {
                self.record(Event::Absent { player });
            }
        }
    }

    /// The players who have been away for at least this long.
    fn away_for(&self, time: Millis) -> Vec<PlayerId> {
        let has_been = |seat: &&Seat| {
            seat.away_since
                .is_some_and(|since| self.now >= since + time)
        };
        self.seats().filter(has_been).map(|seat| seat.id).collect()
    }

    /// Erases a player's name and chat, and frees their seat if they still have it.
    pub(super) fn erase_player(&mut self, player: PlayerId) {
        if self.has_record_of(player) {
            self.record(Event::Erased { player });
        }
        self.free_seat_without_score(player);
    }

    /// Frees a seat, and discards the high score that the end of its run would submit.
    fn free_seat_without_score(&mut self, player: PlayerId) {
        if let Some(identity) = self.seat(player).map(|seat| seat.identity) {
            self.free_seat(player, Rejoin::Allowed);
            self.executed.scores.retain(|score| {
                score
                    .members
                    .iter()
                    .all(|member| member.identity != identity)
            });
        }
    }
}
