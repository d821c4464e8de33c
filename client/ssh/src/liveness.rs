//! Tells whether a visitor's SSH client still responds.
//!
//! The gateway answers the server's heartbeats on behalf of its visitors. It must stop doing so
//! when a visitor's client freezes, so that the server sees that the player is away.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

/// How long a connection may be silent before the gateway sends its client a keepalive.
pub const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(3);
/// A connection is closed after this many unanswered keepalives, which takes two minutes.
pub const MAX_UNANSWERED_KEEPALIVES: usize = 40;
/// How long the answer to a keepalive may take before the client counts as frozen.
const ANSWER_TIMEOUT: Duration = Duration::from_millis(1_500);

/// When a connection last received any bytes from its client. Clones share the time.
#[derive(Clone)]
pub struct LastHeard(Arc<Mutex<Instant>>);

impl LastHeard {
    pub fn now() -> Self {
        Self(Arc::new(Mutex::new(Instant::now())))
    }

    pub fn record_input(&self) {
        *self.0.lock() = Instant::now();
    }

    pub fn is_responsive(&self) -> bool {
        self.0.lock().elapsed() < KEEPALIVE_INTERVAL + ANSWER_TIMEOUT
    }
}
