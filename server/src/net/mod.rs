//! Everything between a socket and a gRPC call: accepting connections within the limits, TLS, HTTP,
//! routing, and the page for browsers.
//!
//! tonic's own server cannot say why it turns a connection away, close an unused one, or share a
//! message among streams. So its services run directly on hyper.

mod deadline;
mod health;
mod hosts;
mod page;
mod preview;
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
pub(crate) use router::GrpcServices;
pub use scrapes::serve_scrapes;
pub use socket::bind;
pub(crate) use tls::Certificate;

use crate::identity::Connection;
use crate::limits::Limits;
use crate::metrics::Metrics;
use router::Router;
use socket::accept;

/// How often the connections are checked for being idle or unread.
const TIMEOUT_CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// How many connections over the limit can be told so at once. Any more are closed without an
/// explanation.
const MAX_CONCURRENT_REFUSALS: usize = 64;
/// How long a connection over the limit has to make the call that gets the explanation.
const REFUSAL_TIMEOUT: Duration = Duration::from_secs(2);

/// Accepts and serves all of a server's connections. Dropping it closes them.
pub(crate) struct Transport {
    limits: Arc<Limits>,
    metrics: Arc<Metrics>,
    protocols: Arc<Protocols>,
    services: Arc<GrpcServices>,
    connections: Vec<Weak<Connection>>,
    refusal_slots: Arc<Semaphore>,
    tasks: TaskTracker,
}

impl Transport {
    pub fn new(
        protocols: Protocols,
        services: GrpcServices,
        limits: Arc<Limits>,
        metrics: Arc<Metrics>,
    ) -> Self {
        Self {
            limits,
            metrics,
            protocols: Arc::new(protocols),
            services: Arc::new(services),
            connections: Vec::new(),
            refusal_slots: Arc::new(Semaphore::new(MAX_CONCURRENT_REFUSALS)),
            tasks: TaskTracker::new(),
        }
    }

    /// Serves until the shutdown begins, and then until the calls under way have finished.
    pub async fn run(mut self, listener: TcpListener, stopping: CancellationToken) {
        let mut timeout_checks = interval(TIMEOUT_CHECK_INTERVAL);
        timeout_checks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                (socket, peer) = accept(&listener) => self.admit(socket, peer),
                _ = timeout_checks.tick() => self.close_timed_out(),
                () = stopping.cancelled() => break,
            }
        }
        drop(listener);
        for connection in self.connections() {
            connection.drain();
        }
        self.tasks.close();
        self.tasks.wait().await;
    }

    /// Starts serving a new connection, or refuses it if it is over a limit.
    fn admit(&mut self, socket: TcpStream, peer: SocketAddr) {
        let connection = Connection::new(
            subscriber(peer.ip()),
            self.protocols.is_trusted_proxy(peer.ip()),
        );
        // A proxy's connections are for many clients, so the limit for one address does not fit
        // them.
        let limited_address = (!connection.is_trusted_proxy).then_some(connection.address);
        match self.limits.connections.take(limited_address, 1) {
            Ok(permit) => {
                connection.set_permit(permit);
                self.connections.push(Arc::downgrade(&connection));
                let router = Router {
                    connection,
                    services: Ok(self.services.clone()),
                };
                self.tasks
                    .spawn(self.protocols.clone().serve(socket, router));
            }
            Err(refusal) => self.refuse(socket, connection, refusal.into()),
        }
    }

    /// Serves a connection that is over the limit just long enough to tell its first call why.
    fn refuse(&self, socket: TcpStream, connection: Arc<Connection>, refusal: tonic::Status) {
        self.metrics.record_refusal(&refusal);
        tracing::debug!(
            address = %connection.address,
            why = refusal.message(),
            "refused a connection"
        );
        let Ok(slot) = self.refusal_slots.clone().try_acquire_owned() else {
            return;
        };
        let router = Router {
            connection,
            services: Err(refusal),
        };
        let serving = timeout(
            REFUSAL_TIMEOUT,
            self.protocols.clone().serve(socket, router),
        );
        tokio::spawn(async move {
            _ = serving.await;
            drop(slot);
        });
    }

    fn close_timed_out(&mut self) {
        self.connections
            .retain(|connection| connection.strong_count() > 0);
        for connection in self.connections() {
            if connection.has_timed_out(&self.limits.config) {
                connection.close();
            }
        }
    }

    fn connections(&self) -> impl Iterator<Item = Arc<Connection>> {
        self.connections.iter().filter_map(Weak::upgrade)
    }
}

impl Drop for Transport {
    fn drop(&mut self) {
        for connection in self.connections() {
            connection.close();
        }
    }
}
