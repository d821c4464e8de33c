//! Tracks the age of the oldest item that a queue is working on, so that new work can be rejected
//! under overload.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

/// A queue that is this far behind rejects new work.
pub(crate) const MAX_BACKLOG_AGE: Duration = Duration::from_secs(3);

/// When the oldest item in progress was queued. It is `None` while the queue is idle.
#[derive(Default)]
pub(crate) struct Backlog(Mutex<Option<Instant>>);

impl Backlog {
    /// Records that work has begun on a batch whose oldest item was queued at this time.
    pub fn begin_batch(&self, queued_at: Instant) {
        *self.0.lock() = Some(queued_at);
    }

    /// Records that the queue is idle.
    pub fn clear(&self) {
        *self.0.lock() = None;
    }

    pub fn age(&self) -> Duration {
        self.0
            .lock()
            .map_or(Duration::ZERO, |queued_at| queued_at.elapsed())
    }

    pub fn is_overloaded(&self) -> bool {
        self.age() >= MAX_BACKLOG_AGE
    }
}
