//! Prometheus metrics. No label holds anything that a visitor chose.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

type Labelled = Family<[(&'static str, &'static str); 1], Counter>;

#[derive(Default)]
pub struct Metrics {
    pub sent_bytes: Counter,
    visits: Labelled,
    refusals: Labelled,
}

impl Metrics {
    pub fn visited(&self, identity: &'static str) {
        self.visits.get_or_create(&[("identity", identity)]).inc();
    }

    pub fn refused(&self, reason: &'static str) {
        self.refusals.get_or_create(&[("reason", reason)]).inc();
    }

    pub fn render(&self, connections: u32, bots: u32) -> String {
        let mut registry = Registry::with_prefix("sweepers_gateway");
        for (name, help, value) in [
            ("connections", "Open connections", connections),
            ("bots", "Visitors' bots", bots),
        ] {
            let gauge = Gauge::<i64>::default();
            gauge.set(value.into());
            registry.register(name, help, gauge);
        }
        registry.register(
            "visits",
            "Visits, by a key or as a guest",
            self.visits.clone(),
        );
        registry.register(
            "refusals",
            "Connections and requests refused or cut off",
            self.refusals.clone(),
        );
        registry.register(
            "sent_bytes",
            "Bytes for visitors' terminals",
            self.sent_bytes.clone(),
        );
        let mut text = String::new();
        _ = prometheus_client::encoding::text::encode(&mut text, &registry);
        text
    }
}
