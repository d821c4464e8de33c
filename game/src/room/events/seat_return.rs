//! Gives a player who has come back under a new token what they had under the old one.

use crate::{Member, PlayerId, Room};

impl Room {
    /// Gives the seat `player` the table row and the wins of the seat `old`, and in a contest its score
    /// too. The next event frees the old seat. If that seat is gone already, only its row moves.
    pub(super) fn return_seat(&mut self, player: PlayerId, old: PlayerId) -> Option<()> {
        let new_seat = self.seats.get(player)?.clone();
        self.table.hand_over(old, &new_seat);

        // Outside a contest, a score or a part in the stage may go into the high scores, and so must
        // stay with the token that earned it.
        let is_contest = self.settings.is_contest();
        let old_seat = self.seats.get_mut(old)?;
        let earlier = old_seat.clone();
        old_seat.contest = Default::default();
        old_seat.begin_run();
        let seat = self.seats.get_mut(player)?;
        seat.best = seat.best.max(earlier.best);
        seat.wins += earlier.wins;
        seat.ticket = earlier.ticket;
        if is_contest {
            seat.score = earlier.score;
            seat.opened = earlier.opened;
            seat.opened_earlier = earlier.opened_earlier;
            seat.out = earlier.out;
            seat.waits_until = earlier.waits_until;
            seat.banked = earlier.banked;
            seat.contest = earlier.contest;
        }
        for bot in self
            .seats
            .iter_mut()
            .filter_map(|seat| seat.server_bot.as_mut())
        {
            if bot.added_by == earlier.identity {
                bot.added_by = new_seat.identity;
            }
        }

        let stage = &mut self.stage;
        stage.board.hand_over(old, player);
        if is_contest && stage.participants.remove(&old).is_some() {
            stage.participants.insert(player, Member::from(&new_seat));
        } else if stage.participants.contains_key(&old) {
            stage.returned.insert(old);
        }
        for id in stage
            .turn
            .iter_mut()
            .chain(&mut stage.winners)
            .filter(|id| **id == old)
        {
            *id = player;
        }
        stage.winners.sort_unstable();
        Some(())
    }
}
