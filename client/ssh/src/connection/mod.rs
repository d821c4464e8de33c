//! Runs one SSH connection: the handshake, the login, one visit, and the hang-up.

mod handshake;

use std::net::{IpAddr, Shutdown, SocketAddr};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use russh::Channel;
use russh::server::{Config, Msg, RunningSession, run_stream};
use sweepers_api::subscriber;
use tokio::net::TcpStream;
use tokio::sync::oneshot;
use tokio::time::timeout;
use tokio_util::io::InspectReader;

use self::handshake::SshHandler;
pub use self::handshake::ssh_config;
use crate::config::seconds;
use crate::identity::Login;
use crate::liveness::LastHeard;
use crate::state::GatewayState;
use crate::stop::StopRequest;
use crate::visit::{SessionRequest, Visit};

/// How long a connection that is over a limit may take to log in and be told so.
const REFUSAL_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a client may take after its visit to read the last bytes and hang up.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

pub struct SshConnection {
    pub state: Arc<GatewayState>,
    pub ssh_config: Arc<Config>,
    /// Is requested when the whole gateway shuts down.
    pub shutdown: StopRequest,
    /// The visitor's address.
    pub address: IpAddr,
}

/// Shuts the socket down when it is dropped. russh runs a connection in a task of its own, which
/// ends only when the socket does.
struct SocketCloser(std::net::TcpStream);

impl Drop for SocketCloser {
    fn drop(&mut self) {
        _ = self.0.shutdown(Shutdown::Both);
    }
}

impl SshConnection {
    /// Serves the connection until it ends. If there is a `refusal`, the visitor is shown only
    /// that. `_permit` counts the connection against a limit for as long as it is open.
    pub async fn serve(self, socket: TcpStream, refusal: Option<String>, _permit: impl Send) {
        if let Err(error) = self.run(socket, refusal).await {
            tracing::debug!(address = %self.address, %error, "a connection failed");
        }
    }

    async fn run(&self, socket: TcpStream, refusal: Option<String>) -> Result<()> {
        // Without this, a frame can wait 40 ms for an acknowledgement.
        socket.set_nodelay(true)?;
        let reached = socket.local_addr()?;
        let socket = socket.into_std()?;
        let _closer = SocketCloser(socket.try_clone()?);
        let socket = TcpStream::from_std(socket)?;
        let last_heard = LastHeard::now();

        let login_timeout = if refusal.is_some() {
            REFUSAL_TIMEOUT
        } else {
            seconds(self.state.config.limits.login_seconds)
        };
        let logging_in = Box::pin(timeout(
            login_timeout,
            self.log_in(socket, last_heard.clone()),
        ));
        let Some(in_time) = self.shutdown.token.run_until_cancelled(logging_in).await else {
            return Ok(());
        };
        let OpenSession {
            session,
            login,
            channel,
            mut request,
        } = in_time
            .inspect_err(|_| self.state.metrics.count_refusal("SLOW_LOGIN"))
            .context("it did not log in in time")??;
        if let Some(refusal) = refusal {
            request.command = Err(refusal);
        }

        let stop_visit = StopRequest::default();
        let visit = Visit {
            state: &self.state,
            login,
            visitor_address: self.address,
            gateway_address: SocketAddr::new(reached.ip().to_canonical(), reached.port()),
            last_heard,
            stop: stop_visit.clone(),
        };
        let mut visiting = Box::pin(self.state.admission.fair_share.run(
            subscriber(self.address),
            visit.run(request, channel),
            &self.shutdown.token,
        ));
        let mut session = pin!(session);
        tokio::select! {
            () = &mut visiting => {}
            () = self.shutdown.token.cancelled() => {
                stop_visit.request_with_reason(self.shutdown.reason().unwrap_or_default());
                visiting.await;
            }
            closed = &mut session => {
                // The visitor has gone, but the visit must still take their bots out of their rooms.
                stop_visit.request();
                visiting.await;
                return Ok(closed?);
            }
        }
        _ = timeout(CLOSE_TIMEOUT, session).await;
        Ok(())
    }

    /// Runs the SSH protocol until the visitor has logged in and asked for something.
    async fn log_in(&self, socket: TcpStream, last_heard: LastHeard) -> Result<OpenSession> {
        let socket = InspectReader::new(socket, move |_| last_heard.record_input());
        let (session_sender, session_receiver) = oneshot::channel();
        let handler = SshHandler::new(self.state.clone(), session_sender);
        let session = run_stream(self.ssh_config.clone(), socket, handler).await?;
        let (login, mut channel) = session_receiver
            .await
            .ok()
            .context("it opened no session")?;
        let request = SessionRequest::read(&mut channel)
            .await
            .context("it asked for nothing")?;
        Ok(OpenSession {
            session,
            login,
            channel,
            request,
        })
    }
}

/// The result of a successful login.
struct OpenSession {
    /// Completes when the SSH connection ends.
    session: RunningSession<SshHandler>,
    login: Login,
    channel: Channel<Msg>,
    request: SessionRequest,
}
