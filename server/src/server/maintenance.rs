//! The background tasks that a server runs at regular intervals.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::sleep;

use crate::db::DbError;
use crate::limits::{DiskSpace, Limits};
use crate::net::Certificate;
use crate::online::OnlineRegistry;
use crate::queries::{PruneProgress, Store};
use crate::rpc::Service;
use crate::util::clock::{DAY_MS, unix_ms};

const ROUTE_CLEANUP_INTERVAL: Duration = Duration::from_secs(5);
const CLUSTER_SYNC_INTERVAL: Duration = Duration::from_secs(2);
const DISK_CHECK_INTERVAL: Duration = Duration::from_millis(500);
const DB_UPKEEP_INTERVAL: Duration = Duration::from_secs(60);
const CERTIFICATE_CHECK_INTERVAL: Duration = Duration::from_millis(DAY_MS);
const RETENTION_INTERVAL: Duration = Duration::from_secs(60 * 60);
/// The pause between two batches of background writes, which leaves the database to play most of
/// the time.
const PAUSE_BETWEEN_BATCHES: Duration = Duration::from_millis(20);

/// What the background tasks work on.
pub(crate) struct Maintenance {
    pub service: Service,
    /// What the health checks report.
    pub is_serving: watch::Sender<bool>,
    pub certificate: Option<Arc<Certificate>>,
    pub retention_days: Option<u32>,
}

impl Maintenance {
    /// Runs every task. It never completes, and stops when it is dropped.
    pub async fn run(&self) {
        tokio::join!(
            self.report_db_health(),
            self.service.store.db.keep_probing(),
            self.clean_up_routes(),
            self.sync_with_cluster(),
            self.measure_db_and_tidy_ladder(),
            self.watch_disk(),
            self.service.eraser.run(),
            self.apply_retention(),
            self.watch_certificate_expiry()
        );
    }

    /// Makes the health checks follow the health of the database.
    async fn report_db_health(&self) {
        for is_healthy in [false, true].into_iter().cycle() {
            self.service.store.db.wait_for_health(is_healthy).await;
            self.is_serving.send_replace(is_healthy);
        }
    }

    async fn clean_up_routes(&self) {
        let Some(cluster) = &self.service.cluster else {
            return;
        };
        loop {
            sleep(ROUTE_CLEANUP_INTERVAL).await;
            cluster.remove_stale_routes();
        }
    }

    /// Keeps this node's lease, and picks up the sanctions, the announcement and the counts of
    /// players from the other nodes.
    async fn sync_with_cluster(&self) {
        let Service {
            cluster: Some(cluster),
            store,
            limits,
            online,
            ..
        } = &self.service
        else {
            return;
        };
        let sync = async {
            loop {
                sleep(CLUSTER_SYNC_INTERVAL).await;
                _ = load_sanctions(store, limits, online).await;
                if let Ok(counts) = store
                    .db
                    .exchange_counts(cluster.lease().get().node, online.counts())
                    .await
                {
                    online.set_counts_elsewhere(counts);
                }
            }
        };
        tokio::join!(cluster.keep_lease(), sync);
    }

    async fn measure_db_and_tidy_ladder(&self) {
        let Service { store, metrics, .. } = &self.service;
        loop {
            if let Ok(bytes) = store.db.size().await {
                metrics.database_bytes.set(bytes as i64);
            }
            while store
                .players()
                .remove_expired_from_ladder()
                .await
                .unwrap_or(false)
            {
                sleep(PAUSE_BETWEEN_BATCHES).await;
            }
            sleep(DB_UPKEEP_INTERVAL).await;
        }
    }

    /// Tells the storage limits how full the disk is, and logs each change.
    async fn watch_disk(&self) {
        let Service {
            store,
            limits,
            metrics,
            ..
        } = &self.service;
        loop {
            if let Some(disk) = store.db.disk_usage().await {
                metrics.disk_free_bytes.set(disk.free as i64);
                let space = DiskSpace::of(disk.free, disk.total);
                if limits.storage.set_disk_space(space) {
                    match space {
                        DiskSpace::Enough => tracing::info!("the disk has space again"),
                        DiskSpace::Low => {
                            tracing::warn!("the disk is nearly full, so new rooms are refused")
                        }
                        DiskSpace::Exhausted => {
                            tracing::error!("the disk is full, so play is refused")
                        }
                    }
                }
            }
            sleep(DISK_CHECK_INTERVAL).await;
        }
    }

    /// Deletes what is older than `--retention-days`. After an error it waits for the next round.
    async fn apply_retention(&self) {
        let Some(days) = self.retention_days else {
            return;
        };
        loop {
            let cutoff = unix_ms().saturating_sub(u64::from(days) * DAY_MS);
            let mut pruning = PruneProgress::default();
            while pruning != PruneProgress::Done {
                pruning = self
                    .service
                    .store
                    .retention()
                    .prune(pruning, cutoff)
                    .await
                    .unwrap_or(PruneProgress::Done);
                sleep(PAUSE_BETWEEN_BATCHES).await;
            }
            sleep(RETENTION_INTERVAL).await;
        }
    }

    async fn watch_certificate_expiry(&self) {
        let Some(certificate) = &self.certificate else {
            return;
        };
        loop {
            certificate.warn_of_expiry();
            sleep(CERTIFICATE_CHECK_INTERVAL).await;
        }
    }
}

/// Loads the bans, the mutes and the announcement from the database, and puts them into force.
pub(crate) async fn load_sanctions(
    store: &Store,
    limits: &Limits,
    online: &OnlineRegistry,
) -> Result<(), DbError> {
    let (sanctions, announcement) = tokio::try_join!(
        store.sanctions().sanctions(),
        store.sanctions().announcement()
    )?;
    limits.sanctions.set(sanctions);
    online.set_announcement(announcement);
    Ok(())
}
