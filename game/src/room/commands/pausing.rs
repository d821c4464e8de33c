//! Pauses, which stop the clock and every timer, and hide the board.

use super::RoomDraft;
use super::hosting::SeatOrReferee;
use crate::room::Event;
use crate::{Phase, Refusal, Unranked};

impl RoomDraft<'_> {
    /// Pauses or resumes the game. Any partner in co-op may, but among rivals only the host.
    pub(super) fn pause(&mut self, caller: SeatOrReferee, paused: bool) -> Result<(), Refusal> {
        let is_cooperative = self.rules().is_cooperative();
        if !is_cooperative {
            self.require_host(caller, "pause or resume a game of rivals")?;
        }
        if !paused {
            self.resume();
            return Ok(());
        }
        if self.daily_attempt_day().is_some() && self.stage.phase == Phase::Playing {
            return Err(Refusal::NotInThisMode("the daily board cannot be paused"));
        }
        if self.challenge_time.is_some() {
            return Err(Refusal::NotInThisMode("a challenge cannot be paused"));
        }
        match self.stage.phase {
            Phase::Paused => return Ok(()),
            Phase::Playing => {}
            // A rival could open the first cell at any moment.
            Phase::Ready if !is_cooperative => {}
            Phase::Waiting | Phase::Countdown | Phase::Ready | Phase::Cleared | Phase::Lost => {
                return Err(Refusal::WrongPhase("the clock is not running"));
            }
        }
        self.mark_unranked(Unranked::Paused);
        self.record(Event::PausedBy(caller.id()));
        self.enter(Phase::Paused, None);
        Ok(())
    }

    fn resume(&mut self) {
        if self.stage.phase != Phase::Paused {
            return;
        }
        match self.stage.pause {
            Some(pause) => self.enter(pause.phase, pause.time_left),
            None => self.enter(Phase::Playing, None),
        }
        // Players may have left during the pause.
        self.on_seats_changed();
    }
}
