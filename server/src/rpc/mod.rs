//! The gRPC services. Every call is admitted and measured here, then handled by its request type.

mod admin;
mod catalog;
mod daily;
mod erasure;
mod fields;
mod gate;
mod guests;
mod heartbeat;
mod in_room;
mod player_ids;
mod players;
mod replay;
mod routes;
mod sanctions;
mod search;
mod statistics;
mod streams;
mod world;

use std::sync::Arc;
use std::time::Instant;

use futures_util::future::BoxFuture;
use sweepers_api::Call;
use sweepers_api::pb::{WatchRequest, WatchWorldRequest};
use sweepers_game::{Identity, RoomName};
use sweepers_limits::KeyedSemaphore;
use tokio_util::sync::CancellationToken;
use tonic::{Request, Status};

pub(crate) use gate::Gate;
pub(crate) use guests::Guests;

use crate::cluster::{self, Cluster, Node};
use crate::config::Switches;
use crate::db::LogName;
use crate::errors;
use crate::heartbeats::Heartbeats;
use crate::identity::{Caller, Peer};
use crate::limits::Limits;
use crate::matchmaking::Matchmaking;
use crate::metrics::Metrics;
use crate::online::OnlineRegistry;
use crate::queries::Store;
use crate::rooms::{Eraser, RoomHandle, Rooms};
use crate::world::World;
use gate::Operator;
use streams::Streamed;

/// Of the target of an operator's call.
const LOGGED_CHARACTERS: usize = 300;

/// A call that any node answers by itself.
trait Handle<Reply> {
    fn handle(
        self,
        service: &Service,
        caller: Caller,
    ) -> impl Future<Output = Result<Reply, Status>> + Send;
}

/// A call for one room.
trait HandleInRoom<Reply>: Forward<Reply> {
    fn handle(self, visit: Visit<'_>) -> impl Future<Output = Result<Reply, Status>> + Send;
}

/// A call that needs the admin token.
trait Operate<Reply> {
    /// Whom or what it is about, for the log.
    fn target(&self) -> String;

    fn operate(
        self,
        service: &Service,
        operator: Operator,
    ) -> impl Future<Output = Result<Reply, Status>> + Send;
}

/// How a call goes to another node.
trait Forward<Reply>: Call {
    fn forward(
        self,
        service: &Service,
        node: Arc<Node>,
        caller: Caller,
    ) -> impl Future<Output = Result<Reply, Status>> + Send;
}

impl<R: Call<Reply = Reply>, Reply: prost::Message> Forward<Reply> for R {
    async fn forward(self, _: &Service, node: Arc<Node>, caller: Caller) -> Result<Reply, Status> {
        node.forward(
            self,
            caller.token.map(|token| token.reveal()),
            caller.peer.address,
        )
        .await
    }
}

macro_rules! relayed {
    ($($request:ty),*) => {$(
        impl Forward<Streamed> for $request {
            async fn forward(self, service: &Service, node: Arc<Node>, caller: Caller) -> Result<Streamed, Status> {
                let relayed = cluster::relay(service.limits.clone(), service.stopping.clone(), node, self, caller);
                Ok(Streamed(Box::pin(relayed.await?)))
            }
        }
    )*};
}

relayed!(WatchRequest, WatchWorldRequest);

/// A caller at a room.
struct Visit<'a> {
    name: &'a RoomName,
    guests: &'a Guests,
    heartbeats: &'a Arc<Heartbeats>,
    limits: &'a Limits,
    metrics: &'a Metrics,
    store: &'a Store,
    switches: Switches,
    room: RoomHandle,
    caller: Caller,
}

/// The parts that handlers use.
#[derive(Clone)]
pub(crate) struct Service {
    pub gate: Arc<Gate>,
    pub guests: Arc<Guests>,
    pub heartbeats: Arc<Heartbeats>,
    pub rooms: Arc<Rooms>,
    pub matchmaking: Arc<Matchmaking>,
    pub world: Arc<World>,
    pub eraser: Arc<Eraser>,
    pub online: Arc<OnlineRegistry>,
    pub switches: Switches,
    /// `None` unless other nodes may share the store.
    pub cluster: Option<Arc<Cluster>>,
    pub store: Arc<Store>,
    pub limits: Arc<Limits>,
    pub metrics: Arc<Metrics>,
    pub stopping: CancellationToken,
    /// Lets one call at a time count a player's games.
    pub counting: Arc<KeyedSemaphore<Identity>>,
}

impl Service {
    /// Checks a call's address, token, bans and invitation. Returns its message and who sent it.
    async fn admit<R: Call>(&self, request: Request<R>) -> Result<(R, Caller), Status> {
        let (metadata, extensions, mut message) = request.into_parts();
        let caller = self.gate.admit(&metadata, &extensions)?;
        let room = message.room_mut().map(|room| room.as_str());
        self.guests.check(&caller, &metadata, room).await?;
        Ok((message, caller))
    }

    async fn anywhere<R: Call + Handle<Reply>, Reply>(
        &self,
        request: Request<R>,
    ) -> Result<Reply, Status> {
        let (message, caller) = self.admit(request).await?;
        message.handle(self, caller).await
    }

    async fn without_invitation<R: Handle<Reply>, Reply>(
        &self,
        request: Request<R>,
    ) -> Result<Reply, Status> {
        let caller = self.gate.admit(request.metadata(), request.extensions())?;
        self.guests.check_secret(request.metadata())?;
        request.into_inner().handle(self, caller).await
    }

    async fn for_operator<R: Operate<Reply>, Reply>(
        &self,
        request: Request<R>,
    ) -> Result<Reply, Status> {
        let operator = self
            .gate
            .admit_operator(request.metadata(), request.extensions())?;
        let (address, is_forwarded, message) = (
            operator.peer.address,
            operator.peer.is_forwarded,
            request.into_inner(),
        );
        let (call, target) = (
            std::any::type_name::<R>()
                .rsplit(':')
                .next()
                .map(|it| it.trim_end_matches("Request")),
            String::from_iter(message.target().chars().take(LOGGED_CHARACTERS)),
        );
        let result = message.operate(self, operator).await;
        if !is_forwarded {
            let refused = result.as_ref().err().and_then(sweepers_api::reason);
            tracing::info!(call, ?target, %address, refused, "the operator made a call");
        }
        result
    }

    async fn in_room<R: HandleInRoom<Reply>, Reply>(
        &self,
        request: Request<R>,
    ) -> Result<Reply, Status> {
        let (message, caller) = self.admit(request).await?;
        self.visit(message, caller).await
    }

    /// Takes a call to its room, on whichever node that is.
    async fn visit<R: HandleInRoom<Reply>, Reply>(
        &self,
        mut message: R,
        caller: Caller,
    ) -> Result<Reply, Status> {
        let name =
            RoomName::new(message.room_mut().map_or("", |room| room)).map_err(errors::invalid)?;
        if self.cluster.is_none() {
            return self.here(&name, message, caller).await;
        }
        let call = |owner| -> BoxFuture<_> {
            match owner {
                Some(node) => Box::pin(message.clone().forward(self, node, caller.clone())),
                None => Box::pin(self.here(&name, message.clone(), caller.clone())),
            }
        };
        Box::pin(self.at_room(&name, &caller.peer, call)).await
    }

    async fn here<R: HandleInRoom<Reply>, Reply>(
        &self,
        name: &RoomName,
        message: R,
        caller: Caller,
    ) -> Result<Reply, Status> {
        let room = self.rooms.find(name).await?;
        let Self {
            guests,
            heartbeats,
            limits,
            metrics,
            store,
            switches,
            ..
        } = self;
        message
            .handle(Visit {
                name,
                guests,
                heartbeats,
                limits,
                metrics,
                store,
                switches: *switches,
                room,
                caller,
            })
            .await
    }

    async fn at_room<Reply, Calling: Future<Output = Result<Reply, Status>>>(
        &self,
        name: &RoomName,
        peer: &Peer,
        call: impl Fn(Option<Arc<Node>>) -> Calling,
    ) -> Result<Reply, Status> {
        self.at_owner(&name.into(), peer, || self.rooms.is_loaded(name), call)
            .await
    }

    /// Makes `call` on the node that owns a name, which is `None` for this one.
    async fn at_owner<Reply, Calling: Future<Output = Result<Reply, Status>>>(
        &self,
        name: &LogName,
        peer: &Peer,
        is_here: impl Fn() -> bool,
        call: impl Fn(Option<Arc<Node>>) -> Calling,
    ) -> Result<Reply, Status> {
        match &self.cluster {
            Some(cluster) => cluster.route(name, peer, is_here, call).await,
            None => call(None).await,
        }
    }

    fn finish<T>(
        &self,
        method: &'static str,
        started: Instant,
        result: Result<T, Status>,
    ) -> Result<T, Status> {
        self.metrics.called(method, started.elapsed());
        result.inspect_err(|refusal| {
            self.metrics.refused(refusal);
            // Not the message, which can hold an unlisted room's name.
            tracing::debug!(method, code = ?refusal.code(), reason = sweepers_api::reason(refusal), "refused a call");
        })
    }
}
