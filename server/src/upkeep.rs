//! What a server does by itself, from time to time.

use std::time::Duration;

use sweepers_api::pb::game_service_server::SERVICE_NAME;
use tokio::time::sleep;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use crate::cluster::Cluster;
use crate::context::Context;
use crate::store::{DAY_MS, unix_ms};

const PROBE_EVERY: Duration = Duration::from_millis(500);
const TIDY_EVERY: Duration = Duration::from_secs(5);
const BANS_EVERY: Duration = Duration::from_secs(2);
const PRUNE_EVERY: Duration = Duration::from_secs(60 * 60);
/// Between two slices of deleting, so that play has the store most of the time.
const PRUNE_PAUSE: Duration = Duration::from_millis(20);

pub(crate) async fn report(reporter: &HealthReporter, serving: bool) {
    let status = if serving { ServingStatus::Serving } else { ServingStatus::NotServing };
    for service in ["", SERVICE_NAME] {
        reporter.set_service_status(service, status).await;
    }
}

/// Runs until the shutdown begins.
pub(crate) async fn run(context: &Context, reporter: &HealthReporter, retention_days: Option<u32>) {
    let chores = async {
        tokio::join!(
            follow_store(context, reporter),
            tidy(context),
            follow_cluster(context),
            prune(context, retention_days)
        )
    };
    context.stopping.run_until_cancelled(chores).await;
    report(reporter, false).await;
}

/// Health follows the store, and a failing store is tried until it works.
async fn follow_store(context: &Context, reporter: &HealthReporter) {
    let mut health = context.store.health();
    while health.wait_for(|healthy| !healthy).await.is_ok() {
        report(reporter, false).await;
        while !context.store.is_healthy() {
            sleep(PROBE_EVERY).await;
            context.store.probe().await;
        }
        report(reporter, true).await;
    }
}

async fn tidy(context: &Context) {
    loop {
        sleep(TIDY_EVERY).await;
        context.limits.tidy();
        context.cluster.iter().for_each(Cluster::tidy);
    }
}

/// Keeps the lease, and learns of bans that were set through other nodes.
async fn follow_cluster(context: &Context) {
    let Some(cluster) = &context.cluster else { return };
    let follow_bans = async {
        loop {
            sleep(BANS_EVERY).await;
            if let Ok(bans) = context.store.bans().await {
                *context.limits.bans.write() = bans;
            }
        }
    };
    tokio::join!(cluster.keep_lease(&context.store), follow_bans);
}

async fn prune(context: &Context, retention_days: Option<u32>) {
    let Some(days) = retention_days else { return };
    loop {
        let more = context.store.prune(unix_ms().saturating_sub(u64::from(days) * DAY_MS)).await;
        sleep(if more.unwrap_or(false) { PRUNE_PAUSE } else { PRUNE_EVERY }).await;
    }
}
