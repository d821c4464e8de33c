//! gRPC-Web on the same port, for the pages that the operator allows.

use std::time::Duration;

use anyhow::Context;
use hyper::header::{HeaderName, HeaderValue};
use hyper::{Method, Request};
use tonic::body::Body;
use tonic_web::GrpcWebLayer;
use tower::{Layer, ServiceExt};
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::router::{Routed, Router};

const SENT: [&str; 5] = [
    "authorization",
    "content-type",
    "grpc-timeout",
    "x-grpc-web",
    "x-user-agent",
];
/// A refusal comes in the response's headers, which a page can read only if they are named.
const READ: [&str; 3] = ["grpc-status", "grpc-message", "grpc-status-details-bin"];
const PREFLIGHT_KEPT: Duration = Duration::from_secs(60 * 60);

pub(super) struct Web(CorsLayer);

impl Web {
    /// `None` if no origin is allowed.
    pub fn new(origins: &[String]) -> anyhow::Result<Option<Self>> {
        let allowed = match origins {
            [] => return Ok(None),
            _ if origins.iter().any(|origin| origin == "*") => AllowOrigin::any(),
            _ => AllowOrigin::list(
                origins
                    .iter()
                    .map(|text| origin(text))
                    .collect::<Result<Vec<_>, _>>()?,
            ),
        };
        let cors = CorsLayer::new()
            .allow_origin(allowed)
            .allow_methods([Method::POST])
            .allow_headers(SENT.map(HeaderName::from_static))
            .expose_headers(READ.map(HeaderName::from_static))
            .max_age(PREFLIGHT_KEPT);
        Ok(Some(Self(cors)))
    }

    /// Plain gRPC passes through unchanged.
    pub fn route(&self, router: &Router, request: Request<Body>) -> Routed {
        let router = router.clone();
        let grpc = tower::service_fn(move |request| router.route(request));
        Box::pin(
            self.0
                .layer(GrpcWebLayer::new().layer(grpc))
                .oneshot(request),
        )
    }
}

/// As a browser sends it: in lower case, and without its scheme's usual port.
fn origin(text: &str) -> anyhow::Result<HeaderValue> {
    let lower = text.trim().trim_end_matches('/').to_ascii_lowercase();
    let usual_port = if lower.starts_with("https://") {
        ":443"
    } else {
        ":80"
    };
    let plain = lower.strip_suffix(usual_port).unwrap_or(&lower);
    let has_only_a_host = plain
        .split_once("://")
        .is_some_and(|(_, host)| !host.is_empty() && !host.contains(['/', '*']));
    let value = HeaderValue::from_str(plain)
        .ok()
        .filter(|_| has_only_a_host);
    value.with_context(|| {
        format!("{text:?} is no origin; write one such as https://games.example, or *")
    })
}
