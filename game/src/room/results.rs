//! Who did how well on a stage that has ended.

use std::cmp::Reverse;

use super::Room;
use crate::{Member, Phase, PlayerId};

/// One player's result.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placing {
    /// Their seat.
    pub player: PlayerId,
    /// Who they are.
    pub member: Member,
    /// Points, cells or mines; in a match, all that they have banked. 0 if they have left.
    pub score: u64,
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
            let finish = seat.contest.finish.map_or(u32::MAX, |(place, _)| place);
            Some((seat.id, Member::from(seat), finish, rules.result(&self.settings, seat)?))
        });
        let gone = stage.crew.iter().filter(|(player, _)| self.seat(**player).is_none());
        let mut ranked: Vec<_> = seated
            .chain(gone.map(|(&player, member)| (player, member.clone(), u32::MAX, 0)))
            .map(|(player, member, finish, score)| {
                let won = all_win || stage.winners.binary_search(&player).is_ok();
                ((!won, finish, Reverse(score)), Placing { player, member, score, place: 0, won })
            })
            .collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        let mut results = Vec::with_capacity(ranked.len());
        for equals in ranked.chunk_by(|a, b| a.0 == b.0) {
            let place = results.len() as u32 + 1;
            results.extend(equals.iter().map(|(_, placing)| Placing { place, ..placing.clone() }));
        }
        results
    }
}
