//! Starting a gateway, taking its connections, and stopping it.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use sweepers_api::subscriber;
use sweepers_limits::LimitError;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use crate::admission::Admission;
use crate::connection::Connection;
use crate::ending::Ending;
use crate::handshake;
use crate::metrics::Metrics;
use crate::remembered::Present;
use crate::secrets::Secrets;
use crate::setup::{Limits, Memories, Setup, Shared};

/// Connections over a limit that are being told so. Any more are closed without a word.
const REFUSALS_AT_ONCE: usize = 16;
/// Running out of file descriptors fails every accept at once, so it must not be retried at once.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(100);
const SHUTDOWN: Duration = Duration::from_secs(4);

pub struct Gateway {
    address: SocketAddr,
    door: Arc<Door>,
    accepting: AbortOnDropHandle<()>,
}

struct Door {
    shared: Arc<Shared>,
    config: Arc<russh::server::Config>,
    refusals: Arc<Semaphore>,
    connections: TaskTracker,
    stopping: Ending,
}

impl Gateway {
    pub fn start(
        listener: TcpListener,
        secrets: Secrets,
        memories: Arc<dyn Memories>,
        setup: Setup,
    ) -> Result<Self> {
        tracing::info!(
            fingerprint = secrets.fingerprint(),
            "the gateway has its host key"
        );
        let bots = Arc::new(Semaphore::new(setup.limits.max_bots as usize));
        let Limits {
            max_connections,
            max_connections_per_address,
            max_bots_per_address,
            ..
        } = setup.limits;
        let admission = Admission::new(
            max_connections,
            max_connections_per_address,
            max_bots_per_address,
        );
        let door = Arc::new(Door {
            config: Arc::new(handshake::config(&secrets, &setup.limits)),
            shared: Arc::new(Shared {
                setup,
                secrets,
                present: Present::new(memories),
                admission,
                bots,
                canvases: Default::default(),
                metrics: Metrics::default(),
            }),
            refusals: Arc::new(Semaphore::new(REFUSALS_AT_ONCE)),
            connections: TaskTracker::new(),
            stopping: Ending::default(),
        });
        let address = listener.local_addr()?;
        Ok(Self {
            address,
            accepting: AbortOnDropHandle::new(tokio::spawn(door.clone().accept(listener))),
            door,
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Gives the metrics, in the text format that Prometheus reads.
    pub fn metrics(&self) -> impl Fn() -> String + Clone + Send + use<> {
        let door = self.door.clone();
        move || {
            let Shared {
                setup,
                admission,
                bots,
                metrics,
                ..
            } = &*door.shared;
            metrics.render(
                admission.connections.used() as u32,
                setup.limits.max_bots - bots.available_permits() as u32,
            )
        }
    }

    /// Restores every visitor's terminal and tells them `why`, within 5 s.
    pub async fn stop(self, why: &str) {
        self.accepting.abort();
        _ = self.accepting.await;
        self.door.stopping.because(why.to_owned());
        self.door.connections.close();
        let writers = &self.door.shared.present.writers;
        writers.close();
        let finished = async {
            self.door.connections.wait().await;
            writers.wait().await;
        };
        _ = timeout(SHUTDOWN, finished).await;
    }
}

impl Door {
    async fn accept(self: Arc<Self>, listener: TcpListener) {
        loop {
            match listener.accept().await {
                Ok((socket, peer)) => self.admit(socket, peer),
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    sleep(ACCEPT_BACKOFF).await;
                }
            }
        }
    }

    fn admit(&self, socket: TcpStream, peer: SocketAddr) {
        let (shared, config, stopping) = (
            self.shared.clone(),
            self.config.clone(),
            self.stopping.clone(),
        );
        let connection = Connection {
            shared,
            config,
            stopping,
            address: peer.ip().to_canonical(),
        };
        match self.shared.admission.admit(subscriber(peer.ip())) {
            Ok(permit) => {
                _ = self
                    .connections
                    .spawn(connection.serve(socket, None, permit))
            }
            Err(refusal) => {
                self.shared.metrics.refused(match refusal {
                    LimitError::RateLimited { .. } => "RATE_LIMITED",
                    LimitError::AtCapacity(_) => "AT_CAPACITY",
                });
                let why = refusal.to_string();
                tracing::debug!(address = %peer.ip(), why, "refused a connection");
                if let Ok(turn) = self.refusals.clone().try_acquire_owned() {
                    self.connections
                        .spawn(connection.serve(socket, Some(why), turn));
                }
            }
        }
    }
}
