//! The server's Prometheus metrics. No label holds text that a user chose, so users cannot add
//! series or leak names into them.

use std::sync::atomic::AtomicU64;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::Registry;
use tonic::Status;

use crate::limits::Limits;

/// A family of metrics with one label.
type Labelled<Value, Metric> = Family<[(&'static str, Value); 1], Metric>;

/// The metrics that the parts of the server update as they work.
pub(crate) struct Metrics {
    pub moves: Counter,
    /// Database jobs that were skipped because their callers had stopped waiting.
    pub dropped: Counter,
    pub commit_seconds: Histogram,
    pub database_bytes: Gauge,
    pub disk_free_bytes: Gauge,
    pub world_sectors: Gauge,
    pub world_diggers: Gauge,
    call_seconds: Labelled<&'static str, Histogram>,
    refusals: Labelled<String, Counter>,
}

/// Values that are read from the server's parts for each scrape.
pub(crate) struct Readings {
    pub is_store_healthy: bool,
    pub backlog: Duration,
    pub online: u32,
    pub searching: u32,
    pub certificate_expiry: Option<SystemTime>,
}

/// A histogram with buckets from 0.1 ms to about 3 s.
fn latency_histogram() -> Histogram {
    Histogram::new(exponential_buckets(0.000_1, 2.0, 16))
}

impl Metrics {
    pub fn new() -> Self {
        Self {
            moves: Counter::default(),
            dropped: Counter::default(),
            commit_seconds: latency_histogram(),
            database_bytes: Gauge::default(),
            disk_free_bytes: Gauge::default(),
            world_sectors: Gauge::default(),
            world_diggers: Gauge::default(),
            call_seconds: Family::new_with_constructor(latency_histogram),
            refusals: Family::default(),
        }
    }

    pub fn record_call(&self, method: &'static str, took: Duration) {
        self.call_seconds
            .get_or_create(&[("method", method)])
            .observe(took.as_secs_f64());
    }

    pub fn record_refusal(&self, status: &Status) {
        let reason = sweepers_api::reason(status).unwrap_or_else(|| "OTHER".to_owned());
        self.refusals.get_or_create(&[("reason", reason)]).inc();
    }

    /// Renders all metrics in the text format that Prometheus reads.
    pub fn render(&self, limits: &Limits, readings: Readings) -> String {
        let mut registry = Registry::with_prefix("sweepers");
        registry.register(
            "build",
            "The server's version",
            Info::new([("version", env!("CARGO_PKG_VERSION"))]),
        );
        register_gauges(&mut registry, limits, &readings);
        self.register_own(&mut registry);
        let mut text = String::new();
        // Writing to a `String` cannot fail.
        _ = prometheus_client::encoding::text::encode(&mut text, &registry);
        text
    }

    /// Registers the metrics that this struct keeps between scrapes.
    fn register_own(&self, registry: &mut Registry) {
        registry.register(
            "store_dropped",
            "Jobs that nobody waited for any more",
            self.dropped.clone(),
        );
        registry.register(
            "database_bytes",
            "The database's size, up to a minute ago",
            self.database_bytes.clone(),
        );
        registry.register(
            "disk_free_bytes",
            "The space that a SQLite file has left; 0 for other databases",
            self.disk_free_bytes.clone(),
        );
        registry.register(
            "world_sectors",
            "The world's sectors in memory",
            self.world_sectors.clone(),
        );
        registry.register(
            "world_diggers",
            "The world's players in memory",
            self.world_diggers.clone(),
        );
        registry.register("moves", "Moves played", self.moves.clone());
        registry.register(
            "commit_seconds",
            "Time of one transaction",
            self.commit_seconds.clone(),
        );
        registry.register(
            "call_seconds",
            "Time from a request to its reply",
            self.call_seconds.clone(),
        );
        registry.register(
            "refusals",
            "Calls and connections refused",
            self.refusals.clone(),
        );
    }
}

/// Registers the gauges whose values are read afresh for each scrape.
fn register_gauges(registry: &mut Registry, limits: &Limits, readings: &Readings) {
    let mut gauge = |name: &str, help: &str, value: u64| {
        let gauge = Gauge::<i64>::default();
        gauge.set(value as i64);
        registry.register(name, help, gauge);
    };
    gauge("rooms", "Rooms in memory", limits.rooms.used());
    gauge("cells", "Cells of the rooms in memory", limits.cells.used());
    gauge(
        "players",
        "Seats in the rooms in memory",
        limits.seats.used(),
    );
    gauge(
        "bots",
        "Bots that the server runs, in the rooms in memory",
        limits.bots.used(),
    );
    gauge(
        "feeds",
        "Open feeds and replay streams",
        limits.feeds.used(),
    );
    gauge(
        "replay_bytes",
        "The memory of the replays that are being streamed",
        limits.replay_bytes.used(),
    );
    gauge("connections", "Open connections", limits.connections.used());
    gauge(
        "store_healthy",
        "Whether commits and loads succeed, and in time",
        readings.is_store_healthy.into(),
    );
    gauge(
        "online",
        "People with a feed or a search that this node answers",
        readings.online.into(),
    );
    gauge(
        "searching",
        "Players in the queue, if this node has it",
        readings.searching.into(),
    );
    if let Some(expiry) = readings.certificate_expiry
        && let Ok(since_1970) = expiry.duration_since(UNIX_EPOCH)
    {
        gauge(
            "certificate_expiry_seconds",
            "When the TLS certificate ends, since 1970",
            since_1970.as_secs(),
        );
    }

    let backlog = Gauge::<f64, AtomicU64>::default();
    backlog.set(readings.backlog.as_secs_f64());
    registry.register(
        "store_backlog_seconds",
        "How long the oldest commit or load has been waiting",
        backlog,
    );
}
