//! A node's right to its rooms.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

use super::Cluster;
use crate::store::{LeaseLine, Store, StoreError};

/// How long a dead node's rooms wait for another.
const TERM: Duration = Duration::from_secs(5);
/// A node trusts its lease for less than that, in case its clock runs slow.
const TRUSTED: Duration = Duration::from_millis(4_500);
const RENEW_EVERY: Duration = Duration::from_secs(1);
const RETRY_EVERY: Duration = Duration::from_millis(200);

/// One unbroken lease. A node that loses it goes on under another id, without its rooms.
pub(crate) struct Lease {
    pub node: i64,
    until: Mutex<Instant>,
    pub lost: CancellationToken,
}

impl Lease {
    pub(super) fn none() -> Arc<Self> {
        let lease = Self { node: 0, until: Mutex::new(Instant::now()), lost: CancellationToken::new() };
        lease.lost.cancel();
        Arc::new(lease)
    }

    /// It reads the clock, so it is right even in a process that has just woken from a freeze.
    pub fn holds(&self) -> bool {
        Instant::now() < *self.until.lock() && !self.lost.is_cancelled()
    }

    /// Returns when it is lost.
    async fn keep(&self, store: &Store, line: &mut LeaseLine) {
        let mut pause = RENEW_EVERY;
        loop {
            let until = *self.until.lock();
            let renewal = async {
                sleep(pause).await;
                // The database starts the new term at some moment after this one.
                (Instant::now(), store.renew_lease(line, self.node, TERM).await)
            };
            pause = match timeout_at(until, renewal).await {
                Ok((asked, Ok(true))) if self.holds() => {
                    *self.until.lock() = asked + TRUSTED;
                    RENEW_EVERY
                }
                Ok((_, Err(_))) if self.holds() => RETRY_EVERY,
                _ => return,
            };
        }
    }
}

impl Cluster {
    pub(super) async fn begin_lease(&self, store: &Store, line: &mut LeaseLine) -> Result<(), StoreError> {
        let (node, asked) = (rand::random_range(1..i64::MAX), Instant::now());
        store.begin_lease(line, node, self.lease().node, self.address.clone(), TERM).await?;
        *self.lease.lock() =
            Arc::new(Lease { node, until: Mutex::new(asked + TRUSTED), lost: CancellationToken::new() });
        Ok(())
    }

    /// Keeps a lease for as long as it runs.
    pub async fn keep_lease(&self, store: &Store) {
        let mut line = LeaseLine::default();
        loop {
            let lease = self.lease();
            lease.keep(store, &mut line).await;
            lease.lost.cancel();
            tracing::warn!("this node has lost its lease, and with it its rooms");
            while !matches!(timeout(TERM, self.begin_lease(store, &mut line)).await, Ok(Ok(()))) {
                // A failed write is what tells health.
                store.probe().await;
                sleep(RETRY_EVERY).await;
            }
            tracing::info!("this node has a new lease");
        }
    }

    /// Hands every room over, by stopping to answer for them and then saying so.
    pub async fn resign(&self, store: &Store) {
        let lease = self.lease();
        lease.lost.cancel();
        _ = store.end_lease(lease.node).await;
    }
}
