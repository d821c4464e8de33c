//! A lease is a node's time-limited right to serve the actors that it owns in a cluster.
//!
//! The `cluster` module renews it, and an actor checks it before it sends any reply.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

/// One uninterrupted lease. A node that loses it takes a new one under a new id, and so no longer
/// owns any actor.
pub(crate) struct Lease {
    /// The id under which the node holds this lease.
    pub node: i64,
    until: Mutex<Instant>,
    /// Cancelled when the lease is lost or given up.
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

    /// Whether the lease is still valid. This reads the clock, so it is right even in a process
    /// that was suspended and has not yet noticed that the lease ran out.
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
    /// Starts with a lease that has already run out.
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
