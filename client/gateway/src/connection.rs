//! One connection, from its handshake to its end.

use std::net::{IpAddr, Shutdown, SocketAddr};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use russh::server::{Config, run_stream};
use tokio::net::TcpStream;
use tokio::sync::{Semaphore, oneshot};
use tokio::time::timeout;
use tokio_util::io::InspectReader;

use crate::ending::Ending;
use crate::fair_share::fair_share;
use crate::handshake::{Doorman, Request};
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
    /// `admitted` has the address's places for bots, or the refusal that is all the visitor will hear.
    /// `_place` is its share of a limit.
    pub async fn serve(self, socket: TcpStream, admitted: Result<Arc<Semaphore>, String>, _place: impl Send) {
        if let Err(error) = self.run(socket, admitted).await {
            tracing::debug!(address = %self.address, %error, "a connection failed");
        }
    }

    async fn run(&self, socket: TcpStream, admitted: Result<Arc<Semaphore>, String>) -> Result<()> {
        // Without this, a frame can wait 40 ms for an acknowledgement.
        socket.set_nodelay(true)?;
        let (reached, socket) = (socket.local_addr()?, socket.into_std()?);
        let (_hang_up, socket) = (HangUp(socket.try_clone()?), TcpStream::from_std(socket)?);
        let last_heard = LastHeard::now();
        let heard = last_heard.clone();
        let socket = InspectReader::new(socket, move |_| heard.note_input());
        let log_in = async {
            let (opened, session_channel) = oneshot::channel();
            let session =
                run_stream(self.config.clone(), socket, Doorman::new(self.shared.clone(), opened)).await?;
            let (caller, mut channel) = session_channel.await.ok().context("it opened no session")?;
            let request = Request::read(&mut channel).await.context("it asked for nothing")?;
            anyhow::Ok((session, caller, channel, request))
        };
        let patience =
            if admitted.is_err() { REFUSAL_TIMEOUT } else { seconds(self.shared.setup.limits.login_seconds) };
        let logging_in = Box::pin(self.stopping.asked.run_until_cancelled(timeout(patience, log_in)));
        let Some(in_time) = logging_in.await else { return Ok(()) };
        let (session, caller, channel, mut request) = in_time
            .inspect_err(|_| self.shared.metrics.refused("SLOW_LOGIN"))
            .context("it did not log in in time")??;
        request.command = admitted.clone().and(request.command);
        let bots = admitted.unwrap_or_else(|_| Semaphore::new(0).into());

        let (ending, reached) =
            (Ending::default(), SocketAddr::new(reached.ip().to_canonical(), reached.port()));
        let visit = Visit {
            shared: &self.shared,
            caller,
            address: self.address,
            reached,
            bots,
            last_heard,
            ending: ending.clone(),
        };
        let mut visiting = Box::pin(fair_share(visit.run(request, channel), &self.stopping.asked));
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
