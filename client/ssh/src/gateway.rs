//! Starts a gateway, accepts its connections, and stops it.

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

use crate::config::GatewayConfig;
use crate::connection::{SshConnection, ssh_config};
use crate::identity::{GatewaySecrets, VisitorStore};
use crate::state::GatewayState;
use crate::stop::StopRequest;

/// A connection that is over a limit may still log in, only to be told why it is refused. This many
/// may do so at once, and any more are closed without a message.
const MAX_CONCURRENT_REFUSALS: usize = 16;
/// The pause after a failed accept. Without file descriptors every accept fails at once, so an
/// immediate retry would spin.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(100);
/// How long a shutdown waits for visits to end and for their settings to be saved.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(4);

/// A running SSH gateway.
pub struct Gateway {
    address: SocketAddr,
    acceptor: Arc<Acceptor>,
    accept_task: AbortOnDropHandle<()>,
}

/// Checks each new connection against the limits, and starts a task for it.
struct Acceptor {
    state: Arc<GatewayState>,
    ssh_config: Arc<russh::server::Config>,
    refusal_slots: Arc<Semaphore>,
    connections: TaskTracker,
    shutdown: StopRequest,
}

impl Gateway {
    pub fn start(
        listener: TcpListener,
        secrets: GatewaySecrets,
        store: Arc<dyn VisitorStore>,
        config: GatewayConfig,
    ) -> Result<Self> {
        tracing::info!(
            fingerprint = secrets.fingerprint(),
            "the gateway has its host key"
        );
        let acceptor = Arc::new(Acceptor {
            ssh_config: Arc::new(ssh_config(&secrets, &config.limits)),
            state: Arc::new(GatewayState::new(config, secrets, store)),
            refusal_slots: Arc::new(Semaphore::new(MAX_CONCURRENT_REFUSALS)),
            connections: TaskTracker::new(),
            shutdown: StopRequest::default(),
        });
        let address = listener.local_addr()?;
        let accept_task = tokio::spawn(acceptor.clone().accept(listener));
        Ok(Self {
            address,
            accept_task: AbortOnDropHandle::new(accept_task),
            acceptor,
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Returns a function that renders the current metrics, in the text format that Prometheus
    /// reads.
    pub fn metrics(&self) -> impl Fn() -> String + Clone + Send + use<> {
        let state = self.acceptor.state.clone();
        move || state.render_metrics()
    }

    /// Restores every visitor's terminal and shows them `reason`. It returns within 5 s.
    pub async fn stop(self, reason: &str) {
        self.accept_task.abort();
        _ = self.accept_task.await;
        self.acceptor
            .shutdown
            .request_with_reason(reason.to_owned());
        self.acceptor.connections.close();
        let writers = &self.acceptor.state.visitors.writers;
        writers.close();
        let finished = async {
            self.acceptor.connections.wait().await;
            writers.wait().await;
        };
        _ = timeout(SHUTDOWN_TIMEOUT, finished).await;
    }
}

impl Acceptor {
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
        let connection = SshConnection {
            state: self.state.clone(),
            ssh_config: self.ssh_config.clone(),
            shutdown: self.shutdown.clone(),
            address: peer.ip().to_canonical(),
        };
        match self.state.admission.admit(subscriber(peer.ip())) {
            Ok(permit) => {
                self.connections
                    .spawn(connection.serve(socket, None, permit));
            }
            Err(refusal) => {
                self.state.metrics.count_refusal(match refusal {
                    LimitError::RateLimited { .. } => "RATE_LIMITED",
                    LimitError::AtCapacity(_) => "AT_CAPACITY",
                });
                let why = refusal.to_string();
                tracing::debug!(address = %peer.ip(), why, "refused a connection");
                if let Ok(slot) = self.refusal_slots.clone().try_acquire_owned() {
                    self.connections
                        .spawn(connection.serve(socket, Some(why), slot));
                }
            }
        }
    }
}
