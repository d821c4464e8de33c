//! The request that a visit should end, and why.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

#[derive(Clone, Default)]
pub struct Ending {
    pub asked: CancellationToken,
    why: Arc<Mutex<Option<String>>>,
}

impl Ending {
    /// The visitor wants to go, or has gone.
    pub fn quietly(&self) {
        self.asked.cancel();
    }

    /// Only the first reason counts.
    pub fn because(&self, why: String) {
        if !self.asked.is_cancelled() {
            *self.why.lock() = Some(why);
            self.asked.cancel();
        }
    }

    pub fn why(&self) -> Option<String> {
        self.why.lock().clone()
    }
}
