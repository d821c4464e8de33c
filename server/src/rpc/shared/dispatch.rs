//! Takes a call from tonic to its handler: admits it, finds the node that should answer it, and
//! records it in the metrics.

use std::sync::Arc;
use std::time::Instant;

use sweepers_api::Call;
use sweepers_api::pb::{WatchRequest, WatchWorldRequest};
use sweepers_game::RoomName;
use tonic::{Request, Status};

use super::streams::EncodedStream;
use crate::cluster::{self, Node};
use crate::db::LogName;
use crate::identity::{Caller, Peer};
use crate::rpc::Service;

/// Implements one of tonic's service traits for [`Service`] from a table of its methods.
///
/// The line `fn join(JoinRequest) -> JoinResponse = handle_in_room;` makes a method `join` that
/// passes its request to `Service::handle_in_room` and records the outcome in the metrics.
macro_rules! grpc_service {
    ($service:path { $(fn $method:ident($request:ty) -> $reply:ty = $dispatch:ident;)* }) => {
        #[tonic::async_trait]
        impl $service for $crate::rpc::Service {
            $(async fn $method(
                &self,
                request: tonic::Request<$request>,
            ) -> Result<tonic::Response<$reply>, tonic::Status> {
                let started = std::time::Instant::now();
                let result = self.$dispatch(request).await;
                self.record_call(stringify!($method), started, &result);
                result.map(tonic::Response::new)
            })*
        }
    };
}
pub(crate) use grpc_service;

/// The handler of a request that runs on whichever node receives it.
pub(crate) trait Handle<Reply> {
    fn handle(
        self,
        service: &Service,
        caller: Caller,
    ) -> impl Future<Output = Result<Reply, Status>> + Send;
}

/// A request that can be passed on to another node of the cluster.
pub(crate) trait Forward<Reply>: Call {
    fn forward(
        self,
        service: &Service,
        node: Arc<Node>,
        caller: Caller,
    ) -> impl Future<Output = Result<Reply, Status>> + Send;
}

/// A request with a single reply is simply repeated on the other node.
impl<R: Call<Reply = Reply>, Reply: prost::Message> Forward<Reply> for R {
    async fn forward(self, _: &Service, node: Arc<Node>, caller: Caller) -> Result<Reply, Status> {
        node.forward(self, caller.revealed_token(), caller.peer.address)
            .await
    }
}

impl Forward<EncodedStream> for WatchRequest {
    async fn forward(
        self,
        service: &Service,
        node: Arc<Node>,
        caller: Caller,
    ) -> Result<EncodedStream, Status> {
        let limits = service.limits.clone();
        let feed = cluster::relay(limits, service.stopping.clone(), node, self, caller).await?;
        Ok(EncodedStream(Box::pin(feed)))
    }
}

impl Forward<EncodedStream> for WatchWorldRequest {
    async fn forward(
        self,
        service: &Service,
        node: Arc<Node>,
        caller: Caller,
    ) -> Result<EncodedStream, Status> {
        let limits = service.limits.clone();
        let feed = cluster::relay(limits, service.stopping.clone(), node, self, caller).await?;
        Ok(EncodedStream(Box::pin(feed)))
    }
}

impl Service {
    /// Checks a call's address, token, bans and invitation. Returns its message and who sent it.
    pub async fn admit<R: Call>(&self, request: Request<R>) -> Result<(R, Caller), Status> {
        let (metadata, extensions, mut message) = request.into_parts();
        let caller = self.gate.admit(&metadata, &extensions)?;
        let room = message.room_mut().map(|room| room.as_str());
        self.guests.check(&caller, &metadata, room).await?;
        Ok((message, caller))
    }

    /// Admits a call and runs its handler on this node.
    pub async fn handle_locally<R: Call + Handle<Reply>, Reply>(
        &self,
        request: Request<R>,
    ) -> Result<Reply, Status> {
        let (message, caller) = self.admit(request).await?;
        message.handle(self, caller).await
    }

    /// Like [`Self::handle_locally`], for a call that reveals nothing about the server and so needs
    /// no invitation.
    pub async fn handle_without_invitation<R: Handle<Reply>, Reply>(
        &self,
        request: Request<R>,
    ) -> Result<Reply, Status> {
        let caller = self.gate.admit(request.metadata(), request.extensions())?;
        self.guests.check_secret(request.metadata())?;
        request.into_inner().handle(self, caller).await
    }

    /// Runs `call` with the node that owns the room, the world or the queue called `name`.
    ///
    /// `call` gets `None` if the owner is this node, as it always is without a cluster. `is_here`
    /// says whether the actor is already running on this node, which saves looking up its owner.
    pub async fn call_owner<Reply, Fut: Future<Output = Result<Reply, Status>>>(
        &self,
        name: &LogName,
        peer: &Peer,
        is_here: impl Fn() -> bool,
        call: impl Fn(Option<Arc<Node>>) -> Fut,
    ) -> Result<Reply, Status> {
        match &self.cluster {
            Some(cluster) => cluster.route(name, peer, is_here, call).await,
            None => call(None).await,
        }
    }

    /// [`Self::call_owner`] for a room.
    pub async fn call_room_owner<Reply, Fut: Future<Output = Result<Reply, Status>>>(
        &self,
        name: &RoomName,
        peer: &Peer,
        call: impl Fn(Option<Arc<Node>>) -> Fut,
    ) -> Result<Reply, Status> {
        let is_here = || self.rooms.is_loaded(name);
        self.call_owner(&name.into(), peer, is_here, call).await
    }

    /// Records how long a call took and, if it was refused, why.
    pub fn record_call<T>(
        &self,
        method: &'static str,
        started: Instant,
        result: &Result<T, Status>,
    ) {
        self.metrics.record_call(method, started.elapsed());
        if let Err(refusal) = result {
            self.metrics.record_refusal(refusal);
            // The message is not logged, because it can hold an unlisted room's name.
            tracing::debug!(
                method,
                code = ?refusal.code(),
                reason = sweepers_api::reason(refusal),
                "refused a call"
            );
        }
    }
}
