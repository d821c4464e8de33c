//! From a socket to a call: accepting within the limits, TLS, HTTP and routing.
//!
//! tonic's own server cannot say why it turns a connection away, close one that is not used, or
//! share a message among streams. So its services run on hyper directly.

mod connection;
mod link;
mod router;
mod tls;
mod web;

use std::net::SocketAddr;
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::Context as _;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{MissedTickBehavior, interval, sleep, timeout};
use tokio_util::task::TaskTracker;

pub(crate) use connection::Protocols;
pub(crate) use link::{InUse, Link};
pub(crate) use router::Services;
#[cfg(feature = "postgres")]
pub(crate) use tls::provider as tls_provider;

use crate::context::Context;
use crate::limits::subscriber;
use router::Router;

/// Connections that wait to be accepted, as when everyone returns after a restart.
const BACKLOG: u32 = 4_096;
/// Running out of file descriptors fails every accept at once, so it must not be retried at once.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(100);
/// How often neglected connections are looked for.
const PATROL: Duration = Duration::from_secs(1);
/// Connections over the limit that are being told so. Any more are closed without a word.
const REFUSALS_AT_ONCE: usize = 64;
/// How long one of those has to make the call that is refused.
const REFUSAL_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) fn bind(address: SocketAddr) -> anyhow::Result<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // On Windows this would let two servers share a port.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    listen().with_context(|| format!("cannot listen on {address}"))
}

/// Waits out any failure, which is never the listener's own.
pub(crate) async fn accept(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await {
            Ok(accepted) => return accepted,
            Err(error) => tracing::warn!(%error, "cannot accept a connection"),
        }
        sleep(ACCEPT_BACKOFF).await;
    }
}

/// All of a server's connections. Dropping it closes them.
pub(crate) struct Transport {
    context: Arc<Context>,
    protocols: Arc<Protocols>,
    services: Arc<Services>,
    links: Vec<Weak<Link>>,
    refusals: Arc<Semaphore>,
    tasks: TaskTracker,
}

impl Transport {
    pub fn new(context: Arc<Context>, protocols: Protocols, services: Services) -> Self {
        Self {
            context,
            protocols: Arc::new(protocols),
            services: Arc::new(services),
            links: Vec::new(),
            refusals: Arc::new(Semaphore::new(REFUSALS_AT_ONCE)),
            tasks: TaskTracker::new(),
        }
    }

    /// Serves until the shutdown begins, and then until the calls under way have finished.
    pub async fn run(mut self, listener: TcpListener) {
        let (stopping, mut patrol) = (self.context.stopping.clone(), interval(PATROL));
        patrol.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                (socket, peer) = accept(&listener) => self.admit(socket, peer),
                _ = patrol.tick() => self.close_neglected(),
                () = stopping.cancelled() => break,
            }
        }
        drop(listener);
        self.links().for_each(|link| link.drain());
        self.tasks.close();
        self.tasks.wait().await;
    }

    fn admit(&mut self, socket: TcpStream, peer: SocketAddr) {
        let link = Link::new(subscriber(peer.ip()));
        // Behind a proxy, every connection has the proxy's address.
        let counted = self.context.client_ip_header.is_none().then_some(link.address);
        match self.context.limits.connections.take(counted, 1) {
            Ok(permit) => {
                self.links.push(Arc::downgrade(&link));
                let router = Router { link, services: Ok(self.services.clone()) };
                self.tasks.spawn(self.protocols.clone().serve(socket, router, permit));
            }
            Err(refusal) => {
                self.context.metrics.refused(&refusal);
                tracing::debug!(address = %link.address, why = refusal.message(), "refused a connection");
                if let Ok(turn) = self.refusals.clone().try_acquire_owned() {
                    let router = Router { link, services: Err(refusal) };
                    tokio::spawn(timeout(
                        REFUSAL_TIMEOUT,
                        self.protocols.clone().serve(socket, router, turn),
                    ));
                }
            }
        }
    }

    fn close_neglected(&mut self) {
        self.links.retain(|link| link.strong_count() > 0);
        self.links()
            .filter(|link| link.is_neglected(&self.context.limits.config))
            .for_each(|link| link.close());
    }

    fn links(&self) -> impl Iterator<Item = Arc<Link>> {
        self.links.iter().filter_map(Weak::upgrade)
    }
}

impl Drop for Transport {
    fn drop(&mut self) {
        self.links().for_each(|link| link.close());
    }
}
