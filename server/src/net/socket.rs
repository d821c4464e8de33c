//! Opens listening sockets, and accepts connections from them.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::Context as _;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::time::sleep;

/// How many connections may wait to be accepted. It is large because all clients return at once
/// after a restart.
const LISTEN_BACKLOG: u32 = 4_096;
/// The pause after a failed accept. Without file descriptors every accept fails at once, so
/// retrying without a pause would spin.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(100);

/// Listens on `address`, with a backlog for many clients that connect at once.
pub fn bind(address: SocketAddr) -> anyhow::Result<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() {
            TcpSocket::new_v4()
        } else {
            TcpSocket::new_v6()
        }?;
        // On Windows this would let two servers share a port.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(LISTEN_BACKLOG)
    };
    listen().with_context(|| format!("cannot listen on {address}"))
}

/// Accepts the next connection. It retries after an error, because errors are temporary and never
/// mean that the listener is broken.
pub(super) async fn accept(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await {
            Ok(accepted) => return accepted,
            Err(error) => tracing::warn!(%error, "cannot accept a connection"),
        }
        sleep(ACCEPT_BACKOFF).await;
    }
}
