//! Decides how a rated race ends.
//!
//! A race is settled exactly once. Either it has a winner and both ratings change, or it is called
//! off and neither does.

use super::RoomDraft;
use crate::room::Event;
use crate::room::state::RACER_IDS;
use crate::{Millis, Phase, PlayerId, Rating};

/// Two racers who would forfeit within this time of each other count as having lost their
/// connections together.
const JOINT_DISCONNECT_WINDOW: Millis = 8_000;

impl RoomDraft<'_> {
    /// Records that the server has lost contact with a racer, or with `None` that they are back.
    pub(super) fn set_missing(&mut self, player: PlayerId, time_left: Option<Millis>) {
        let has_changed = self
            .seat(player)
            .is_some_and(|seat| seat.forfeits_at.is_some() != time_left.is_some());
        if has_changed && self.has_ratings_at_stake() {
            let until = time_left.map(|left| self.now + left);
            self.record(Event::Missing { player, until });
        }
    }

    /// Settles a rated race if it has a winner, has lost a racer, or has ended. This runs after
    /// every command.
    pub(super) fn settle_rated_race(&mut self) {
        let [first, second] = RACER_IDS;
        let both_have_joined = self.next_id > second;
        if !both_have_joined || !self.has_ratings_at_stake() {
            return;
        }
        if let Some(&winner) = self.stage.winners.first() {
            self.rate(winner, None);
        } else if self.is_gone(first) {
            self.forfeit(first, second);
        } else if self.is_gone(second) {
            self.forfeit(second, first);
        } else if self.stage.phase.is_over() {
            self.call_off(None);
        }
    }

    /// Calls off a rated race that the server interrupted, because no rating may depend on a
    /// server's failure.
    pub(super) fn interrupt_rated_race(&mut self) {
        if self.has_ratings_at_stake() {
            self.call_off(None);
        }
    }

    /// Whether the racer has left or is away.
    fn is_gone(&self, racer: PlayerId) -> bool {
        self.seat(racer).is_none_or(|seat| !seat.is_present())
    }

    fn is_about_to_forfeit(&self, racer: PlayerId) -> bool {
        let forfeits_at = self.seat(racer).and_then(|seat| seat.forfeits_at);
        forfeits_at.is_some_and(|at| at <= self.now + JOINT_DISCONNECT_WINDOW)
    }

    /// Settles a race from which a racer has gone. They lose if it was being played. If the board
    /// had not been dealt yet, the race is called off.
    fn forfeit(&mut self, gone: PlayerId, opponent: PlayerId) {
        // When both lose their connections at once, the fault is most likely in the server's
        // network.
        if self.is_about_to_forfeit(gone) && self.is_about_to_forfeit(opponent) {
            self.call_off(None);
            return;
        }
        let has_moved = self.stage.participants.contains_key(&gone);
        let walked_out = if has_moved { None } else { Some(gone) };
        if self.stage.phase == Phase::Playing {
            self.record(Event::Won {
                players: vec![opponent],
            });
            self.rate(opponent, walked_out);
            self.end_stage(Phase::Cleared, None);
        } else {
            self.call_off(walked_out);
        }
    }

    /// Settles the race with new ratings for both racers.
    fn rate(&mut self, winner: PlayerId, walked_out: Option<PlayerId>) {
        let [first, second] = self.racers[..] else {
            return;
        };
        let ratings = if winner == RACER_IDS[0] {
            let (winner_rating, loser_rating) = first.before.beats(second.before);
            [winner_rating, loser_rating]
        } else {
            let (winner_rating, loser_rating) = second.before.beats(first.before);
            [loser_rating, winner_rating]
        };
        self.record_settlement(Some(ratings), walked_out);
    }

    /// Settles the race without changing the ratings, and ends its stage.
    fn call_off(&mut self, walked_out: Option<PlayerId>) {
        self.record_settlement(None, walked_out);
        match self.stage.phase {
            Phase::Playing => self.end_stage(Phase::Lost, None),
            Phase::Cleared | Phase::Lost => {}
            // Nothing was played, so there are no results and no replay to report.
            Phase::Waiting | Phase::Countdown | Phase::Ready | Phase::Paused => {
                self.enter(Phase::Lost, None)
            }
        }
    }

    fn record_settlement(&mut self, ratings: Option<[Rating; 2]>, walked_out: Option<PlayerId>) {
        self.record(Event::RaceSettled {
            ratings,
            walked_out,
        });
        self.executed.settled = self.racers.clone();
    }
}
