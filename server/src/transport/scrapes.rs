//! The port that serves metrics.

use std::convert::Infallible;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::{Response, StatusCode, header};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use super::socket::accept;

const SCRAPES_AT_ONCE: usize = 8;
const SCRAPE_TIMEOUT: Duration = Duration::from_secs(5);

/// Answers scrapes until it is dropped.
pub async fn serve_scrapes(listener: TcpListener, render: impl Fn() -> String + Clone + Send + 'static) {
    let mut scrapes = JoinSet::new();
    loop {
        if scrapes.len() >= SCRAPES_AT_ONCE {
            scrapes.join_next().await;
        }
        let (socket, _) = accept(&listener).await;
        let render = render.clone();
        let service = hyper::service::service_fn(move |request| {
            let mut response = Response::new("the metrics are at /metrics\n".to_owned());
            if request.uri().path() == "/metrics" {
                let format = header::HeaderValue::from_static(
                    "application/openmetrics-text; version=1.0.0; charset=utf-8",
                );
                response.headers_mut().insert(header::CONTENT_TYPE, format);
                *response.body_mut() = render();
            } else {
                *response.status_mut() = StatusCode::NOT_FOUND;
            }
            std::future::ready(Ok::<_, Infallible>(response))
        });
        let scrape = http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(socket), service);
        scrapes.spawn(tokio::time::timeout(SCRAPE_TIMEOUT, scrape));
    }
}
