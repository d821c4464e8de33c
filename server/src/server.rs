//! Starting and stopping a server.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;
use tonic_health::server::HealthReporter;

use crate::context::Context;
use crate::service::Service;
use crate::transport::{Protocols, Services, Transport, bind};
use crate::{Config, metrics, upkeep};

/// The four waits of a shutdown come to under 5 s.
const SHUTDOWN_STEP: Duration = Duration::from_millis(1_100);

/// A running server. Dropping it begins its shutdown.
pub struct Server {
    address: SocketAddr,
    metrics_address: Option<SocketAddr>,
    context: Arc<Context>,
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
        let protocols = Protocols::new(&config)?;
        let listener = bind(config.listen)?;
        let scrapes = config.metrics_listen.map(bind).transpose()?;
        let (address, metrics_address) =
            (listener.local_addr()?, scrapes.as_ref().map(TcpListener::local_addr).transpose()?);
        config.listen = address;
        let context = Context::open(&config).await?;

        let reporter = HealthReporter::new();
        upkeep::report(&reporter, true).await;
        let services = Services::new(Service(context.clone()), &reporter)?;
        let serving = tokio::spawn(Transport::new(context.clone(), protocols, services).run(listener));
        if let Some(scrapes) = scrapes {
            tokio::spawn(
                context.stopping.clone().run_until_cancelled_owned(metrics::serve(scrapes, context.clone())),
            );
        }
        let finished = tokio::spawn({
            let context = context.clone();
            async move {
                upkeep::run(&context, &reporter, config.retention_days).await;
                // Rooms end their feeds, without which connections would never finish.
                context.tasks.close();
                _ = timeout(SHUTDOWN_STEP, context.tasks.wait()).await;
                if let Some(cluster) = &context.cluster {
                    _ = timeout(SHUTDOWN_STEP, cluster.resign(&context.store)).await;
                }
                _ = timeout(SHUTDOWN_STEP, AbortOnDropHandle::new(serving)).await;
                _ = timeout(SHUTDOWN_STEP, context.store.close()).await;
            }
        });
        Ok(Self { address, metrics_address, context, finished })
    }

    /// Where it takes calls.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Where it serves metrics, if it does.
    pub fn metrics_address(&self) -> Option<SocketAddr> {
        self.metrics_address
    }

    /// Ends the feeds with `UNAVAILABLE` and closes the database, within 5 s.
    pub async fn stop(mut self) {
        self.context.stopping.cancel();
        _ = (&mut self.finished).await;
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.context.stopping.cancel();
    }
}
