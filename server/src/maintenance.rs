//! What a server does by itself, from time to time.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::sleep;

use crate::clock::{DAY_MS, unix_ms};
use crate::db::DbError;
use crate::limits::{DiskSpace, Limits};
use crate::net::Certificate;
use crate::online::OnlineRegistry;
use crate::queries::{Pruning, Store};
use crate::rpc::Service;

const TIDY_EVERY: Duration = Duration::from_secs(5);
const NEWS_EVERY: Duration = Duration::from_secs(2);
const DISK_CHECK_EVERY: Duration = Duration::from_millis(500);
const SURVEY_EVERY: Duration = Duration::from_secs(60);
const EXPIRY_EVERY: Duration = Duration::from_millis(DAY_MS);
const PRUNE_EVERY: Duration = Duration::from_secs(60 * 60);
/// Between two slices of deleting, so that play has the store most of the time.
const PRUNE_PAUSE: Duration = Duration::from_millis(20);

pub(crate) struct Maintenance {
    pub service: Service,
    /// What the health service says.
    pub is_serving: watch::Sender<bool>,
    pub certificate: Option<Arc<Certificate>>,
    pub retention_days: Option<u32>,
}

impl Maintenance {
    /// Runs for as long as it is polled.
    pub async fn run(&self) {
        tokio::join!(
            self.follow_store(),
            self.service.store.db.keep_probing(),
            self.tidy(),
            self.follow_cluster(),
            self.survey_store(),
            self.watch_disk(),
            self.service.eraser.run(),
            self.prune(),
            self.watch_expiry()
        );
    }

    async fn follow_store(&self) {
        for is_healthy in [false, true].into_iter().cycle() {
            self.service.store.db.until_healthy_is(is_healthy).await;
            self.is_serving.send_replace(is_healthy);
        }
    }

    async fn tidy(&self) {
        loop {
            sleep(TIDY_EVERY).await;
            self.service
                .cluster
                .iter()
                .for_each(|cluster| cluster.tidy());
        }
    }

    /// Keeps the lease, and learns what has happened at the other nodes.
    async fn follow_cluster(&self) {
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
        let follow_others = async {
            loop {
                sleep(NEWS_EVERY).await;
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
        tokio::join!(cluster.keep_lease(), follow_others);
    }

    async fn survey_store(&self) {
        let Service { store, metrics, .. } = &self.service;
        loop {
            store
                .db
                .size()
                .await
                .into_iter()
                .for_each(|bytes| _ = metrics.database_bytes.set(bytes as i64));
            while store.players().tidy_ladder().await.unwrap_or(false) {
                sleep(PRUNE_PAUSE).await;
            }
            sleep(SURVEY_EVERY).await;
        }
    }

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
            sleep(DISK_CHECK_EVERY).await;
        }
    }

    async fn prune(&self) {
        let Some(days) = self.retention_days else {
            return;
        };
        loop {
            let (cutoff, mut pruning) = (
                unix_ms().saturating_sub(u64::from(days) * DAY_MS),
                Pruning::default(),
            );
            while pruning != Pruning::Done {
                pruning = self
                    .service
                    .store
                    .retention()
                    .prune(pruning, cutoff)
                    .await
                    .unwrap_or(Pruning::Done);
                sleep(PRUNE_PAUSE).await;
            }
            sleep(PRUNE_EVERY).await;
        }
    }

    async fn watch_expiry(&self) {
        let Some(certificate) = &self.certificate else {
            return;
        };
        loop {
            certificate.warn_of_expiry();
            sleep(EXPIRY_EVERY).await;
        }
    }
}

/// Takes up the bans, the mutes and the announcement that are stored.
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
