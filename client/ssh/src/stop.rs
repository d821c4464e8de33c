//! A request that one visit, or the whole gateway, should stop.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

/// A cancellation token that can carry a reason to show to the visitor. Clones share both.
#[derive(Clone, Default)]
pub struct StopRequest {
    /// Is cancelled once the stop has been requested.
    pub token: CancellationToken,
    reason: Arc<Mutex<Option<String>>>,
}

impl StopRequest {
    /// Requests the stop without a message, because the visitor wants to leave or has left.
    pub fn request(&self) {
        self.token.cancel();
    }

    /// Requests the stop with a message. It does nothing if a stop was requested already.
    pub fn request_with_reason(&self, reason: String) {
        if !self.token.is_cancelled() {
            *self.reason.lock() = Some(reason);
            self.token.cancel();
        }
    }

    pub fn reason(&self) -> Option<String> {
        self.reason.lock().clone()
    }
}
