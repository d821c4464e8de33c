//! A loaded room's clock. It maps between real time and the room's own time, in which the game's
//! deadlines are given.

use std::time::Duration;

use sweepers_game::Millis;
use tokio::time::Instant;

use crate::db::QUERY_TIMEOUT;

pub(super) struct RoomClock {
    /// The room's time was `start_time` at `started_at`.
    start_time: Millis,
    started_at: Instant,
    /// The last deadline for which time was given back, and how much in total.
    extended_deadline: Millis,
    given_back: Duration,
}

impl RoomClock {
    pub fn start(start_time: Millis) -> Self {
        Self {
            start_time,
            started_at: Instant::now(),
            extended_deadline: 0,
            given_back: Duration::ZERO,
        }
    }

    pub fn now(&self) -> Millis {
        self.start_time + self.started_at.elapsed().as_millis() as Millis
    }

    /// When the room's time will be `time`.
    pub fn instant_of(&self, time: Millis) -> Instant {
        self.started_at + Duration::from_millis(time.saturating_sub(self.start_time))
    }

    /// Sets the clock back by `wait`, during which nobody could move to meet `deadline` because the
    /// room was waiting for the database. One deadline is extended by at most the time that one
    /// commit may take, so that a player cannot put it off for ever by causing more commits.
    pub fn give_back(&mut self, wait: Duration, deadline: Millis) {
        if deadline != self.extended_deadline {
            self.extended_deadline = deadline;
            self.given_back = Duration::ZERO;
        }
        let extension = wait.min(QUERY_TIMEOUT - self.given_back);
        self.started_at += extension;
        self.given_back += extension;
    }
}
