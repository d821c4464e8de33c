//! Who did how well on a stage that has ended.

use std::cmp::Reverse;

use super::{Racer, Room};
use crate::{Member, Millis, Phase, PlayerId};

/// One player's result.
#[derive(Clone, Debug, PartialEq)]
pub struct Placing {
    /// Their seat.
    pub player: PlayerId,
    /// Who they are.
    pub member: Member,
    /// Points, cells or mines; in a match, all that they have banked. 0 if they left unfinished.
    pub score: u64,
    /// Their time, if they finished a board of their own.
    pub time: Option<Millis>,
    /// In a rated race that was decided, what it did to their rating.
    pub rating_change: Option<i32>,
    /// From 1. Equal results share it.
    pub place: u32,
    /// Whether they won the game, or in co-op cleared the board.
    pub won: bool,
}

impl Room {
    /// Those who took part, best first: the winners, then by the order of finishing, then by score.
    pub(super) fn results(&self) -> Vec<Placing> {
        let (stage, rules) = (&self.stage, self.settings.mode.rules());
        let all_win = rules.is_cooperative() && stage.phase == Phase::Cleared;
        let seated = self.seats().filter_map(|seat| {
            Some((
                seat.id,
                Member::from(seat),
                seat.contest.finish,
                rules.result(&self.settings, seat)?,
            ))
        });
        let gone = stage
            .crew
            .iter()
            .chain(&stage.deserters)
            .filter(|(player, _)| self.seat(**player).is_none())
            .map(|(&player, member)| {
                let (finish, score) = stage.finished_and_left.get(&player).copied().unzip();
                (player, member.clone(), finish, score.unwrap_or(0))
            });
        let mut ranked: Vec<_> = seated
            .chain(gone)
            .map(|(player, member, finish, score)| {
                let won = all_win || stage.winners.binary_search(&player).is_ok();
                let ((order, time), rating_change) =
                    (finish.unzip(), self.racer(player).and_then(Racer::change));
                (
                    (!won, order.unwrap_or(u32::MAX), Reverse(score)),
                    Placing {
                        player,
                        member,
                        score,
                        time,
                        rating_change,
                        place: 0,
                        won,
                    },
                )
            })
            .collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        let mut results = Vec::with_capacity(ranked.len());
        for equals in ranked.chunk_by(|a, b| a.0 == b.0) {
            let place = results.len() as u32 + 1;
            results.extend(equals.iter().map(|(_, placing)| Placing {
                place,
                ..placing.clone()
            }));
        }
        results
    }
}
