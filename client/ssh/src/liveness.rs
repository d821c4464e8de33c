//! Tells whether a visitor's SSH client still responds.
//!
//! The gateway answers the server's heartbeats for its visitors, and must stop when one of them freezes.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

/// How long a connection may be silent before the gateway asks its client for a sign of life.
pub const KEEPALIVE: Duration = Duration::from_secs(3);
/// A connection is closed after this many of those questions go unanswered, which is two minutes.
pub const UNANSWERED_KEEPALIVES: usize = 40;
/// How long an answer may take.
const ANSWER_TIMEOUT: Duration = Duration::from_millis(1_500);

/// When a connection last had anything from its client. Clones share the time.
#[derive(Clone)]
pub struct LastHeard(Arc<Mutex<Instant>>);

impl LastHeard {
    pub fn now() -> Self {
        Self(Arc::new(Mutex::new(Instant::now())))
    }

    pub fn note_input(&self) {
        *self.0.lock() = Instant::now();
    }

    pub fn is_responsive(&self) -> bool {
        self.0.lock().elapsed() < KEEPALIVE + ANSWER_TIMEOUT
    }
}
