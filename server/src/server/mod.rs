//! Starts and stops a server.

mod maintenance;
mod wiring;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use crate::config::Config;
use crate::metrics::Readings;
use crate::net::{Certificate, GrpcServices, Protocols, Transport, bind, serve_scrapes};
use crate::rpc::Service;
use maintenance::Maintenance;
use wiring::build_service;

/// The time limit of each of the four steps of a shutdown. Together they stay under 5 s.
const SHUTDOWN_STEP_TIMEOUT: Duration = Duration::from_millis(1_100);

/// A running server. Dropping it begins its shutdown.
pub struct Server {
    address: SocketAddr,
    metrics_address: Option<SocketAddr>,
    certificate: Option<Arc<Certificate>>,
    stopping: CancellationToken,
    /// The task that completes when the shutdown has.
    finished: JoinHandle<()>,
}

impl Server {
    /// Opens the database, and returns once the server takes calls.
    #[inline(never)]
    pub fn start(config: Config) -> impl Future<Output = anyhow::Result<Self>> + Send {
        // Without the box, every crate that calls this would compile the whole server again.
        Self::launch(config).boxed()
    }

    async fn launch(mut config: Config) -> anyhow::Result<Self> {
        config.check()?;
        let certificate = match (&config.tls_cert, &config.tls_key) {
            (Some(chain), Some(key)) => Some(Arc::new(Certificate::read(chain, key)?)),
            _ => None,
        };
        let protocols = Protocols::new(&config, certificate.clone())?;
        let listener = bind(config.listen)?;
        let metrics_listener = config.metrics_listen.map(bind).transpose()?;
        let address = listener.local_addr()?;
        let metrics_address = match &metrics_listener {
            Some(listener) => Some(listener.local_addr()?),
            None => None,
        };
        // If port 0 was asked for, other nodes need the port that was picked.
        config.listen = address;

        let stopping = CancellationToken::new();
        let actors = TaskTracker::new();
        let service = build_service(&config, actors.clone(), stopping.clone()).await?;
        let maintenance = Maintenance {
            service: service.clone(),
            is_serving: watch::Sender::new(true),
            certificate: certificate.clone(),
            retention_days: config.retention_days,
        };
        let services = GrpcServices::new(
            Arc::new(service.clone()),
            maintenance.is_serving.subscribe(),
        )?;
        let transport = Transport::new(
            protocols,
            services,
            service.limits.clone(),
            service.metrics.clone(),
        );

        let serving = tokio::spawn(transport.run(listener, stopping.clone()));
        if let Some(metrics_listener) = metrics_listener {
            let certificate = certificate.clone();
            let is_serving = maintenance.is_serving.subscribe();
            let render = move || render_metrics(&service, certificate.as_deref());
            let answering = serve_scrapes(metrics_listener, render, move || *is_serving.borrow());
            tokio::spawn(stopping.clone().run_until_cancelled_owned(answering));
        }
        let finished = tokio::spawn(run_until_stopped(
            maintenance,
            actors,
            serving,
            stopping.clone(),
        ));
        Ok(Self {
            address,
            metrics_address,
            certificate,
            stopping,
            finished,
        })
    }

    /// Where it takes calls.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Where it serves metrics, if it does.
    pub fn metrics_address(&self) -> Option<SocketAddr> {
        self.metrics_address
    }

    /// Reads the TLS certificate and its key again, if there are any, for new connections. After an
    /// error the old ones stay in use.
    pub fn reload_certificate(&self) -> anyhow::Result<()> {
        match &self.certificate {
            Some(certificate) => certificate.reload(),
            None => Ok(()),
        }
    }

    /// Ends the feeds with `UNAVAILABLE` and closes the database, within 5 s.
    pub async fn stop(mut self) {
        self.stopping.cancel();
        _ = (&mut self.finished).await;
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopping.cancel();
    }
}

fn render_metrics(service: &Service, certificate: Option<&Certificate>) -> String {
    let store = &service.store;
    let [online, searching] = service.online.counts();
    let certificate_expiry = certificate.and_then(Certificate::expiry);
    let readings = Readings {
        is_store_healthy: store.db.is_healthy(),
        backlog: store.db.backlog(),
        online,
        searching,
        certificate_expiry,
    };
    service.metrics.render(&service.limits, readings)
}

/// Does the maintenance until the shutdown begins, and then stops each part in turn.
async fn run_until_stopped(
    maintenance: Maintenance,
    actors: TaskTracker,
    serving: JoinHandle<()>,
    stopping: CancellationToken,
) {
    stopping.run_until_cancelled(maintenance.run()).await;
    maintenance.is_serving.send_replace(false);
    // The actors stop first, because they end their feeds. A connection with an open feed would
    // never finish.
    actors.close();
    _ = timeout(SHUTDOWN_STEP_TIMEOUT, actors.wait()).await;
    if let Some(cluster) = &maintenance.service.cluster {
        _ = timeout(SHUTDOWN_STEP_TIMEOUT, cluster.resign()).await;
    }
    _ = timeout(SHUTDOWN_STEP_TIMEOUT, AbortOnDropHandle::new(serving)).await;
    _ = timeout(SHUTDOWN_STEP_TIMEOUT, maintenance.service.store.db.close()).await;
}
