//! The gateway's Prometheus metrics. No label holds anything that a visitor chose.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

/// A counter with one label.
type LabelledCounter = Family<[(&'static str, &'static str); 1], Counter>;

#[derive(Default)]
pub struct GatewayMetrics {
    pub sent_bytes: Counter,
    visits: LabelledCounter,
    refusals: LabelledCounter,
}

impl GatewayMetrics {
    /// `identity` is "key" or "guest".
    pub fn count_visit(&self, identity: &'static str) {
        self.visits.get_or_create(&[("identity", identity)]).inc();
    }

    pub fn count_refusal(&self, reason: &'static str) {
        self.refusals.get_or_create(&[("reason", reason)]).inc();
    }

    /// Returns all metrics as text for Prometheus. `connections` is how many are open now.
    pub fn render(&self, connections: u32) -> String {
        let mut registry = Registry::with_prefix("sweepers_gateway");
        let gauge = Gauge::<i64>::default();
        gauge.set(connections.into());
        registry.register("connections", "Open connections", gauge);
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    const MANUAL: &str = include_str!("../../../docs/operations.md");

    /// Reads the manual's row for the gateway, which shortens the names to
    /// "`gateway_connections`, `_visits_total`" and so on.
    fn documented_names() -> BTreeSet<String> {
        let row = MANUAL
            .lines()
            .find(|line| line.starts_with("| `gateway_"))
            .expect("the manual lists the gateway's metrics");
        let first_column = row.split('|').nth(1).unwrap();
        first_column
            .split(',')
            .map(|name| name.trim().trim_matches('`').trim_start_matches("gateway"))
            .map(|suffix| format!("sweepers_gateway{suffix}"))
            .collect()
    }

    #[test]
    fn the_metrics_have_the_names_that_the_manual_gives() {
        let metrics = GatewayMetrics::default();
        // A labelled counter has no sample until it has counted something.
        metrics.count_visit("key");
        metrics.count_refusal("IDLE");

        let text = metrics.render(0);
        let names: BTreeSet<String> = text
            .lines()
            .filter(|line| !line.starts_with('#'))
            .map(|sample| sample.split(['{', ' ']).next().unwrap().to_owned())
            .collect();
        assert_eq!(names, documented_names());
    }
}
