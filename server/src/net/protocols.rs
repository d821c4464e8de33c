//! What the port speaks, and one connection from its handshake to its end.

use std::future::poll_fn;
use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use futures_util::TryFutureExt;
use http_body_util::BodyExt;
use hyper::body::{Frame, Incoming};
use hyper::header::CONTENT_TYPE;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use ipnet::IpNet;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tokio_util::either::Either;
use tonic::body::Body;

use super::router::{Routed, Router};
use super::tls::Certificate;
use super::web::Web;
use crate::config::Config;
use crate::identity::{Connection, Fate};

/// A peer that has vanished loses its feeds within twice this.
const KEEPALIVE: Duration = Duration::from_secs(20);
/// The feeds that an address may have by default leave room beside them for moves.
const STREAMS_PER_CONNECTION: u32 = 1_024;
/// How long a connection that is to be closed has to take its GOAWAY and finish its calls.
const FAREWELL: Duration = Duration::from_secs(1);

/// What the port speaks.
pub(crate) struct Protocols {
    tls: Option<TlsAcceptor>,
    http: auto::Builder<TokioExecutor>,
    web: Option<Arc<Web>>,
    /// Besides this machine. `None` if the server is behind no proxy.
    proxies: Option<Vec<IpNet>>,
}

impl Protocols {
    pub fn new(config: &Config, certificate: Option<Arc<Certificate>>) -> anyhow::Result<Self> {
        let web = Web::new(&config.web_origin)?.map(Arc::new);
        let spoken: &[&[u8]] = if web.is_some() {
            &[b"h2", b"http/1.1"]
        } else {
            &[b"h2"]
        };
        let tls = certificate
            .map(|certificate| certificate.acceptor(spoken))
            .transpose()?;
        let mut http = auto::Builder::new(TokioExecutor::new());
        // The timer turns on hyper's bound on reading a request's head.
        http.http1().timer(TokioTimer::new());
        http.http2()
            .timer(TokioTimer::new())
            .keep_alive_interval(KEEPALIVE)
            .keep_alive_timeout(KEEPALIVE)
            .max_concurrent_streams(STREAMS_PER_CONNECTION)
            .auto_date_header(false);
        let http = if web.is_some() {
            http
        } else {
            http.http2_only()
        };
        let proxies = config
            .client_ip_header
            .is_some()
            .then(|| config.trusted_proxy.clone());
        Ok(Self {
            tls,
            http,
            web,
            proxies,
        })
    }

    pub(super) fn is_trusted_proxy(&self, peer: IpAddr) -> bool {
        let Some(proxies) = &self.proxies else {
            return false;
        };
        let peer = peer.to_canonical();
        peer.is_loopback() || proxies.iter().any(|range| range.contains(&peer))
    }

    pub(super) async fn serve(self: Arc<Self>, socket: TcpStream, router: Router) {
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
                _ if !is_understood(&request, web.is_some()) => refuse_content_type(),
                Some(web) => web.route(&router, request),
                None => router.route(request),
            };
            let timed =
                move |frame: Frame<_>| frame.map_data(|bytes| connection.note_message(bytes));
            routed.map_ok(|response| response.map(|body| body.map_frame(timed)))
        });
        let mut serving = pin!(self.http.serve_connection(TokioIo::new(socket), service));
        let mut is_draining = false;
        let ended = poll_fn(|task| {
            match connection.fate(task.waker()) {
                Fate::Closed => return Poll::Ready(None),
                Fate::Draining if !is_draining => {
                    is_draining = true;
                    serving.as_mut().graceful_shutdown();
                }
                Fate::Open | Fate::Draining => {}
            }
            serving.as_mut().poll(task).map(Some)
        });
        match ended.await {
            Some(Err(error)) => {
                tracing::debug!(address = %connection.address, %error, "a connection failed")
            }
            None if !is_draining => {
                serving.as_mut().graceful_shutdown();
                // Boxed, or every connection would carry a timer for all of its life.
                _ = Box::pin(timeout(FAREWELL, serving)).await;
            }
            Some(Ok(())) | None => {}
        }
    }
}

/// Whether a request is gRPC with protobuf messages, or on a port that `serves_web`, gRPC-Web or a
/// browser's question before that.
fn is_understood(request: &Request<Body>, serves_web: bool) -> bool {
    let header = request
        .headers()
        .get(CONTENT_TYPE)
        .and_then(|header| header.to_str().ok());
    let media_type = header
        .and_then(|header| header.split(';').next())
        .unwrap_or_default()
        .trim();
    match media_type.strip_suffix("+proto").unwrap_or(media_type) {
        "application/grpc" => true,
        "application/grpc-web" | "application/grpc-web-text" => serves_web,
        _ => serves_web && request.method() == Method::OPTIONS,
    }
}

/// A gRPC refusal has the status 200, which any other client would take for success.
fn refuse_content_type() -> Routed {
    let mut response = Response::new(Body::new(
        "This port serves gRPC, as application/grpc.\n".to_owned(),
    ));
    *response.status_mut() = StatusCode::UNSUPPORTED_MEDIA_TYPE;
    Box::pin(std::future::ready(Ok(response)))
}

async fn handshake(
    tls: &TlsAcceptor,
    socket: TcpStream,
    connection: &Connection,
) -> Option<Box<TlsStream<TcpStream>>> {
    let mut accepted = pin!(tls.accept(socket));
    let secured = poll_fn(|task| match connection.fate(task.waker()) {
        Fate::Open => accepted.as_mut().poll(task),
        Fate::Draining | Fate::Closed => {
            Poll::Ready(Err(std::io::ErrorKind::ConnectionAborted.into()))
        }
    });
    let failed = |error: &_| tracing::debug!(address = %connection.address, %error, "a TLS handshake failed");
    secured.await.inspect_err(failed).ok().map(Box::new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_and_the_listed_ranges_are_trusted_as_proxies() {
        let mut config = Config::new("127.0.0.1:0".parse().unwrap(), ":memory:");
        let trusted = |config: &Config| {
            let protocols = Protocols::new(config, None).unwrap();
            let peers = [
                "127.0.0.1",
                "::1",
                "192.0.2.7",
                "::ffff:192.0.2.7",
                "198.51.100.1",
            ];
            peers.map(|peer| protocols.is_trusted_proxy(peer.parse().unwrap()))
        };
        assert_eq!(trusted(&config), [false; 5]);
        config.client_ip_header = Some("x-real-ip".to_owned());
        assert_eq!(trusted(&config), [true, true, false, false, false]);
        config.trusted_proxy = vec!["192.0.2.0/24".parse().unwrap()];
        assert_eq!(trusted(&config), [true, true, true, true, false]);
    }
}
