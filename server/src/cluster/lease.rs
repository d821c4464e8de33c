//! Takes and renews this node's lease.
//!
//! A lease is a row in PostgreSQL that expires unless it is renewed. A node may own rooms only
//! while it holds one, so the rooms of a dead node become free for the others.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::actor::{CurrentLease, Lease};
use crate::db::{Db, DbError};

/// How long a lease lasts without renewal, and so how long a dead node's rooms wait for a new
/// owner.
const LEASE_DURATION: Duration = Duration::from_secs(5);
/// A node relies on its lease for a little less than its duration, in case its own clock runs slow.
const TRUSTED_DURATION: Duration = Duration::from_millis(4_500);
const RENEW_INTERVAL: Duration = Duration::from_secs(1);
const RETRY_INTERVAL: Duration = Duration::from_millis(200);

/// Takes a new lease for the node that others reach at `address`.
pub(super) async fn acquire(db: &Db, current: &CurrentLease, address: &str) -> Result<(), DbError> {
    let node = rand::random_range(1..i64::MAX);
    let asked_at = Instant::now();
    db.begin_lease(node, current.get().node, address, LEASE_DURATION)
        .await?;
    current.set(Lease::new(node, asked_at + TRUSTED_DURATION));
    Ok(())
}

/// Keeps renewing the current lease, and takes a new one whenever it is lost. It never returns.
pub(super) async fn keep_alive(db: &Db, current: &CurrentLease, address: &str) {
    loop {
        let lease = current.get();
        renew_until_lost(db, &lease).await;
        lease.lost.cancel();
        tracing::warn!("this node has lost its lease, and with it its rooms");
        loop {
            if let Ok(Ok(())) = timeout(LEASE_DURATION, acquire(db, current, address)).await {
                break;
            }
            sleep(RETRY_INTERVAL).await;
        }
        tracing::info!("this node has a new lease");
    }
}

async fn renew_until_lost(db: &Db, lease: &Lease) {
    let mut pause = RENEW_INTERVAL;
    loop {
        let renewal = async {
            sleep(pause).await;
            // The database starts the new period after this moment, so counting from here errs on
            // the safe side.
            let asked_at = Instant::now();
            let renewed = db.renew_lease(lease.node, LEASE_DURATION).await;
            (asked_at, renewed)
        };
        pause = match timeout_at(lease.until(), renewal).await {
            Ok((asked_at, Ok(true))) if lease.holds() => {
                lease.extend(asked_at + TRUSTED_DURATION);
                RENEW_INTERVAL
            }
            Ok((_, Err(_))) if lease.holds() => RETRY_INTERVAL,
            // The lease ran out here, or the database says that it is gone.
            _ => return,
        };
    }
}
