//! Takes each request to its service.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use hyper::{Request, Response};
use sweepers_api::pb;
use sweepers_api::pb::admin_service_server::AdminServiceServer;
use sweepers_api::pb::game_service_server::{self, GameServiceServer};
use tokio::time::timeout;
use tonic::body::Body;
use tonic::server::NamedService;
use tonic::{Code, Status};
use tonic_health::server::{HealthReporter, HealthService};
use tower::util::BoxCloneSyncService;
use tower::{Service as _, ServiceExt};

use crate::errors;
use crate::identity::Connection;
use crate::service::Service;

/// Bounds a request whose body never arrives. It does not apply to a stream's messages.
const CALL_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) type Routed = BoxFuture<'static, Result<Response<Body>, Infallible>>;
type Boxed = BoxCloneSyncService<Request<Body>, Response<Body>, Infallible>;

pub(crate) struct Services {
    service: Arc<Service>,
    game: GameServiceServer<Service>,
    others: Vec<(&'static str, Boxed)>,
}

fn named<S>(service: S) -> (&'static str, Boxed)
where
    S: tower::Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send>,
    S: NamedService + Clone + Send + Sync + 'static,
{
    (S::NAME, Boxed::new(service))
}

impl Services {
    pub fn new(service: Arc<Service>, health: &HealthReporter) -> anyhow::Result<Self> {
        let max_bytes = service.limits.config.max_request_bytes;
        let health = HealthService::from_health_reporter(health.clone());
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(pb::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let others = vec![
            named(AdminServiceServer::from_arc(service.clone()).max_decoding_message_size(max_bytes)),
            named(
                tonic_health::pb::health_server::HealthServer::new(health)
                    .max_decoding_message_size(max_bytes),
            ),
            named(reflection().build_v1()?.max_decoding_message_size(max_bytes)),
            named(reflection().build_v1alpha()?.max_decoding_message_size(max_bytes)),
        ];
        let game = GameServiceServer::from_arc(service.clone()).max_decoding_message_size(max_bytes);
        Ok(Self { service, game, others })
    }

    fn call(&self, request: Request<Body>) -> Routed {
        let path = request.uri().path().trim_start_matches('/');
        match path.split_once('/').unwrap_or_default() {
            (game_service_server::SERVICE_NAME, "Watch") => {
                self.service.clone().watch(request).map(Ok).boxed()
            }
            (game_service_server::SERVICE_NAME, "GetReplay") => {
                self.service.clone().get_replay(request).map(Ok).boxed()
            }
            (game_service_server::SERVICE_NAME, _) => self.game.clone().call(request),
            (name, _) => match self.others.iter().find(|(known, _)| *known == name) {
                Some((_, service)) => service.clone().oneshot(request).boxed(),
                None => refuse(Status::unimplemented("this server has no such service")),
            },
        }
    }
}

/// One connection's way to the services.
#[derive(Clone)]
pub(super) struct Router {
    pub connection: Arc<Connection>,
    /// A connection over the limit gets only the refusal.
    pub services: Result<Arc<Services>, Status>,
}

impl Router {
    pub fn route(&self, mut request: Request<Body>) -> Routed {
        let services = match &self.services {
            Ok(services) => services,
            Err(refusal) => {
                self.connection.drain();
                return refuse(refusal.clone());
            }
        };
        self.connection.note_call();
        request.extensions_mut().insert(self.connection.clone());
        let (services, answered) = (services.clone(), timeout(CALL_TIMEOUT, services.call(request)));
        Box::pin(answered.map(move |answered| {
            let Service { limits, metrics, .. } = &*services.service;
            let refusal = match answered {
                Ok(Ok(response)) if !is_too_large(&response) => return Ok(response),
                Ok(_) => errors::too_large(limits.config.max_request_bytes),
                Err(_) => errors::too_slow(CALL_TIMEOUT),
            };
            metrics.refused(&refusal);
            Ok(refusal.into_http())
        }))
    }
}

fn refuse(status: Status) -> Routed {
    Box::pin(std::future::ready(Ok(status.into_http())))
}

/// Only tonic's check of a request's size gives this code.
fn is_too_large(response: &Response<Body>) -> bool {
    let code = response.headers().get(Status::GRPC_STATUS).map(|code| Code::from_bytes(code.as_bytes()));
    code == Some(Code::OutOfRange)
}
