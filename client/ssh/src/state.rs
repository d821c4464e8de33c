//! The state that all connections of a gateway share.

use std::sync::Arc;

use crate::admission::Admission;
use crate::config::GatewayConfig;
use crate::identity::{ActiveVisitors, GatewaySecrets, VisitorStore};
use crate::metrics::GatewayMetrics;
use crate::output::BufferPool;

pub struct GatewayState {
    pub config: GatewayConfig,
    pub secrets: GatewaySecrets,
    pub visitors: ActiveVisitors,
    pub admission: Admission,
    pub buffers: BufferPool,
    pub metrics: GatewayMetrics,
}

impl GatewayState {
    pub fn new(
        config: GatewayConfig,
        secrets: GatewaySecrets,
        store: Arc<dyn VisitorStore>,
    ) -> Self {
        let limits = config.limits;
        Self {
            config,
            secrets,
            visitors: ActiveVisitors::new(store),
            admission: Admission::new(&limits),
            buffers: BufferPool::default(),
            metrics: GatewayMetrics::default(),
        }
    }

    /// Returns the current metrics, in the text format that Prometheus reads.
    pub fn render_metrics(&self) -> String {
        let connections = self.admission.connections.used() as u32;
        self.metrics.render(connections)
    }
}
