//! From a socket to a call: accepting within the limits, TLS, HTTP and routing.
//!
//! tonic's own server cannot say why it turns a connection away, close one that is not used, or
//! share a message among streams. So its services run on hyper directly.

mod deadline;
mod health;
mod protocols;
mod router;
mod scrapes;
mod socket;
mod tls;
mod web;

use std::net::SocketAddr;
use std::sync::{Arc, Weak};
use std::time::Duration;

use sweepers_api::subscriber;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{MissedTickBehavior, interval, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub(crate) use protocols::Protocols;
pub(crate) use router::Services;
pub use scrapes::serve_scrapes;
pub use socket::bind;
pub(crate) use tls::Certificate;

use crate::identity::Connection;
use crate::limits::Limits;
use crate::metrics::Metrics;
use router::Router;
use socket::accept;

/// How often neglected connections are looked for.
const PATROL: Duration = Duration::from_secs(1);
/// Connections over the limit that are being told so. Any more are closed without a word.
const REFUSALS_AT_ONCE: usize = 64;
/// How long one of those has to make the call that is refused.
const REFUSAL_TIMEOUT: Duration = Duration::from_secs(2);

/// All of a server's connections. Dropping it closes them.
pub(crate) struct Transport {
    limits: Arc<Limits>,
    metrics: Arc<Metrics>,
    protocols: Arc<Protocols>,
    services: Arc<Services>,
    connections: Vec<Weak<Connection>>,
    refusals: Arc<Semaphore>,
    tasks: TaskTracker,
}

impl Transport {
    pub fn new(
        protocols: Protocols,
        services: Services,
        limits: Arc<Limits>,
        metrics: Arc<Metrics>,
    ) -> Self {
        Self {
            limits,
            metrics,
            protocols: Arc::new(protocols),
            services: Arc::new(services),
            connections: Vec::new(),
            refusals: Arc::new(Semaphore::new(REFUSALS_AT_ONCE)),
            tasks: TaskTracker::new(),
        }
    }

    /// Serves until the shutdown begins, and then until the calls under way have finished.
    pub async fn run(mut self, listener: TcpListener, stopping: CancellationToken) {
        let mut patrol = interval(PATROL);
        patrol.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                (socket, peer) = accept(&listener) => self.admit(socket, peer),
                _ = patrol.tick() => self.close_neglected(),
                () = stopping.cancelled() => break,
            }
        }
        drop(listener);
        self.connections().for_each(|connection| connection.drain());
        self.tasks.close();
        self.tasks.wait().await;
    }

    fn admit(&mut self, socket: TcpStream, peer: SocketAddr) {
        let connection = Connection::new(
            subscriber(peer.ip()),
            self.protocols.is_trusted_proxy(peer.ip()),
        );
        // A proxy's connections are for many clients, so the limit for one address does not fit them.
        let counted = (!connection.is_trusted_proxy).then_some(connection.address);
        match self.limits.connections.take(counted, 1) {
            Ok(permit) => {
                connection.hold(permit);
                self.connections.push(Arc::downgrade(&connection));
                let router = Router {
                    connection,
                    services: Ok(self.services.clone()),
                };
                self.tasks
                    .spawn(self.protocols.clone().serve(socket, router));
            }
            Err(refusal) => {
                let refusal = tonic::Status::from(refusal);
                self.metrics.refused(&refusal);
                tracing::debug!(address = %connection.address, why = refusal.message(), "refused a connection");
                if let Ok(turn) = self.refusals.clone().try_acquire_owned() {
                    let router = Router {
                        connection,
                        services: Err(refusal),
                    };
                    let refusing = timeout(
                        REFUSAL_TIMEOUT,
                        self.protocols.clone().serve(socket, router),
                    );
                    tokio::spawn(async { (refusing.await, drop(turn)) });
                }
            }
        }
    }

    fn close_neglected(&mut self) {
        self.connections
            .retain(|connection| connection.strong_count() > 0);
        self.connections()
            .filter(|connection| connection.is_neglected(&self.limits.config))
            .for_each(|connection| connection.close());
    }

    fn connections(&self) -> impl Iterator<Item = Arc<Connection>> {
        self.connections.iter().filter_map(Weak::upgrade)
    }
}

impl Drop for Transport {
    fn drop(&mut self) {
        self.connections().for_each(|connection| connection.close());
    }
}
