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
use sweepers_api::pb::player_service_server::PlayerServiceServer;
use sweepers_api::pb::world_service_server::{self, WorldServiceServer};
use tokio::sync::watch;
use tokio::time::{Instant, timeout};
use tonic::body::Body;
use tonic::codec::CompressionEncoding;
use tonic::server::NamedService;
use tonic::{Code, Status};
use tonic_health::pb::health_server::HealthServer;
use tower::util::BoxCloneSyncService;
use tower::{Service as _, ServiceExt};

use super::deadline::{self, Limited};
use super::health::Health;
use crate::errors;
use crate::identity::Connection;
use crate::rpc::Service;

/// Bounds a request whose body never arrives. It does not apply to a stream's messages.
const CALL_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) type Routed = BoxFuture<'static, Result<Response<Body>, Infallible>>;
type Boxed = BoxCloneSyncService<Request<Body>, Response<Body>, Infallible>;

pub(crate) struct Services {
    service: Arc<Service>,
    game: GameServiceServer<Service>,
    world: WorldServiceServer<Service>,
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
    pub fn new(service: Arc<Service>, is_serving: watch::Receiver<bool>) -> anyhow::Result<Self> {
        let max_bytes = service.limits.config.max_request_bytes;
        // tonic's servers have these methods, but no trait for them.
        macro_rules! reading {
            ($server:expr) => {
                $server
                    .accept_compressed(CompressionEncoding::Gzip)
                    .max_decoding_message_size(max_bytes)
            };
        }
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(pb::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
        };
        let others = vec![
            named(reading!(PlayerServiceServer::from_arc(service.clone()))),
            named(reading!(AdminServiceServer::from_arc(service.clone()))),
            named(reading!(HealthServer::new(Health(is_serving)))),
            named(reading!(reflection().build_v1()?)),
            named(reading!(reflection().build_v1alpha()?)),
        ];
        let game = reading!(GameServiceServer::from_arc(service.clone()));
        let world = reading!(WorldServiceServer::from_arc(service.clone()));
        Ok(Self {
            service,
            game,
            world,
            others,
        })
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
            (world_service_server::SERVICE_NAME, "WatchWorld") => {
                self.service.clone().watch_world(request).map(Ok).boxed()
            }
            (world_service_server::SERVICE_NAME, _) => self.world.clone().call(request),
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
        let own_timeout = match deadline::timeout(request.headers()) {
            Ok(own_timeout) => own_timeout,
            Err(refusal) => return refuse(refusal),
        };
        let deadline = own_timeout.and_then(|own| Instant::now().checked_add(own));
        let patience = own_timeout.map_or(CALL_TIMEOUT, |own| own.min(CALL_TIMEOUT));
        let (services, answered) = (services.clone(), timeout(patience, services.call(request)));
        Box::pin(answered.map(move |answered| {
            let Service {
                limits, metrics, ..
            } = &*services.service;
            let refusal = match (answered, deadline) {
                (Ok(Ok(response)), _) if is_too_large(&response) => {
                    errors::too_large(limits.config.max_request_bytes)
                }
                (Ok(Ok(response)), None) => return Ok(response),
                (Ok(Ok(response)), Some(at)) => {
                    return Ok(response.map(|body| Body::new(Limited::new(body, at))));
                }
                (Err(_), _) if patience < CALL_TIMEOUT => errors::past_deadline(),
                (Err(_), _) => errors::too_slow(CALL_TIMEOUT),
            };
            metrics.refused(&refusal);
            Ok(refusal.into_http())
        }))
    }
}

fn refuse(status: Status) -> Routed {
    Box::pin(std::future::ready(Ok(status.into_http())))
}

/// Whether tonic refused a request for its size, as it came or once unpacked. Unlike the server's
/// own refusals, those have no details.
fn is_too_large(response: &Response<Body>) -> bool {
    let code = response
        .headers()
        .get(Status::GRPC_STATUS)
        .map(|code| Code::from_bytes(code.as_bytes()));
    matches!(code, Some(Code::OutOfRange | Code::ResourceExhausted))
        && !response.headers().contains_key(Status::GRPC_STATUS_DETAILS)
}
