//! A node's right to answer for what it owns. The cluster renews it, and actors check it.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

/// One unbroken lease. A node that loses it goes on under another id, and owns nothing.
pub(crate) struct Lease {
    pub node: i64,
    until: Mutex<Instant>,
    pub lost: CancellationToken,
}

impl Lease {
    pub fn new(node: i64, until: Instant) -> Self {
        Self {
            node,
            until: Mutex::new(until),
            lost: CancellationToken::new(),
        }
    }

    /// It reads the clock, so it is right even in a process that has just woken from a freeze.
    pub fn holds(&self) -> bool {
        Instant::now() < self.until() && !self.lost.is_cancelled()
    }

    pub fn until(&self) -> Instant {
        *self.until.lock()
    }

    pub fn extend(&self, until: Instant) {
        *self.until.lock() = until;
    }
}

/// This node's latest lease. An actor keeps the one that it started under.
pub(crate) struct CurrentLease(Mutex<Arc<Lease>>);

impl CurrentLease {
    /// With a lease that has already run out.
    pub fn none() -> Self {
        Self(Mutex::new(Arc::new(Lease::new(0, Instant::now()))))
    }

    pub fn get(&self) -> Arc<Lease> {
        self.0.lock().clone()
    }

    pub fn set(&self, lease: Lease) {
        *self.0.lock() = Arc::new(lease);
    }
}
