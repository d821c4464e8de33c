//! The HTTP port that serves `/metrics` and `/healthz`.

use std::convert::Infallible;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::{Response, StatusCode, header};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use super::socket::accept;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const PLAIN_TEXT: &str = "text/plain; charset=utf-8";
const MAX_CONCURRENT_SCRAPES: usize = 8;
const SCRAPE_TIMEOUT: Duration = Duration::from_secs(5);

/// Serves `/metrics` with the text from `render`, and `/healthz` by `is_healthy`, until the future
/// is dropped.
pub async fn serve_scrapes(
    listener: TcpListener,
    render: impl Fn() -> String + Clone + Send + 'static,
    is_healthy: impl Fn() -> bool + Clone + Send + 'static,
) {
    let mut scrapes = JoinSet::new();
    loop {
        if scrapes.len() >= MAX_CONCURRENT_SCRAPES {
            scrapes.join_next().await;
        }
        let (socket, _) = accept(&listener).await;
        let render = render.clone();
        let is_healthy = is_healthy.clone();
        let service = hyper::service::service_fn(move |request| {
            let (status, content_type, body) = match request.uri().path() {
                "/metrics" => (StatusCode::OK, OPEN_METRICS, render()),
                "/healthz" if is_healthy() => (StatusCode::OK, PLAIN_TEXT, "ok\n".to_owned()),
                "/healthz" => (
                    StatusCode::SERVICE_UNAVAILABLE,
                    PLAIN_TEXT,
                    "not serving\n".to_owned(),
                ),
                _ => (
                    StatusCode::NOT_FOUND,
                    PLAIN_TEXT,
                    "there are /metrics and /healthz\n".to_owned(),
                ),
            };
            let mut response = Response::new(body);
            *response.status_mut() = status;
            response.headers_mut().insert(
                header::CONTENT_TYPE,
                header::HeaderValue::from_static(content_type),
            );
            std::future::ready(Ok::<_, Infallible>(response))
        });
        let scrape = http1::Builder::new()
            .keep_alive(false)
            .serve_connection(TokioIo::new(socket), service);
        scrapes.spawn(tokio::time::timeout(SCRAPE_TIMEOUT, scrape));
    }
}
