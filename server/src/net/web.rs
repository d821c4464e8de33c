//! Serves browsers on the gRPC port: the page, and gRPC-Web for it and for pages from the origins
//! that the operator allows.

use std::future::ready;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use hyper::header::{HeaderName, HeaderValue};
use hyper::{Method, Request, StatusCode};
use sweepers_api::pb;
use sweepers_game::RoomName;
use tokio::time::timeout;
use tonic::body::Body;
use tonic_web::GrpcWebLayer;
use tower::{Layer, ServiceExt};
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::hosts::AllowedHosts;
use super::page::{Page, text_response};
use super::preview::{Preview, linked_room};
use super::router::{ResponseFuture, Router};
use crate::config::Config;
use crate::rpc::Service;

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
/// A player waits for the preview too, so a busy database gets no longer than this to find the room.
const PREVIEW_TIMEOUT: Duration = Duration::from_millis(200);
const UNKNOWN_HOST: &str = "This server does not know that host name. \
    If it is behind a proxy or a tunnel, start it with --public-address.";

/// The part of the port that browsers use.
pub(super) struct Web {
    /// `None` if the operator has turned the page off.
    page: Option<Arc<Page>>,
    hosts: AllowedHosts,
    cors: CorsLayer,
}

impl Web {
    /// Returns `None` if there is no page and no other origin is allowed, which turns gRPC-Web off.
    pub fn new(config: &Config) -> anyhow::Result<Option<Self>> {
        let page = if config.switches.no_page {
            None
        } else {
            Some(Arc::new(Page::new()?))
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
    pub fn serve_page(&self, router: &Router, mut request: Request<Body>) -> ResponseFuture {
        let service = match &router.services {
            Ok(services) => services.service.clone(),
            Err(refusal) => {
                router.connection.drain();
                return refuse(StatusCode::SERVICE_UNAVAILABLE, refusal.message());
            }
        };
        let Some(page) = self.page.clone() else {
            return refuse(StatusCode::NOT_FOUND, "This server has no page.");
        };
        if !self.hosts.allows(&request) {
            return refuse(StatusCode::FORBIDDEN, UNKNOWN_HOST);
        }
        router.connection.record_call();
        request.extensions_mut().insert(router.connection.clone());
        Box::pin(async move {
            let is_head = request.method() == Method::HEAD;
            let mut response = match linked_room(request.uri().path()) {
                Some(room) => page.respond_with_preview(&preview(&service, request, &room).await),
                None => page.respond(&request),
            };
            if is_head {
                *response.body_mut() = Body::empty();
            }
            Ok(response)
        })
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

/// The preview of a room's link. It tells no more than `ListRooms` would tell the same caller.
async fn preview(service: &Service, request: Request<Body>, room: &RoomName) -> Preview {
    let request = tonic::Request::from_http(request.map(|_| pb::ListRoomsRequest::default()));
    match timeout(PREVIEW_TIMEOUT, service.listed_room(request, room)).await {
        Ok(Ok(Some(settings))) => Preview::of_listed_room(room, &settings),
        _ => Preview::of_any_room(),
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
