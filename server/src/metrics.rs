//! Prometheus metrics. No label holds anything that a user chose.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::{Response, StatusCode, header};
use hyper_util::rt::TokioIo;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tonic::Status;

use crate::context::Context;

const SCRAPES_AT_ONCE: usize = 8;
const SCRAPE_TIMEOUT: Duration = Duration::from_secs(5);

type Labelled<Value, Metric> = Family<[(&'static str, Value); 1], Metric>;

pub(crate) struct Metrics {
    pub moves: Counter,
    pub commit_seconds: Histogram,
    call_seconds: Labelled<&'static str, Histogram>,
    refusals: Labelled<String, Counter>,
}

/// From 0.1 ms to about 3 s.
fn latency() -> Histogram {
    Histogram::new(exponential_buckets(0.000_1, 2.0, 16))
}

impl Metrics {
    pub fn new() -> Self {
        Self {
            moves: Counter::default(),
            commit_seconds: latency(),
            call_seconds: Family::new_with_constructor(latency),
            refusals: Family::default(),
        }
    }

    pub fn called(&self, method: &'static str, took: Duration) {
        self.call_seconds.get_or_create(&[("method", method)]).observe(took.as_secs_f64());
    }

    pub fn refused(&self, status: &Status) {
        let reason = sweepers_api::reason(status).unwrap_or_else(|| "OTHER".to_owned());
        self.refusals.get_or_create(&[("reason", reason)]).inc();
    }
}

fn render(context: &Context) -> String {
    let Context { metrics, limits, .. } = context;
    let mut registry = Registry::with_prefix("sweepers");
    for (name, help, value) in [
        ("rooms", "Rooms in memory", limits.rooms.used()),
        ("cells", "Cells of the rooms in memory", limits.cells.used()),
        ("players", "Seats in the rooms in memory", limits.seats.used()),
        ("feeds", "Open feeds and replay streams", limits.feeds.used()),
        ("connections", "Open connections", limits.connections.used()),
        ("store_healthy", "Whether the last transaction was committed", context.store.is_healthy().into()),
    ] {
        let gauge = Gauge::<i64>::default();
        gauge.set(value as i64);
        registry.register(name, help, gauge);
    }
    registry.register("moves", "Moves played", metrics.moves.clone());
    registry.register("commit_seconds", "Time of one transaction", metrics.commit_seconds.clone());
    registry.register("call_seconds", "Time from a request to its reply", metrics.call_seconds.clone());
    registry.register("refusals", "Calls and connections refused", metrics.refusals.clone());
    let mut text = String::new();
    _ = prometheus_client::encoding::text::encode(&mut text, &registry);
    text
}

/// Answers scrapes until it is dropped.
pub(crate) async fn serve(listener: TcpListener, context: Arc<Context>) {
    let mut scrapes = JoinSet::new();
    loop {
        if scrapes.len() >= SCRAPES_AT_ONCE {
            scrapes.join_next().await;
        }
        let (socket, _) = crate::transport::accept(&listener).await;
        let context = context.clone();
        let service = hyper::service::service_fn(move |request| {
            let mut response = Response::new("the metrics are at /metrics\n".to_owned());
            if request.uri().path() == "/metrics" {
                let format = header::HeaderValue::from_static(
                    "application/openmetrics-text; version=1.0.0; charset=utf-8",
                );
                response.headers_mut().insert(header::CONTENT_TYPE, format);
                *response.body_mut() = render(&context);
            } else {
                *response.status_mut() = StatusCode::NOT_FOUND;
            }
            std::future::ready(Ok::<_, Infallible>(response))
        });
        let scrape = http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(socket), service);
        scrapes.spawn(tokio::time::timeout(SCRAPE_TIMEOUT, scrape));
    }
}
