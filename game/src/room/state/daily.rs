//! The attempt at a daily board, and its clock.
//!
//! Only the first stage of a daily room is the attempt. Later stages are practice.

use crate::{Day, Millis, Room};

impl Room {
    /// Records when an attempt at the daily board began. Its clock then keeps running while the
    /// room is not loaded.
    pub fn begun_at(self, unix_ms: u64) -> Self {
        Self {
            begun_at_unix_ms: Some(unix_ms),
            ..self
        }
    }

    /// The time at which the room continues when it is loaded at `unix_ms`.
    ///
    /// Most rooms continue where they stopped, and a co-op game that was running becomes unranked.
    /// A player has only one attempt at the daily board, which must stay ranked even if the server
    /// stops. So its clock includes the time for which the room was not loaded.
    pub fn time_on_loading(&self, unix_ms: u64) -> Millis {
        match self.begun_at_unix_ms {
            Some(begun) if self.is_timed_by_wall_clock() => {
                self.time.max(unix_ms.saturating_sub(begun))
            }
            _ => self.time,
        }
    }

    /// Whether the clock keeps running while the room is not loaded.
    pub(in crate::room) fn is_timed_by_wall_clock(&self) -> bool {
        self.begun_at_unix_ms.is_some() && self.is_daily_attempt_under_way()
    }

    pub(in crate::room) fn is_daily_attempt_under_way(&self) -> bool {
        self.daily_attempt_day().is_some() && self.stage.phase.is_under_way()
    }

    /// The day, if the current stage is a player's one attempt at that day's board.
    pub fn daily_attempt_day(&self) -> Option<Day> {
        self.kind
            .daily()
            .map(|(_, day)| day)
            .filter(|_| self.stage.number == 1)
    }
}
