//! A loaded room's time.

use std::time::Duration;

use sweepers_game::Millis;
use tokio::time::Instant;

use crate::db::QUERY_TIMEOUT;

pub(super) struct Clock {
    /// The room's time, and the moment at which it was that.
    time: Millis,
    at: Instant,
    /// The last deadline that was put off, and by how much in all.
    put_off: (Millis, Duration),
}

impl Clock {
    pub fn start(time: Millis) -> Self {
        Self {
            time,
            at: Instant::now(),
            put_off: (0, Duration::ZERO),
        }
    }

    pub fn now(&self) -> Millis {
        self.time + self.at.elapsed().as_millis() as Millis
    }

    /// When the room's time will be `time`.
    pub fn moment_of(&self, time: Millis) -> Instant {
        self.at + Duration::from_millis(time.saturating_sub(self.time))
    }

    /// Takes back a wait for the store, during which nobody could play to meet `deadline`. Each
    /// deadline gets as long as one commit may take, so a player cannot stall for ever by causing more.
    pub fn excuse(&mut self, wait: Duration, deadline: Millis) {
        let before = if self.put_off.0 == deadline {
            self.put_off.1
        } else {
            Duration::ZERO
        };
        let in_all = (before + wait).min(QUERY_TIMEOUT);
        self.at += in_all - before;
        self.put_off = (deadline, in_all);
    }
}
