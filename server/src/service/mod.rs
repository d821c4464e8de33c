//! The gRPC services. Every call is admitted and measured here, then handled by its request type.

mod admin;
mod catalog;
mod fields;
mod gate;
mod in_room;
mod players;
mod replay;
mod sanctions;
mod search;
mod statistics;
mod streams;
mod world;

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

use crate::bulletin::Bulletin;
use crate::cluster::{self, Cluster, Node};
use crate::config::Switches;
use crate::errors;
use crate::identity::{Caller, Peer};
use crate::limits::Limits;
use crate::matchmaking::Matchmaking;
use crate::metrics::Metrics;
use crate::rooms::{Eraser, RoomHandle, Rooms};
use crate::store::Store;
use crate::world::World;
use gate::Operator;
use search::Searching;
use streams::Streamed;

/// Of the target of an operator's call.
const LOGGED_CHARACTERS: usize = 300;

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
        node.forward(self, caller.token.map(|token| token.reveal()), caller.peer.address).await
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
    pub rooms: Arc<Rooms>,
    pub matchmaking: Arc<Matchmaking>,
    pub world: Arc<World>,
    pub eraser: Arc<Eraser>,
    pub bulletin: Arc<Bulletin>,
    pub switches: Switches,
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
        let (address, is_forwarded, message) =
            (operator.peer.address, operator.peer.is_forwarded, request.into_inner());
        let (call, target) = (
            std::any::type_name::<R>().rsplit(':').next().map(|it| it.trim_end_matches("Request")),
            String::from_iter(message.target().chars().take(LOGGED_CHARACTERS)),
        );
        let result = message.operate(self, operator).await;
        if !is_forwarded {
            let refused = result.as_ref().err().and_then(sweepers_api::reason);
            tracing::info!(call, ?target, %address, refused, "the operator made a call");
        }
        result
    }

    async fn in_room<R: HandleInRoom<Reply>, Reply>(&self, request: Request<R>) -> Result<Reply, Status> {
        let caller = self.gate.admit(request.metadata(), request.extensions())?;
        self.visit(request.into_inner(), caller).await
    }

    /// Takes a call to its room, on whichever node that is.
    async fn visit<R: HandleInRoom<Reply>, Reply>(
        &self,
        mut message: R,
        caller: Caller,
    ) -> Result<Reply, Status> {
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
        let Self { limits, metrics, store, switches, .. } = self;
        message.handle(Visit { limits, metrics, store, switches: *switches, room, caller }).await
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
    fn list_ladder(ListLadderRequest) -> ListLadderResponse = anywhere;
    fn find_match(FindMatchRequest) -> Searching = search;
    fn get_daily(GetDailyRequest) -> GetDailyResponse = anywhere;
    fn join_daily(JoinDailyRequest) -> JoinDailyResponse = anywhere;
    fn get_statistics(GetStatisticsRequest) -> GetStatisticsResponse = anywhere;
    fn list_games(ListGamesRequest) -> ListGamesResponse = anywhere;
    fn get_overview(GetOverviewRequest) -> GetOverviewResponse = anywhere;
    fn forget(ForgetRequest) -> ForgetResponse = anywhere;
});

// WatchWorld is in `streams`.
service!(world_service_server::WorldService {
    fn join_world(JoinWorldRequest) -> JoinWorldResponse = in_world;
    fn dig(DigRequest) -> DigResponse = in_world;
    fn get_world_map(GetWorldMapRequest) -> GetWorldMapResponse = in_world;
});

service!(admin_service_server::AdminService {
    fn close_room(CloseRoomRequest) -> CloseRoomResponse = for_operator;
    fn remove_score(RemoveScoreRequest) -> RemoveScoreResponse = for_operator;
    fn ban(BanRequest) -> BanResponse = for_operator;
    fn ban_player(BanPlayerRequest) -> BanPlayerResponse = for_operator;
    fn mute_player(MutePlayerRequest) -> MutePlayerResponse = for_operator;
    fn list_sanctions(ListSanctionsRequest) -> ListSanctionsResponse = for_operator;
    fn erase_player(ErasePlayerRequest) -> ErasePlayerResponse = for_operator;
    fn announce(AnnounceRequest) -> AnnounceResponse = for_operator;
    fn list_online(ListOnlineRequest) -> ListOnlineResponse = for_operator;
});
