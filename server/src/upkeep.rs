//! What a server does by itself, from time to time.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::sleep;

use crate::cluster::Cluster;
use crate::limits::Limits;
use crate::store::{DAY_MS, Pruning, Store, unix_ms};
use crate::transport::Certificate;

const TIDY_EVERY: Duration = Duration::from_secs(5);
const BANS_EVERY: Duration = Duration::from_secs(2);
const EXPIRY_EVERY: Duration = Duration::from_millis(DAY_MS);
const PRUNE_EVERY: Duration = Duration::from_secs(60 * 60);
/// Between two slices of deleting, so that play has the store most of the time.
const PRUNE_PAUSE: Duration = Duration::from_millis(20);

pub(crate) struct Upkeep {
    pub store: Arc<Store>,
    pub limits: Arc<Limits>,
    pub cluster: Option<Arc<Cluster>>,
    /// What the health service says.
    pub is_serving: watch::Sender<bool>,
    pub certificate: Option<Arc<Certificate>>,
    pub retention_days: Option<u32>,
}

impl Upkeep {
    /// Runs for as long as it is polled.
    pub async fn run(&self) {
        tokio::join!(
            self.follow_store(),
            self.store.keep_probing(),
            self.tidy(),
            self.follow_cluster(),
            self.prune(),
            self.watch_expiry()
        );
    }

    async fn follow_store(&self) {
        for is_healthy in [false, true].into_iter().cycle() {
            self.store.until_healthy_is(is_healthy).await;
            self.is_serving.send_replace(is_healthy);
        }
    }

    async fn tidy(&self) {
        loop {
            sleep(TIDY_EVERY).await;
            self.limits.tidy();
            self.cluster.iter().for_each(|cluster| cluster.tidy());
        }
    }

    /// Keeps the lease, and learns of bans that were set through other nodes.
    async fn follow_cluster(&self) {
        let Some(cluster) = &self.cluster else { return };
        let follow_bans = async {
            loop {
                sleep(BANS_EVERY).await;
                if let Ok(bans) = self.store.bans().await {
                    self.limits.set_bans(bans);
                }
            }
        };
        tokio::join!(cluster.keep_lease(), follow_bans);
    }

    async fn prune(&self) {
        let Some(days) = self.retention_days else { return };
        loop {
            let (cutoff, mut pruning) =
                (unix_ms().saturating_sub(u64::from(days) * DAY_MS), Pruning::default());
            while pruning != Pruning::Done {
                pruning = self.store.prune(pruning, cutoff).await.unwrap_or(Pruning::Done);
                sleep(PRUNE_PAUSE).await;
            }
            sleep(PRUNE_EVERY).await;
        }
    }

    async fn watch_expiry(&self) {
        let Some(certificate) = &self.certificate else { return };
        loop {
            certificate.warn_of_expiry();
            sleep(EXPIRY_EVERY).await;
        }
    }
}
