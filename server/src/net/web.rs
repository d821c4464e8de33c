//! Serves gRPC-Web on the gRPC port, to pages from the origins that the operator allows.

use std::time::Duration;

use anyhow::Context;
use hyper::header::{HeaderName, HeaderValue};
use hyper::{Method, Request};
use tonic::body::Body;
use tonic_web::GrpcWebLayer;
use tower::{Layer, ServiceExt};
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::router::{ResponseFuture, Router};

const ALLOWED_REQUEST_HEADERS: [&str; 5] = [
    "authorization",
    "content-type",
    "grpc-timeout",
    "x-grpc-web",
    "x-user-agent",
];
/// A refusal comes in these response headers, which a page can read only if CORS names them.
const EXPOSED_RESPONSE_HEADERS: [&str; 3] =
    ["grpc-status", "grpc-message", "grpc-status-details-bin"];
const PREFLIGHT_MAX_AGE: Duration = Duration::from_secs(60 * 60);

/// Translates gRPC-Web to gRPC, and answers with CORS headers.
pub(super) struct GrpcWeb(CorsLayer);

impl GrpcWeb {
    /// Returns `None` if no origin is allowed, which turns gRPC-Web off.
    pub fn new(origins: &[String]) -> anyhow::Result<Option<Self>> {
        let allowed = match origins {
            [] => return Ok(None),
            _ if origins.iter().any(|origin| origin == "*") => AllowOrigin::any(),
            _ => AllowOrigin::list(
                origins
                    .iter()
                    .map(|text| parse_origin(text))
                    .collect::<Result<Vec<_>, _>>()?,
            ),
        };
        let cors = CorsLayer::new()
            .allow_origin(allowed)
            .allow_methods([Method::POST])
            .allow_headers(ALLOWED_REQUEST_HEADERS.map(HeaderName::from_static))
            .expose_headers(EXPOSED_RESPONSE_HEADERS.map(HeaderName::from_static))
            .max_age(PREFLIGHT_MAX_AGE);
        Ok(Some(Self(cors)))
    }

    /// Routes a request of either kind. Plain gRPC passes through unchanged.
    pub fn route(&self, router: &Router, request: Request<Body>) -> ResponseFuture {
        let router = router.clone();
        let grpc = tower::service_fn(move |request| router.route(request));
        Box::pin(
            self.0
                .layer(GrpcWebLayer::new().layer(grpc))
                .oneshot(request),
        )
    }
}

/// Validates an origin, and spells it as a browser does: in lower case, and without its scheme's
/// default port.
fn parse_origin(text: &str) -> anyhow::Result<HeaderValue> {
    let lower = text.trim().trim_end_matches('/').to_ascii_lowercase();
    let default_port = if lower.starts_with("https://") {
        ":443"
    } else {
        ":80"
    };
    let origin = lower.strip_suffix(default_port).unwrap_or(&lower);
    let has_only_a_host = origin
        .split_once("://")
        .is_some_and(|(_, host)| !host.is_empty() && !host.contains(['/', '*']));
    let value = HeaderValue::from_str(origin)
        .ok()
        .filter(|_| has_only_a_host);
    value.with_context(|| {
        format!("{text:?} is no origin; write one such as https://games.example, or *")
    })
}
