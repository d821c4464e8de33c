//! Recognises the error page that a reverse proxy sends when it cannot reach the server.

use std::task::{Context, Poll};

use tonic::Status;
use tonic::body::Body;
use tonic::codegen::http::{Request, Response, StatusCode};
use tonic::codegen::{BoxFuture, Service, StdError};
use tonic::transport::Channel;

/// The HTTP statuses that gRPC's specification maps to `UNAVAILABLE`.
const UNAVAILABLE_STATUSES: [StatusCode; 4] = [
    StatusCode::TOO_MANY_REQUESTS,
    StatusCode::BAD_GATEWAY,
    StatusCode::SERVICE_UNAVAILABLE,
    StatusCode::GATEWAY_TIMEOUT,
];

/// A proxy could not forward a call, for example while the server behind it restarts.
#[derive(Debug, thiserror::Error)]
#[error("its proxy answered {0}")]
pub(super) struct ProxyError(StatusCode);

/// A channel that turns a proxy's error page into a [`ProxyError`]. Otherwise tonic would read the
/// page as a gRPC message and report `INTERNAL`, where callers expect `UNAVAILABLE` for an outage.
pub(super) struct ProxyAwareChannel(pub Channel);

impl Service<Request<Body>> for ProxyAwareChannel {
    type Response = Response<Body>;
    type Error = StdError;
    type Future = BoxFuture<Self::Response, Self::Error>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        self.0.poll_ready(context).map_err(Into::into)
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let sent = self.0.call(request);
        Box::pin(async move {
            let response = sent.await?;
            if UNAVAILABLE_STATUSES.contains(&response.status())
                && !response.headers().contains_key(Status::GRPC_STATUS)
            {
                return Err(ProxyError(response.status()).into());
            }
            Ok(response)
        })
    }
}
