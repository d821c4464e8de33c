//! How the players stand while a game is being played, and what each of them may do.

use std::cmp::Reverse;

use crate::{PlayerId, Room, Seat};

/// A larger room has no ranks. One move can change the rank of every player, and each change has to
/// be sent to each of them.
const MAX_RANKED_SEATS: usize = 64;

/// The rank of each player at one moment.
#[derive(Clone, Debug, Default)]
pub struct Ranks(Vec<(PlayerId, u32)>);

impl Ranks {
    /// The player's rank, from 1. Equal players share it. `None` in a room that is too large.
    pub fn of(&self, player: PlayerId) -> Option<u32> {
        let index = self.0.binary_search_by_key(&player, |&(id, _)| id).ok()?;
        Some(self.0[index].1)
    }

    /// The players whose rank here is not their rank in `other`.
    pub(in crate::room) fn differing_from(&self, other: &Self) -> impl Iterator<Item = PlayerId> {
        let differs = |&&(player, rank): &&(PlayerId, u32)| other.of(player) != Some(rank);
        self.0.iter().filter(differs).map(|&(player, _)| player)
    }
}

impl Room {
    /// What a player is ranked by: their points, cells or mines, depending on the mode.
    pub fn points(&self, seat: &Seat) -> u64 {
        self.settings.mode.rules().standing(self, seat)
    }

    /// Ranks the players. Duelists come before those who queue, and racers who have finished before
    /// those who have not. The rest go by their points. Those who are absent come last.
    pub fn ranks(&self) -> Ranks {
        if self.seats().len() > MAX_RANKED_SEATS {
            return Ranks::default();
        }
        let key = |seat: &Seat| {
            let place_in_queue = seat.contest.side.is_none().then_some(seat.ticket);
            let place = seat.contest.finish.map_or(u32::MAX, |(place, _)| place);
            (
                seat.absent,
                place_in_queue,
                place,
                Reverse(self.points(seat)),
            )
        };
        let mut sorted: Vec<_> = self.seats().map(key).collect();
        sorted.sort_unstable();
        let rank = |seat| {
            let own = key(seat);
            sorted.partition_point(|other| *other < own) as u32 + 1
        };
        Ranks(self.seats().map(|seat| (seat.id, rank(seat))).collect())
    }

    /// Whether the player may move, once any wait of theirs has run out.
    pub fn may_move(&self, seat: &Seat) -> bool {
        let has_turn = self.stage.turn.is_none_or(|turn| turn == seat.id);
        self.stage.phase.takes_moves() && seat.is_in_play() && has_turn
    }

    /// Whether the player is out and may start a new run by joining again, once any wait of theirs
    /// has run out.
    pub fn may_rejoin(&self, seat: &Seat) -> bool {
        seat.out && !self.settings.is_contest()
    }
}
