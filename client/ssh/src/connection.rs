//! One connection, from its handshake to its end.

use std::net::{IpAddr, Shutdown, SocketAddr};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use russh::server::{Config, run_stream};
use sweepers_api::subscriber;
use tokio::net::TcpStream;
use tokio::sync::oneshot;
use tokio::time::timeout;
use tokio_util::io::InspectReader;

use crate::ending::Ending;
use crate::handshake::{Request, SshHandler};
use crate::liveness::LastHeard;
use crate::setup::{Shared, seconds};
use crate::visit::Visit;

/// How long a connection over a limit has to hear so.
const REFUSAL_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a client has to read its last bytes and hang up.
const FAREWELL: Duration = Duration::from_secs(1);

pub struct Connection {
    pub shared: Arc<Shared>,
    pub config: Arc<Config>,
    pub stopping: Ending,
    pub address: IpAddr,
}

/// russh runs a connection in a task of its own, which ends only when its socket does.
struct HangUp(std::net::TcpStream);

impl Drop for HangUp {
    fn drop(&mut self) {
        _ = self.0.shutdown(Shutdown::Both);
    }
}

impl Connection {
    /// With a `refusal`, that is all that the visitor will hear. `_permit` is the connection's share of a limit.
    pub async fn serve(self, socket: TcpStream, refusal: Option<String>, _permit: impl Send) {
        if let Err(error) = self.run(socket, refusal).await {
            tracing::debug!(address = %self.address, %error, "a connection failed");
        }
    }

    async fn run(&self, socket: TcpStream, refusal: Option<String>) -> Result<()> {
        // Without this, a frame can wait 40 ms for an acknowledgement.
        socket.set_nodelay(true)?;
        let (reached, socket) = (socket.local_addr()?, socket.into_std()?);
        let (_hang_up, socket) = (HangUp(socket.try_clone()?), TcpStream::from_std(socket)?);
        let last_heard = LastHeard::now();
        let heard = last_heard.clone();
        let socket = InspectReader::new(socket, move |_| heard.note_input());
        let log_in = async {
            let (opened, session_channel) = oneshot::channel();
            let session = run_stream(
                self.config.clone(),
                socket,
                SshHandler::new(self.shared.clone(), opened),
            )
            .await?;
            let (caller, mut channel) =
                session_channel.await.ok().context("it opened no session")?;
            let request = Request::read(&mut channel)
                .await
                .context("it asked for nothing")?;
            anyhow::Ok((session, caller, channel, request))
        };
        let patience = if refusal.is_some() {
            REFUSAL_TIMEOUT
        } else {
            seconds(self.shared.setup.limits.login_seconds)
        };
        let logging_in = Box::pin(
            self.stopping
                .asked
                .run_until_cancelled(timeout(patience, log_in)),
        );
        let Some(in_time) = logging_in.await else {
            return Ok(());
        };
        let (session, caller, channel, mut request) = in_time
            .inspect_err(|_| self.shared.metrics.refused("SLOW_LOGIN"))
            .context("it did not log in in time")??;
        if let Some(refusal) = refusal {
            request.command = Err(refusal);
        }

        let (ending, reached) = (
            Ending::default(),
            SocketAddr::new(reached.ip().to_canonical(), reached.port()),
        );
        let visit = Visit {
            shared: &self.shared,
            caller,
            address: self.address,
            reached,
            last_heard,
            ending: ending.clone(),
        };
        let fair_share = &self.shared.admission.fair_share;
        let visiting = fair_share.run(
            subscriber(self.address),
            visit.run(request, channel),
            &self.stopping.asked,
        );
        let mut visiting = Box::pin(visiting);
        let mut session = pin!(session);
        tokio::select! {
            () = &mut visiting => {}
            () = self.stopping.asked.cancelled() => {
                ending.because(self.stopping.why().unwrap_or_default());
                visiting.await;
            }
            closed = &mut session => {
                // The visit still has to send its bots home.
                ending.quietly();
                visiting.await;
                return Ok(closed?);
            }
        }
        _ = timeout(FAREWELL, session).await;
        Ok(())
    }
}
