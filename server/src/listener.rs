//! Accepts connections within the limits, and closes those that are not used.

use std::io::{self, IoSlice};
use std::net::IpAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::task::{self, Poll};
use std::time::Duration;

use futures_util::Stream;
use futures_util::task::AtomicWaker;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::AbortHandle;
use tokio::time::sleep;
use tonic::transport::server::Connected;

use crate::context::Context;
use crate::limits::{Permit, subscriber};

/// Running out of file descriptors fails every accept at once, so it must not be retried at once.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(100);
/// A connection without a call or a feed for this long is closed. Clients reconnect on demand.
const IDLE: Duration = Duration::from_secs(30 * 60);

/// What handlers know about a connection, and can do to it.
pub(crate) struct Link {
    pub address: IpAddr,
    called: AtomicBool,
    streams: AtomicUsize,
    closed: AtomicBool,
    waker: AtomicWaker,
}

/// Keeps a connection from counting as idle.
pub(crate) struct InUse(Arc<Link>);

impl Link {
    pub fn new(address: IpAddr) -> Arc<Self> {
        let (called, streams, closed, waker) = Default::default();
        Arc::new(Self { address, called, streams, closed, waker })
    }

    pub fn note_call(&self) {
        self.called.store(true, Relaxed);
    }

    pub fn in_use(self: &Arc<Self>) -> InUse {
        self.streams.fetch_add(1, Relaxed);
        InUse(self.clone())
    }

    pub fn close(&self) {
        self.closed.store(true, Relaxed);
        self.waker.wake();
    }

    async fn until_unused(&self, first_call: Duration) {
        sleep(first_call).await;
        while self.called.swap(false, Relaxed) || self.streams.load(Relaxed) > 0 {
            sleep(IDLE).await;
        }
    }
}

impl Drop for InUse {
    fn drop(&mut self) {
        self.0.streams.fetch_sub(1, Relaxed);
    }
}

/// A socket that fails once its [`Link`] is closed.
pub(crate) struct Connection {
    socket: TcpStream,
    link: Arc<Link>,
    watchdog: AbortHandle,
    _permit: Permit,
}

pub(crate) fn incoming(
    listener: TcpListener,
    context: Arc<Context>,
) -> impl Stream<Item = io::Result<Connection>> {
    futures_util::stream::unfold((listener, context), async |(listener, context)| {
        let connection = accept(&listener, &context).await;
        Some((Ok(connection), (listener, context)))
    })
}

async fn accept(listener: &TcpListener, context: &Context) -> Connection {
    loop {
        let (socket, address) = match listener.accept().await {
            Ok((socket, peer)) => (socket, subscriber(peer.ip())),
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                sleep(ACCEPT_BACKOFF).await;
                continue;
            }
        };
        // Behind a proxy, every connection has the proxy's address.
        let counted = context.client_ip_header.is_none().then_some(address);
        let permit = match context.limits.connections.take(counted, 1) {
            Ok(permit) => permit,
            Err(refusal) => {
                context.metrics.refused(&refusal);
                tracing::debug!(%address, why = refusal.message(), "refused a connection");
                continue;
            }
        };
        // Without this, a small reply can wait 40 ms for an acknowledgement.
        _ = socket.set_nodelay(true);
        let link = Link::new(address);
        let (watched, stopped) = (link.clone(), context.stopped.clone());
        let first_call = Duration::from_secs(context.limits.config.silent_seconds.into());
        let watchdog = tokio::spawn(async move {
            stopped.run_until_cancelled(watched.until_unused(first_call)).await;
            watched.close();
        });
        return Connection { socket, link, watchdog: watchdog.abort_handle(), _permit: permit };
    }
}

impl Connection {
    fn open_socket(&mut self, task: &task::Context<'_>) -> io::Result<Pin<&mut TcpStream>> {
        self.link.waker.register(task.waker());
        if self.link.closed.load(Relaxed) {
            Err(io::ErrorKind::ConnectionAborted.into())
        } else {
            Ok(Pin::new(&mut self.socket))
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.watchdog.abort();
    }
}

impl Connected for Connection {
    type ConnectInfo = Arc<Link>;

    fn connect_info(&self) -> Arc<Link> {
        self.link.clone()
    }
}

impl AsyncRead for Connection {
    fn poll_read(
        mut self: Pin<&mut Self>,
        task: &mut task::Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.open_socket(task)?.poll_read(task, buffer)
    }
}

impl AsyncWrite for Connection {
    fn poll_write(
        mut self: Pin<&mut Self>,
        task: &mut task::Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.open_socket(task)?.poll_write(task, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        task: &mut task::Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.open_socket(task)?.poll_write_vectored(task, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.socket.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(task)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(task)
    }
}
