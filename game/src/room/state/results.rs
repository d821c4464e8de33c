//! Ranks the players of a stage that has ended.

use std::cmp::Reverse;

use super::Racer;
use super::stage::Finish;
use crate::{Member, Millis, Phase, PlayerId, Room};

/// One player's result.
#[derive(Clone, Debug, PartialEq)]
pub struct Placing {
    /// The id of the player's seat.
    pub player: PlayerId,
    /// The player's identity and name.
    pub member: Member,
    /// The player's points, cells or mines, depending on the mode. In a match it is all that they
    /// have banked. It is 0 if they left without finishing.
    pub score: u64,
    /// Their time, if they finished a board of their own.
    pub time: Option<Millis>,
    /// The change to their rating, if this was a rated race that had a winner.
    pub rating_change: Option<i32>,
    /// Their place, from 1. Players with equal results share a place.
    pub place: u32,
    /// Whether they won the game, or in co-op cleared the board.
    pub won: bool,
}

/// What one player achieved, before it is compared with the others.
struct Achievement {
    player: PlayerId,
    member: Member,
    finish: Option<Finish>,
    score: u64,
    won: bool,
}

impl Achievement {
    /// Sorts winners first, then by the order of finishing, then by falling score.
    fn sort_key(&self) -> (bool, u32, Reverse<u64>) {
        let finish_place = self.finish.map_or(u32::MAX, |(place, _)| place);
        (!self.won, finish_place, Reverse(self.score))
    }
}

impl Room {
    /// The results of everybody who took part in the current stage, best first.
    pub(in crate::room) fn results(&self) -> Vec<Placing> {
        let mut achievements = self.achievements();
        achievements.sort_by_key(Achievement::sort_key);

        let mut results = Vec::with_capacity(achievements.len());
        for tied in achievements.chunk_by(|a, b| a.sort_key() == b.sort_key()) {
            let place = results.len() as u32 + 1;
            for achievement in tied {
                results.push(Placing {
                    player: achievement.player,
                    member: achievement.member.clone(),
                    score: achievement.score,
                    time: achievement.finish.map(|(_, time)| time),
                    rating_change: self.racer(achievement.player).and_then(Racer::change),
                    place,
                    won: achievement.won,
                });
            }
        }
        results
    }

    /// Lists the seated players who took part, followed by those who have left.
    fn achievements(&self) -> Vec<Achievement> {
        let stage = &self.stage;
        let rules = self.settings.mode.rules();
        let everyone_won = rules.is_cooperative() && stage.phase == Phase::Cleared;
        let has_won = |player| everyone_won || stage.winners.binary_search(&player).is_ok();

        let mut achievements = Vec::new();
        for seat in self.seats() {
            if let Some(score) = rules.final_score(&self.settings, seat) {
                achievements.push(Achievement {
                    player: seat.id,
                    member: Member::from(seat),
                    finish: seat.contest.finish,
                    score,
                    won: has_won(seat.id),
                });
            }
        }
        for (&player, member) in stage.participants.iter().chain(&stage.left_before_moving) {
            if self.seat(player).is_some() {
                continue;
            }
            let (finish, score) = match stage.finished_and_left.get(&player) {
                Some(&(finish, score)) => (Some(finish), score),
                None => (None, 0),
            };
            achievements.push(Achievement {
                player,
                member: member.clone(),
                finish,
                score,
                won: has_won(player),
            });
        }
        achievements
    }
}
