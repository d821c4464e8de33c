//! The points that a game gives in the room's table.

use std::collections::HashSet;

use super::RoomDraft;
use super::hosting::SeatOrReferee;
use crate::room::Event;
use crate::room::state::Award;
use crate::{Placing, Refusal};

impl RoomDraft<'_> {
    /// Enters the current game in the table. It must be over, or be about to be replaced.
    ///
    /// Playing gives 1 point, and each player who is placed lower gives 1 more. Partners in co-op are
    /// not placed, and get that 1 more for a clear.
    pub(super) fn score_game(&mut self) {
        if self.creator().is_none() {
            return;
        }
        let players = self.players_of_game();
        let is_cooperative = self.rules().is_cooperative();
        let has_result = is_cooperative || players.iter().any(|it| it.won || it.score > 0);
        if players.len() < 2 || !has_result {
            return;
        }
        let award = |placing: &Placing| {
            let ahead_or_equal = players.partition_point(|other| other.place <= placing.place);
            let (bonus, won) = if is_cooperative {
                (u32::from(placing.won), placing.won)
            } else {
                let is_first = placing.place == players[0].place;
                ((players.len() - ahead_or_equal) as u32, is_first)
            };
            Award {
                player: placing.player,
                points: 1 + bonus,
                won,
            }
        };
        self.record(Event::TableScored(players.iter().map(award).collect()));
    }

    /// Those who have played the current game, best first. Somebody who has had two seats counts once.
    fn players_of_game(&self) -> Vec<Placing> {
        let mut seen = HashSet::new();
        let mut placings = self.placings();
        placings.retain(|placing| {
            let is_there = self
                .seat(placing.player)
                .is_some_and(|seat| seat.is_present());
            let has_moved = self.stage.participants.contains_key(&placing.player);
            let has_left_duel = self.stage.left_before_moving.contains_key(&placing.player);
            (is_there || has_moved || has_left_duel || placing.score > 0)
                && !placing.member.is_erased()
                && !self.stage.returned.contains(&placing.player)
                && !self.removed.contains(&placing.member.identity)
                && seen.insert(placing.member.identity)
        });
        placings
    }

    pub(super) fn reset_table(&mut self, caller: SeatOrReferee) -> Result<(), Refusal> {
        self.require_host(caller, "reset the table")?;
        if self.table.games > 0 {
            self.record(Event::TableReset);
        }
        Ok(())
    }
}
