//! Serves browsers on the gRPC port: the page, and gRPC-Web for it and for pages from the origins
//! that the operator allows.

use std::future::ready;
use std::time::Duration;

use anyhow::Context;
use hyper::header::{HeaderName, HeaderValue};
use hyper::{Method, Request, StatusCode};
use tonic::body::Body;
use tonic_web::GrpcWebLayer;
use tower::{Layer, ServiceExt};
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::hosts::AllowedHosts;
use super::page::{Page, text_response};
use super::router::{ResponseFuture, Router};
use crate::config::Config;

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
const UNKNOWN_HOST: &str = "This server does not know that host name. \
    If it is behind a proxy or a tunnel, start it with --public-address.";

/// The part of the port that browsers use.
pub(super) struct Web {
    /// `None` if the operator has turned the page off.
    page: Option<Page>,
    hosts: AllowedHosts,
    cors: CorsLayer,
}

impl Web {
    /// Returns `None` if there is no page and no other origin is allowed, which turns gRPC-Web off.
    pub fn new(config: &Config) -> anyhow::Result<Option<Self>> {
        let page = if config.switches.no_page {
            None
        } else {
            Some(Page::new()?)
        };
        if page.is_none() && config.web_origin.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self {
            page,
            hosts: AllowedHosts::new(config),
            cors: cors_layer(&config.web_origin)?,
        }))
    }

    /// Answers a GET or HEAD request with a file of the page.
    pub fn serve_page(&self, router: &Router, request: &Request<Body>) -> ResponseFuture {
        if let Err(refusal) = &router.services {
            router.connection.drain();
            return refuse(StatusCode::SERVICE_UNAVAILABLE, refusal.message());
        }
        let Some(page) = &self.page else {
            return refuse(StatusCode::NOT_FOUND, "This server has no page.");
        };
        if !self.hosts.allows(request) {
            return refuse(StatusCode::FORBIDDEN, UNKNOWN_HOST);
        }
        router.connection.record_call();
        Box::pin(ready(Ok(page.respond(request))))
    }

    /// Translates a gRPC-Web call to gRPC, and answers with CORS headers.
    pub fn route(&self, router: &Router, request: Request<Body>) -> ResponseFuture {
        if !self.hosts.allows(&request) {
            return refuse(StatusCode::FORBIDDEN, UNKNOWN_HOST);
        }
        let router = router.clone();
        let grpc = tower::service_fn(move |request| router.route(request));
        Box::pin(
            self.cors
                .layer(GrpcWebLayer::new().layer(grpc))
                .oneshot(request),
        )
    }
}

/// Refuses a request with an HTTP error and a line of text.
pub(super) fn refuse(status: StatusCode, text: &str) -> ResponseFuture {
    Box::pin(ready(Ok(text_response(status, text))))
}

/// Tells browsers which other origins may call. The server's own page needs no such permission.
fn cors_layer(origins: &[String]) -> anyhow::Result<CorsLayer> {
    let allowed = if origins.iter().any(|origin| origin == "*") {
        AllowOrigin::any()
    } else {
        let parsed = origins.iter().map(|text| parse_origin(text));
        AllowOrigin::list(parsed.collect::<Result<Vec<_>, _>>()?)
    };
    Ok(CorsLayer::new()
        .allow_origin(allowed)
        .allow_methods([Method::POST])
        .allow_headers(ALLOWED_REQUEST_HEADERS.map(HeaderName::from_static))
        .expose_headers(EXPOSED_RESPONSE_HEADERS.map(HeaderName::from_static))
        .max_age(PREFLIGHT_MAX_AGE))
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
