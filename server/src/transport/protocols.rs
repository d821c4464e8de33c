//! What the port speaks, and one connection from its handshake to its end.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use futures_util::TryFutureExt;
use http_body_util::BodyExt;
use hyper::Request;
use hyper::body::{Frame, Incoming};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tokio_util::either::Either;
use tonic::body::Body;

use super::router::Router;
use super::tls;
use super::web::Web;
use crate::config::Config;
use crate::identity::{Connection, Fate};

/// A peer that has vanished loses its feeds within twice this.
const KEEPALIVE: Duration = Duration::from_secs(20);
/// The feeds that an address may have by default leave room beside them for moves.
const STREAMS_PER_CONNECTION: u32 = 1_024;

/// What the port speaks.
pub(crate) struct Protocols {
    tls: Option<TlsAcceptor>,
    http: auto::Builder<TokioExecutor>,
    web: Option<Arc<Web>>,
    pub(super) is_behind_proxy: bool,
}

impl Protocols {
    pub fn new(config: &Config) -> anyhow::Result<Self> {
        let web = Web::new(&config.web_origin)?.map(Arc::new);
        let files = config.tls_cert.as_ref().zip(config.tls_key.as_ref());
        let tls = files.map(|(cert, key)| tls::acceptor(cert, key)).transpose()?;
        let mut http = auto::Builder::new(TokioExecutor::new());
        // The timer turns on hyper's bound on reading a request's head.
        http.http1().timer(TokioTimer::new());
        http.http2()
            .timer(TokioTimer::new())
            .keep_alive_interval(KEEPALIVE)
            .keep_alive_timeout(KEEPALIVE)
            .max_concurrent_streams(STREAMS_PER_CONNECTION)
            .auto_date_header(false);
        let http = if web.is_some() { http } else { http.http2_only() };
        Ok(Self { tls, http, web, is_behind_proxy: config.client_ip_header.is_some() })
    }

    /// `_place` is the connection's share of a limit.
    pub(super) async fn serve(self: Arc<Self>, socket: TcpStream, router: Router, _place: impl Send) {
        // Without this, a small reply can wait 40 ms for an acknowledgement.
        _ = socket.set_nodelay(true);
        let connection = router.connection.clone();
        let socket = match &self.tls {
            // Boxed, or every plain connection would carry room for it.
            Some(tls) => match Box::pin(handshake(tls, socket, &connection)).await {
                Some(secured) => Either::Right(secured),
                None => return,
            },
            None => Either::Left(socket),
        };
        let web = self.web.clone();
        let service = hyper::service::service_fn(move |request: Request<Incoming>| {
            let (request, connection) = (request.map(Body::new), router.connection.clone());
            let routed = match &web {
                Some(web) => web.route(&router, request),
                None => router.route(request),
            };
            let timed = move |frame: Frame<_>| frame.map_data(|bytes| connection.note_message(bytes));
            routed.map_ok(|response| response.map(|body| body.map_frame(timed)))
        });
        let mut serving = pin!(self.http.serve_connection(TokioIo::new(socket), service));
        let mut is_draining = false;
        let ended = poll_fn(|task| {
            match connection.fate(task.waker()) {
                Fate::Closed => return Poll::Ready(Ok(())),
                Fate::Draining if !is_draining => {
                    is_draining = true;
                    serving.as_mut().graceful_shutdown();
                }
                Fate::Open | Fate::Draining => {}
            }
            serving.as_mut().poll(task)
        });
        if let Err(error) = ended.await {
            tracing::debug!(address = %connection.address, %error, "a connection failed");
        }
    }
}

async fn handshake(
    tls: &TlsAcceptor,
    socket: TcpStream,
    connection: &Connection,
) -> Option<Box<TlsStream<TcpStream>>> {
    let mut accepted = pin!(tls.accept(socket));
    let secured = poll_fn(|task| match connection.fate(task.waker()) {
        Fate::Open => accepted.as_mut().poll(task),
        Fate::Draining | Fate::Closed => Poll::Ready(Err(std::io::ErrorKind::ConnectionAborted.into())),
    });
    let failed = |error: &_| tracing::debug!(address = %connection.address, %error, "a TLS handshake failed");
    secured.await.inspect_err(failed).ok().map(Box::new)
}
