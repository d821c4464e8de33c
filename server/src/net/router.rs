//! Routes each HTTP request to its gRPC service, and enforces the call's deadline.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use hyper::{Request, Response};
use sweepers_api::pb;
use sweepers_api::pb::admin_service_server::AdminServiceServer;
use sweepers_api::pb::coach_service_server::CoachServiceServer;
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

use super::deadline::{self, DeadlineBody};
use super::health::Health;
use crate::errors;
use crate::identity::Connection;
use crate::rpc::Service;

/// The longest that a call may take to begin its response, even if its request never arrives in
/// full. It does not limit how long a stream lasts.
const CALL_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) type ResponseFuture = BoxFuture<'static, Result<Response<Body>, Infallible>>;
type BoxedService = BoxCloneSyncService<Request<Body>, Response<Body>, Infallible>;

/// Every gRPC service on the port. The two that carry moves are kept unboxed, and the others are
/// found by name.
pub(crate) struct GrpcServices {
    pub service: Arc<Service>,
    game: GameServiceServer<Service>,
    world: WorldServiceServer<Service>,
    other_services: Vec<(&'static str, BoxedService)>,
}

fn boxed_with_name<S>(service: S) -> (&'static str, BoxedService)
where
    S: tower::Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send>,
    S: NamedService + Clone + Send + Sync + 'static,
{
    (S::NAME, BoxedService::new(service))
}

impl GrpcServices {
    pub fn new(service: Arc<Service>, is_serving: watch::Receiver<bool>) -> anyhow::Result<Self> {
        let max_bytes = service.limits.config.max_request_bytes;
        // This is a macro because tonic's generated servers have these methods but no common trait.
        macro_rules! configure {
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
        let other_services = vec![
            boxed_with_name(configure!(PlayerServiceServer::from_arc(service.clone()))),
            boxed_with_name(configure!(CoachServiceServer::from_arc(service.clone()))),
            boxed_with_name(configure!(AdminServiceServer::from_arc(service.clone()))),
            boxed_with_name(configure!(HealthServer::new(Health(is_serving)))),
            boxed_with_name(configure!(reflection().build_v1()?)),
            boxed_with_name(configure!(reflection().build_v1alpha()?)),
        ];
        let game = configure!(GameServiceServer::from_arc(service.clone()));
        let world = configure!(WorldServiceServer::from_arc(service.clone()));
        Ok(Self {
            service,
            game,
            world,
            other_services,
        })
    }

    /// Passes a request to the service that its path names. The three long streams bypass tonic's
    /// generated servers, so that they can share encoded messages.
    fn call(&self, request: Request<Body>) -> ResponseFuture {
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
            (name, _) => match self.other_services.iter().find(|(known, _)| *known == name) {
                Some((_, service)) => service.clone().oneshot(request).boxed(),
                None => refuse(Status::unimplemented("this server has no such service")),
            },
        }
    }
}

/// Routes the requests of one connection.
#[derive(Clone)]
pub(super) struct Router {
    pub connection: Arc<Connection>,
    /// An error for a connection that is over the limit, whose calls all get that error.
    pub services: Result<Arc<GrpcServices>, Status>,
}

impl Router {
    pub fn route(&self, mut request: Request<Body>) -> ResponseFuture {
        let services = match &self.services {
            Ok(services) => services,
            Err(refusal) => {
                self.connection.drain();
                return refuse(refusal.clone());
            }
        };
        self.connection.record_call();
        request.extensions_mut().insert(self.connection.clone());
        let client_timeout = match deadline::client_timeout(request.headers()) {
            Ok(client_timeout) => client_timeout,
            Err(refusal) => return refuse(refusal),
        };
        let deadline = client_timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let time_limit = client_timeout.map_or(CALL_TIMEOUT, |timeout| timeout.min(CALL_TIMEOUT));
        let call = timeout(time_limit, services.call(request));
        let services = services.clone();
        Box::pin(call.map(move |result| {
            let Service {
                limits, metrics, ..
            } = &*services.service;
            let refusal = match result {
                Ok(Ok(response)) if is_too_large(&response) => {
                    errors::too_large(limits.config.max_request_bytes)
                }
                Ok(Ok(response)) => return Ok(with_deadline(response, deadline)),
                Err(_) if time_limit < CALL_TIMEOUT => errors::past_deadline(),
                Err(_) => errors::too_slow(CALL_TIMEOUT),
            };
            metrics.record_refusal(&refusal);
            Ok(refusal.into_http())
        }))
    }
}

/// Makes a response's stream of messages end at the client's deadline, if there is one.
fn with_deadline(response: Response<Body>, deadline: Option<Instant>) -> Response<Body> {
    match deadline {
        Some(deadline) => response.map(|body| Body::new(DeadlineBody::new(body, deadline))),
        None => response,
    }
}

fn refuse(status: Status) -> ResponseFuture {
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
