//! gRPC's standard health service.
//!
//! tonic's own implementation refuses to watch an unknown service, where the protocol asks for
//! `SERVICE_UNKNOWN`.

use futures_util::stream::BoxStream;
use futures_util::{StreamExt, stream};
use sweepers_api::pb::{
    admin_service_server, coach_service_server, game_service_server, player_service_server,
    world_service_server,
};
use tokio::sync::watch;
use tokio_stream::wrappers::WatchStream;
use tonic::{Request, Response, Status};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse, health_server};

use crate::errors;

/// Reports the same status for every service: whether the server is serving.
pub(super) struct Health(pub watch::Receiver<bool>);

/// The empty name stands for the whole server.
fn is_known(request: &Request<HealthCheckRequest>) -> bool {
    let known = [
        "",
        game_service_server::SERVICE_NAME,
        player_service_server::SERVICE_NAME,
        coach_service_server::SERVICE_NAME,
        world_service_server::SERVICE_NAME,
        admin_service_server::SERVICE_NAME,
    ];
    known.contains(&request.get_ref().service.as_str())
}

fn report(is_serving: bool) -> HealthCheckResponse {
    let status = if is_serving {
        ServingStatus::Serving
    } else {
        ServingStatus::NotServing
    };
    HealthCheckResponse {
        status: status.into(),
    }
}

#[tonic::async_trait]
impl health_server::Health for Health {
    type WatchStream = BoxStream<'static, Result<HealthCheckResponse, Status>>;

    async fn check(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        if !is_known(&request) {
            return Err(errors::not_found(
                "NO_SUCH_SERVICE",
                "this server has no such service",
            ));
        }
        Ok(Response::new(report(*self.0.borrow())))
    }

    async fn watch(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        let reports = if is_known(&request) {
            WatchStream::new(self.0.clone()).map(report).boxed()
        } else {
            let unknown = HealthCheckResponse {
                status: ServingStatus::ServiceUnknown.into(),
            };
            stream::iter([unknown]).chain(stream::pending()).boxed()
        };
        Ok(Response::new(reports.map(Ok).boxed()))
    }
}
