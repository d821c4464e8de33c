//! Connects a room's actor to the bots that the server runs in it.

use sweepers_game::Command;

use super::LiveRoom;
use crate::rooms::request::SERVER_ADDRESS;

impl LiveRoom {
    /// Lets the bots choose their next moves, or rests them if nobody is there.
    pub(super) fn plan_bots(&mut self) {
        if self.bots.count() == 0 {
            return;
        }
        let is_held = self.room.stage().held_at.is_some();
        if self.clock.is_some() && !is_held && self.presence.is_attended(&self.room) {
            self.bots.plan(&self.room, self.now(), self.last_caller);
        } else {
            self.bots.rest();
        }
    }

    /// Plays the bots' moves that are due, under the same rules and limits as a client's.
    pub(super) async fn play_bots(&mut self) {
        while let Some(turn) = self.bots.take_due(&self.room) {
            for command in &turn.commands {
                // Most rooms have no bots. Boxing this keeps their futures small.
                let played = Box::pin(self.execute_within_limits(turn.address, command)).await;
                if played.is_err() {
                    self.bots.note_refusal(turn.player);
                    break;
                }
            }
            Box::pin(self.run_timeouts_and_checkpoint()).await;
        }
    }

    /// Takes over the bots that the host's client ran in this room, under an earlier release.
    pub(super) async fn adopt_client_bots(&mut self) {
        _ = self
            .execute_and_record(SERVER_ADDRESS, &Command::AdoptClientBots)
            .await;
        self.bots.load(&self.room);
        for (seat, _) in self.room.server_bots() {
            self.presence.remove_seat(seat.id);
        }
    }
}
