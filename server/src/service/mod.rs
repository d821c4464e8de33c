//! The gRPC services. Every call is admitted and measured here, then handled by its request type.

mod admin;
mod catalog;
mod gate;
mod in_room;
mod players;
mod replay;
mod streams;

use std::sync::Arc;
use std::time::Instant;

use futures_util::future::BoxFuture;
use sweepers_api::Call;
use sweepers_api::pb::*;
use sweepers_game::RoomName;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status};

pub(crate) use gate::Gate;
pub(crate) use replay::REPLAY_TURNS;

use crate::cluster::{self, Cluster, Node};
use crate::errors;
use crate::identity::{Caller, Peer};
use crate::limits::Limits;
use crate::metrics::Metrics;
use crate::rooms::{RoomHandle, Rooms};
use crate::store::Store;
use gate::Operator;
use streams::Streamed;

/// A call that any node answers by itself.
trait Handle<Reply> {
    fn handle(self, service: &Service, caller: Caller) -> impl Future<Output = Result<Reply, Status>> + Send;
}

/// A call for one room.
trait HandleInRoom<Reply>: Forward<Reply> {
    fn handle(self, visit: Visit<'_>) -> impl Future<Output = Result<Reply, Status>> + Send;
}

/// A call that needs the admin token.
trait Operate<Reply> {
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
        node.forward(self, caller.token.map(|token| token.reveal()), caller.peer.address).await
    }
}

impl Forward<Streamed> for WatchRequest {
    async fn forward(self, service: &Service, node: Arc<Node>, caller: Caller) -> Result<Streamed, Status> {
        let relayed = cluster::relay(service.limits.clone(), service.stopping.clone(), node, self, caller);
        Ok(Streamed(Box::pin(relayed.await?)))
    }
}

/// A caller at a room.
struct Visit<'a> {
    limits: &'a Limits,
    metrics: &'a Metrics,
    store: &'a Store,
    room: RoomHandle,
    caller: Caller,
}

/// The parts that handlers use.
pub(crate) struct Service {
    pub gate: Gate,
    pub rooms: Rooms,
    /// `None` unless other nodes may share the store.
    pub cluster: Option<Arc<Cluster>>,
    pub store: Arc<Store>,
    pub limits: Arc<Limits>,
    pub metrics: Arc<Metrics>,
    pub stopping: CancellationToken,
    /// Has [`REPLAY_TURNS`].
    pub replay_turns: Arc<Semaphore>,
}

impl Service {
    async fn anywhere<R: Handle<Reply>, Reply>(&self, request: Request<R>) -> Result<Reply, Status> {
        let caller = self.gate.admit(request.metadata(), request.extensions())?;
        request.into_inner().handle(self, caller).await
    }

    async fn for_operator<R: Operate<Reply>, Reply>(&self, request: Request<R>) -> Result<Reply, Status> {
        let operator = self.gate.admit_operator(request.metadata(), request.extensions())?;
        request.into_inner().operate(self, operator).await
    }

    async fn in_room<R: HandleInRoom<Reply>, Reply>(&self, request: Request<R>) -> Result<Reply, Status> {
        let caller = self.gate.admit(request.metadata(), request.extensions())?;
        let mut message = request.into_inner();
        let name = RoomName::new(message.room_mut().map_or("", |room| room)).map_err(errors::invalid)?;
        if self.cluster.is_none() {
            return self.here(&name, message, caller).await;
        }
        let call = |owner| -> BoxFuture<_> {
            match owner {
                Some(node) => Box::pin(message.clone().forward(self, node, caller.clone())),
                None => Box::pin(self.here(&name, message.clone(), caller.clone())),
            }
        };
        Box::pin(self.at_owner(&name, &caller.peer, call)).await
    }

    async fn here<R: HandleInRoom<Reply>, Reply>(
        &self,
        name: &RoomName,
        message: R,
        caller: Caller,
    ) -> Result<Reply, Status> {
        let room = self.rooms.find(name).await?;
        message
            .handle(Visit { limits: &self.limits, metrics: &self.metrics, store: &self.store, room, caller })
            .await
    }

    /// Makes `call` on the node that owns a room, which is `None` for this one.
    async fn at_owner<Reply, Calling: Future<Output = Result<Reply, Status>>>(
        &self,
        name: &RoomName,
        peer: &Peer,
        call: impl Fn(Option<Arc<Node>>) -> Calling,
    ) -> Result<Reply, Status> {
        match &self.cluster {
            Some(cluster) => cluster.route(&name.into(), peer, || self.rooms.is_loaded(name), call).await,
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

macro_rules! service {
    ($service:path { $(fn $method:ident($request:ty) -> $reply:ty = $route:ident;)* }) => {
        #[tonic::async_trait]
        impl $service for Service {
            $(async fn $method(&self, request: Request<$request>) -> Result<Response<$reply>, Status> {
                let started = Instant::now();
                let result = self.$route(request).await;
                self.finish(stringify!($method), started, result).map(Response::new)
            })*
        }
    };
}

// Watch and GetReplay are in `streams`.
service!(game_service_server::GameService {
    fn join(JoinRequest) -> JoinResponse = in_room;
    fn open_cell(OpenCellRequest) -> OpenCellResponse = in_room;
    fn flag(FlagRequest) -> FlagResponse = in_room;
    fn play(PlayRequest) -> PlayResponse = in_room;
    fn leave(LeaveRequest) -> LeaveResponse = in_room;
    fn restart(RestartRequest) -> RestartResponse = in_room;
    fn ready(ReadyRequest) -> ReadyResponse = in_room;
    fn pause(PauseRequest) -> PauseResponse = in_room;
    fn use_hint(UseHintRequest) -> UseHintResponse = in_room;
    fn say(SayRequest) -> SayResponse = in_room;
    fn point(PointRequest) -> PointResponse = in_room;
    fn get_room(GetRoomRequest) -> GetRoomResponse = in_room;
    fn start(StartRequest) -> StartResponse = in_room;
    fn update_room(UpdateRoomRequest) -> UpdateRoomResponse = in_room;
    fn lock_room(LockRoomRequest) -> LockRoomResponse = in_room;
    fn remove_player(RemovePlayerRequest) -> RemovePlayerResponse = in_room;
    fn pass_host(PassHostRequest) -> PassHostResponse = in_room;
    fn release_replays(ReleaseReplaysRequest) -> ReleaseReplaysResponse = in_room;

    fn ping(PingRequest) -> PingResponse = anywhere;
    fn create_room(CreateRoomRequest) -> CreateRoomResponse = anywhere;
    fn list_rooms(ListRoomsRequest) -> ListRoomsResponse = anywhere;
    fn list_high_scores(ListHighScoresRequest) -> ListHighScoresResponse = anywhere;
    fn list_replays(ListReplaysRequest) -> ListReplaysResponse = anywhere;
});

service!(player_service_server::PlayerService {
    fn get_profile(GetProfileRequest) -> GetProfileResponse = anywhere;
});

service!(admin_service_server::AdminService {
    fn close_room(CloseRoomRequest) -> CloseRoomResponse = for_operator;
    fn remove_score(RemoveScoreRequest) -> RemoveScoreResponse = for_operator;
    fn ban(BanRequest) -> BanResponse = for_operator;
});

/// Checks a name that the store will look up, such as a table's or a replay's.
fn key(what: &str, text: String) -> Result<String, Status> {
    let plain = text.len() <= 100 && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    if plain {
        Ok(text.to_ascii_lowercase())
    } else {
        Err(errors::invalid(format_args!("{what} is up to 100 of a-z, 0-9 and -")))
    }
}

fn options(settings: Option<Settings>) -> Result<sweepers_game::Options, Status> {
    settings.unwrap_or_default().try_into().map_err(|error| errors::unknown_value("mode or a scoring", error))
}
