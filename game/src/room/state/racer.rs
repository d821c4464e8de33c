//! The two players of a rated race, and their ratings before and after it.

use serde::{Deserialize, Serialize};

use crate::{Identity, PlayerId, Rating, Room, RoomKind};

/// The seats of the two players in a rated race, in the order of `Room::racers`.
pub(crate) const RACER_IDS: [PlayerId; 2] = [PlayerId::MIN, PlayerId::MIN.saturating_add(1)];

/// One of the two players in a rated race. The record remains after the player has left their seat.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Racer {
    /// Who they are.
    pub identity: Identity,
    /// Their rating when they were paired.
    pub before: Rating,
    /// Their new rating, once the race has a winner.
    pub after: Option<Rating>,
    /// Whether they left, or were away, without having made a move.
    pub walked_out: bool,
    /// Whether the race has been decided or called off.
    is_settled: bool,
}

impl Racer {
    pub(in crate::room) fn new(identity: Identity, before: Rating) -> Self {
        Self {
            identity,
            before,
            after: None,
            walked_out: false,
            is_settled: false,
        }
    }

    /// Whether the race can still change this player's rating.
    pub(in crate::room) fn is_at_stake(&self) -> bool {
        !self.is_settled
    }

    /// Records how the race ended. `after` is `None` if it was called off.
    pub(in crate::room) fn settle(&mut self, after: Option<Rating>, walked_out: bool) {
        self.after = after;
        self.walked_out = walked_out;
        self.is_settled = true;
    }

    /// The change in the displayed rating, once the race has a winner.
    pub fn change(&self) -> Option<i32> {
        self.after
            .map(|after| after.points() - self.before.points())
    }
}

impl Room {
    /// The racer with this id, which is 1 or 2. `None` if the room is not a rated race.
    pub fn racer(&self, player: PlayerId) -> Option<&Racer> {
        self.racers.get(player.get() as usize - 1)
    }

    /// Whether this is a rated race that is neither decided nor called off.
    pub fn has_ratings_at_stake(&self) -> bool {
        self.racers.iter().any(Racer::is_at_stake)
    }

    /// Turns the room of a rated race into an ordinary one. It has no owner, and so never a host.
    pub(in crate::room) fn end_ratings(&mut self) {
        if let Some(first) = self.racers.first() {
            self.kind = RoomKind::Created(first.identity);
        }
        self.racers.clear();
    }

    /// Whether the server has lost contact with a racer, who will forfeit unless they return.
    pub(in crate::room) fn is_a_racer_missing(&self) -> bool {
        self.kind.is_rated() && self.seats().any(|seat| seat.forfeits_at.is_some())
    }
}
