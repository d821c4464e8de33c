//! Serves one connection, from its TLS handshake to its end, with the protocols that the port is
//! set up for.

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
use hyper::{Method, Request, StatusCode, Version};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use ipnet::IpNet;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tokio_util::either::Either;
use tonic::body::Body;

use super::router::{ResponseFuture, Router};
use super::tls::Certificate;
use super::web::{Web, refuse};
use crate::config::Config;
use crate::identity::{Connection, Lifecycle};

/// How often a connection is pinged, and how long it has to answer. A peer that has vanished thus
/// loses its feeds within twice this time.
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(20);
/// Twice the default limit on feeds for an address, which leaves streams free for moves.
const MAX_STREAMS_PER_CONNECTION: u32 = 1_024;
/// How long a connection that is being closed has to receive its GOAWAY and finish its calls.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// The port's settings for TLS, HTTP and browsers, and which peers are proxies.
pub(crate) struct Protocols {
    tls: Option<TlsAcceptor>,
    http: auto::Builder<TokioExecutor>,
    web: Option<Arc<Web>>,
    /// The trusted proxies besides this machine. It is `None` if the server is not behind a proxy,
    /// and then not even this machine is trusted.
    trusted_proxies: Option<Vec<IpNet>>,
}

impl Protocols {
    pub fn new(config: &Config, certificate: Option<Arc<Certificate>>) -> anyhow::Result<Self> {
        let web = Web::new(config)?.map(Arc::new);
        let alpn_protocols: &[&[u8]] = if web.is_some() {
            &[b"h2", b"http/1.1"]
        } else {
            &[b"h2"]
        };
        let tls = certificate
            .map(|certificate| certificate.acceptor(alpn_protocols))
            .transpose()?;
        let mut http = auto::Builder::new(TokioExecutor::new());
        // With a timer, hyper limits how long a request's headers may take to arrive.
        http.http1().timer(TokioTimer::new());
        http.http2()
            .timer(TokioTimer::new())
            .keep_alive_interval(KEEPALIVE_INTERVAL)
            .keep_alive_timeout(KEEPALIVE_INTERVAL)
            .max_concurrent_streams(MAX_STREAMS_PER_CONNECTION)
            .auto_date_header(false);
        let http = if web.is_some() {
            http
        } else {
            http.http2_only()
        };
        let is_behind_proxy = config.client_ip_header.is_some();
        let trusted_proxies = is_behind_proxy.then(|| config.trusted_proxy.clone());
        Ok(Self {
            tls,
            http,
            web,
            trusted_proxies,
        })
    }

    pub(super) fn is_trusted_proxy(&self, peer: IpAddr) -> bool {
        let Some(proxies) = &self.trusted_proxies else {
            return false;
        };
        let peer = peer.to_canonical();
        peer.is_loopback() || proxies.iter().any(|range| range.contains(&peer))
    }

    /// Serves a connection until the client or the server ends it.
    pub(super) async fn serve(self: Arc<Self>, socket: TcpStream, router: Router) {
        // Without this, a small reply can wait 40 ms for an acknowledgement.
        _ = socket.set_nodelay(true);
        let connection = router.connection.clone();
        let socket = match &self.tls {
            // Boxed, so that connections without TLS do not pay for the handshake's memory.
            Some(tls) => match Box::pin(handshake(tls, socket, &connection)).await {
                Some(stream) => Either::Right(stream),
                None => return,
            },
            None => Either::Left(socket),
        };
        let web = self.web.clone();
        let service = hyper::service::service_fn(move |request: Request<Incoming>| {
            let request = request.map(Body::new);
            let connection = router.connection.clone();
            let response = dispatch(web.as_deref(), &router, request);
            let track =
                move |frame: Frame<_>| frame.map_data(|bytes| connection.track_until_sent(bytes));
            response.map_ok(|response| response.map(|body| body.map_frame(track)))
        });
        let mut serving = pin!(self.http.serve_connection(TokioIo::new(socket), service));
        let mut is_draining = false;
        // This gives `None` if the server closes the connection before it ends by itself.
        let ended = poll_fn(|context| {
            match connection.lifecycle(context.waker()) {
                Lifecycle::Closed => return Poll::Ready(None),
                Lifecycle::Draining if !is_draining => {
                    is_draining = true;
                    serving.as_mut().graceful_shutdown();
                }
                Lifecycle::Open | Lifecycle::Draining => {}
            }
            serving.as_mut().poll(context).map(Some)
        });
        match ended.await {
            Some(Err(error)) => {
                tracing::debug!(address = %connection.address, %error, "a connection failed")
            }
            None if !is_draining => {
                serving.as_mut().graceful_shutdown();
                // Boxed, so that the timer's memory is not part of every connection for its whole
                // life.
                _ = Box::pin(timeout(CLOSE_TIMEOUT, serving)).await;
            }
            Some(Ok(())) | None => {}
        }
    }
}

/// Passes a request to gRPC, gRPC-Web or the page, by its content type and its method.
fn dispatch(web: Option<&Web>, router: &Router, request: Request<Body>) -> ResponseFuture {
    let media_type = media_type(&request);
    // gRPC needs HTTP/2. Over HTTP/1.1, a browser could use it to avoid the check of the host.
    if media_type == "application/grpc" && request.version() == Version::HTTP_2 {
        return router.route(request);
    }
    let is_grpc_web = matches!(
        media_type,
        "application/grpc-web" | "application/grpc-web-text"
    );
    match (web, request.method()) {
        (Some(web), &Method::GET | &Method::HEAD) => web.serve_page(router, request),
        (Some(web), method) if is_grpc_web || method == Method::OPTIONS => {
            web.route(router, request)
        }
        // This is an HTTP error. A gRPC refusal has the HTTP status 200, which a client that does
        // not speak gRPC would take for success.
        _ => refuse(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "This port serves gRPC, as application/grpc.",
        ),
    }
}

/// A request's content type, without its parameters and without the optional `+proto`.
fn media_type(request: &Request<Body>) -> &str {
    let header = request
        .headers()
        .get(CONTENT_TYPE)
        .and_then(|header| header.to_str().ok());
    let media_type = header
        .and_then(|header| header.split(';').next())
        .unwrap_or_default()
        .trim();
    media_type.strip_suffix("+proto").unwrap_or(media_type)
}

/// Performs the TLS handshake. Returns `None` if it fails, or if the connection is closed
/// meanwhile.
async fn handshake(
    tls: &TlsAcceptor,
    socket: TcpStream,
    connection: &Connection,
) -> Option<Box<TlsStream<TcpStream>>> {
    let mut accepting = pin!(tls.accept(socket));
    let outcome = poll_fn(|context| match connection.lifecycle(context.waker()) {
        Lifecycle::Open => accepting.as_mut().poll(context),
        Lifecycle::Draining | Lifecycle::Closed => {
            Poll::Ready(Err(std::io::ErrorKind::ConnectionAborted.into()))
        }
    });
    match outcome.await {
        Ok(stream) => Some(Box::new(stream)),
        Err(error) => {
            tracing::debug!(address = %connection.address, %error, "a TLS handshake failed");
            None
        }
    }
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
