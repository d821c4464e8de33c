//! How far behind a queue is, so that its door can close before waiting becomes pointless.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

/// A queue that is this far behind takes no more.
pub(crate) const LATE: Duration = Duration::from_secs(3);

/// When the oldest of the work in hand came in.
#[derive(Default)]
pub(crate) struct Backlog(Mutex<Option<Instant>>);

impl Backlog {
    pub fn take_up(&self, came_in: Instant) {
        *self.0.lock() = Some(came_in);
    }

    pub fn clear(&self) {
        *self.0.lock() = None;
    }

    pub fn age(&self) -> Duration {
        self.0
            .lock()
            .map_or(Duration::ZERO, |came_in| came_in.elapsed())
    }

    pub fn is_late(&self) -> bool {
        self.age() >= LATE
    }
}
