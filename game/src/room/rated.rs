//! What a rated race does to its racers' ratings. It is settled once: by a win, or by being called off.

use serde::{Deserialize, Serialize};

use super::{Draft, Event, Room};
use crate::{Identity, Millis, Phase, PlayerId, Rating};

/// Two racers who would forfeit within this time of each other count as having been cut off together.
const CUT_OFF_TOGETHER_MS: Millis = 8_000;

/// One of the two in a rated race. They are kept when their seat is gone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Racer {
    /// Who they are.
    pub identity: Identity,
    /// Their rating when they were paired.
    pub before: Rating,
    /// Their new one, once the race is decided.
    pub after: Option<Rating>,
    /// Whether they left, or were away, without having made a move.
    pub walked_out: bool,
    is_settled: bool,
}

impl Racer {
    pub(super) fn new(identity: Identity, before: Rating) -> Self {
        Self {
            identity,
            before,
            after: None,
            walked_out: false,
            is_settled: false,
        }
    }

    pub(super) fn is_at_stake(&self) -> bool {
        !self.is_settled
    }

    pub(super) fn settle(&mut self, after: Option<Rating>, walked_out: bool) {
        (self.after, self.walked_out, self.is_settled) = (after, walked_out, true);
    }

    /// By how many points the rating that is shown has changed.
    pub fn change(&self) -> Option<i32> {
        self.after
            .map(|after| after.points() - self.before.points())
    }
}

impl Room {
    /// What a rated race knows of the player with this id, which is 1 or 2.
    pub fn racer(&self, player: PlayerId) -> Option<&Racer> {
        self.racers.get(player.get() as usize - 1)
    }

    /// Whether this is a rated race that is neither decided nor called off.
    pub fn has_ratings_at_stake(&self) -> bool {
        self.racers.iter().any(Racer::is_at_stake)
    }

    pub(super) fn is_a_racer_missing(&self) -> bool {
        self.kind.is_rated() && self.seats().any(|seat| seat.forfeits_at.is_some())
    }
}

impl Draft<'_> {
    pub(super) fn set_missing(&mut self, player: PlayerId, time_left: Option<Millis>) {
        let is_news = self
            .seat(player)
            .is_some_and(|seat| seat.forfeits_at.is_some() != time_left.is_some());
        if is_news && self.has_ratings_at_stake() {
            self.record(Event::Missing {
                player,
                until: time_left.map(|left| self.now + left),
            });
        }
    }

    /// Follows every command. A racer who has gone loses, or before the deal calls the race off.
    pub(super) fn settle_rated_race(&mut self) {
        let ids = [PlayerId::MIN, PlayerId::MIN.saturating_add(1)];
        let both_have_sat_down = self.next_id > ids[1];
        if !both_have_sat_down || !self.has_ratings_at_stake() {
            return;
        }
        let gone = ids
            .into_iter()
            .find(|&id| self.seat(id).is_none_or(|seat| !seat.is_present()));
        let (phase, winner) = (self.stage.phase, self.stage.winners.first().copied());
        let walked_out = gone.filter(|id| winner.is_none() && !self.stage.crew.contains_key(id));
        let forfeits_soon = |id| {
            let forfeits_at = self.seat(id).and_then(|seat| seat.forfeits_at);
            forfeits_at.is_some_and(|at| at <= self.now + CUT_OFF_TOGETHER_MS)
        };
        let are_both_missing = ids.into_iter().all(forfeits_soon);
        match (
            winner,
            ids.into_iter()
                .find(|&id| gone.is_some_and(|gone| gone != id)),
        ) {
            (Some(winner), _) => self.rate(winner, None),
            // When both are cut off at once, the fault is most likely the server's network.
            (None, Some(_)) if are_both_missing => self.call_off(None),
            (None, Some(winner)) if phase == Phase::Playing => {
                self.record(Event::Won {
                    players: vec![winner],
                });
                self.rate(winner, walked_out);
                self.end_stage(Phase::Cleared, None);
            }
            (None, Some(_)) => self.call_off(walked_out),
            (None, None) if phase.is_over() => self.call_off(None),
            (None, None) => {}
        }
    }

    /// Nobody's rating may hang on a server's failure.
    pub(super) fn interrupt_rated_race(&mut self) {
        if self.has_ratings_at_stake() {
            self.call_off(None);
        }
    }

    fn rate(&mut self, winner: PlayerId, walked_out: Option<PlayerId>) {
        let [first, second] = self.racers[..] else {
            return;
        };
        let ratings = match winner == PlayerId::MIN {
            true => first.before.beats(second.before).into(),
            false => {
                let (second, first) = second.before.beats(first.before);
                [first, second]
            }
        };
        self.settle(Some(ratings), walked_out);
    }

    fn call_off(&mut self, walked_out: Option<PlayerId>) {
        self.settle(None, walked_out);
        match self.stage.phase {
            Phase::Playing => self.end_stage(Phase::Lost, None),
            Phase::Cleared | Phase::Lost => {}
            _ => self.enter(Phase::Lost, None),
        }
    }

    fn settle(&mut self, ratings: Option<[Rating; 2]>, walked_out: Option<PlayerId>) {
        self.record(Event::Settled {
            ratings,
            walked_out,
        });
        self.executed.settled = self.racers.clone();
    }
}
