//! Ranks the players of a stage that has ended.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::Racer;
use crate::{Member, Millis, Phase, PlayerId, Room};

/// One player's result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placing {
    /// The id of the player's seat.
    pub player: PlayerId,
    /// The player's identity and name.
    pub member: Member,
    /// The player's points, cells or mines, depending on the mode. In a match it is all that they
    /// have banked. It is 0 if they left without finishing.
    pub score: u64,
    /// In a race, their place among those who finished, and their time.
    pub finish: Option<(u32, Millis)>,
    /// The change to their rating, if this was a rated race that had a winner.
    pub rating_change: Option<i32>,
    /// Their place, from 1. Players with equal results share a place.
    pub place: u32,
    /// Whether they won the game, or in co-op cleared the board.
    pub won: bool,
    /// The cells that they opened, in a match on all of its stages. It is 0 if they left.
    pub opened: u32,
    /// In a race, the safe cells that were still hidden on their board. It is 0 if they left.
    pub safe_left: u32,
    /// The games that they have won in this room, including this one. It is 0 if they left.
    pub wins: u32,
}

impl Placing {
    /// Sorts winners first, then by the order of finishing, then by falling score.
    fn sort_key(&self) -> (bool, u32, Reverse<u64>) {
        let finish_place = self.finish.map_or(u32::MAX, |(place, _)| place);
        (!self.won, finish_place, Reverse(self.score))
    }
}

impl Room {
    /// The results of everybody who took part in the current stage as they stand now, best first.
    pub(in crate::room) fn placings(&self) -> Vec<Placing> {
        let mut placings = self.unsorted_placings();
        placings.sort_by_key(Placing::sort_key);
        let mut place = 1;
        for tied in placings.chunk_by_mut(|a, b| a.sort_key() == b.sort_key()) {
            for placing in &mut *tied {
                placing.place = place;
            }
            place += tied.len() as u32;
        }
        placings
    }

    /// Lists the seated players who took part, followed by those who have left.
    fn unsorted_placings(&self) -> Vec<Placing> {
        let stage = &self.stage;
        let rules = self.settings.mode.rules();
        let everyone_won = rules.is_cooperative() && stage.phase == Phase::Cleared;
        let without_score = |player, member| Placing {
            player,
            member,
            score: 0,
            finish: None,
            rating_change: self.racer(player).and_then(Racer::change),
            place: 0,
            won: everyone_won || stage.winners.binary_search(&player).is_ok(),
            opened: 0,
            safe_left: 0,
            wins: 0,
        };

        let mut placings = Vec::new();
        for seat in self.seats() {
            let has_played =
                !seat.absent || seat.banked > 0 || stage.participants.contains_key(&seat.id);
            if has_played && let Some(score) = rules.final_score(&self.settings, seat) {
                placings.push(Placing {
                    score,
                    finish: seat.contest.finish,
                    opened: seat.opened.saturating_add(seat.opened_earlier),
                    safe_left: seat.contest.safe_left,
                    wins: seat.wins,
                    ..without_score(seat.id, Member::from(seat))
                });
            }
        }
        for (&player, member) in stage.participants.iter().chain(&stage.left_before_moving) {
            if self.seat(player).is_some() {
                continue;
            }
            let mut placing = without_score(player, member.clone());
            if let Some(&(finish, score)) = stage.finished_and_left.get(&player) {
                placing.finish = Some(finish);
                placing.score = score;
            }
            placings.push(placing);
        }
        placings
    }
}
