//! Taking, renewing and giving up this node's lease.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::actor::{CurrentLease, Lease};
use crate::db::Db;
use crate::db::DbError;

/// How long a dead node's rooms wait for another.
const TERM: Duration = Duration::from_secs(5);
/// A node trusts its lease for less than that, in case its clock runs slow.
const TRUSTED: Duration = Duration::from_millis(4_500);
const RENEW_EVERY: Duration = Duration::from_secs(1);
const RETRY_EVERY: Duration = Duration::from_millis(200);

/// Takes a new lease for the node that others reach at `address`.
pub(super) async fn begin(db: &Db, current: &CurrentLease, address: &str) -> Result<(), DbError> {
    let (node, asked) = (rand::random_range(1..i64::MAX), Instant::now());
    db.begin_lease(node, current.get().node, address, TERM)
        .await?;
    current.set(Lease::new(node, asked + TRUSTED));
    Ok(())
}

/// Keeps a lease for as long as it runs.
pub(super) async fn keep(db: &Db, current: &CurrentLease, address: &str) {
    loop {
        let lease = current.get();
        renew_until_lost(db, &lease).await;
        lease.lost.cancel();
        tracing::warn!("this node has lost its lease, and with it its rooms");
        while !matches!(timeout(TERM, begin(db, current, address)).await, Ok(Ok(()))) {
            sleep(RETRY_EVERY).await;
        }
        tracing::info!("this node has a new lease");
    }
}

async fn renew_until_lost(db: &Db, lease: &Lease) {
    let mut pause = RENEW_EVERY;
    loop {
        let renewal = async {
            sleep(pause).await;
            // The database starts the new term at some moment after this one.
            (Instant::now(), db.renew_lease(lease.node, TERM).await)
        };
        pause = match timeout_at(lease.until(), renewal).await {
            Ok((asked, Ok(true))) if lease.holds() => {
                lease.extend(asked + TRUSTED);
                RENEW_EVERY
            }
            Ok((_, Err(_))) if lease.holds() => RETRY_EVERY,
            _ => return,
        };
    }
}
