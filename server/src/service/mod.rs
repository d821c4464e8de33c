//! The gRPC services. Every call is admitted and measured here, then handled by its request type.

mod admin;
mod catalog;
mod in_room;
mod replay;
mod streams;

use std::sync::Arc;
use std::time::{Duration, Instant};

use sweepers_api::Call;
use sweepers_api::pb::*;
use sweepers_game::RoomName;
use tonic::{Code, Request, Response, Status};

use crate::caller::Caller;
use crate::cluster::{self, Cluster, Node};
use crate::context::Context;
use crate::room::RoomHandle;
use crate::status;
use streams::Streamed;

/// A node that is shutting down frees its rooms well within these tries.
const HAND_OVER_TRIES: u32 = 12;
const HAND_OVER_PAUSE: Duration = Duration::from_millis(40);

/// A call that any node answers by itself.
trait Handle<Reply> {
    fn handle(
        self,
        context: &Arc<Context>,
        caller: Caller,
    ) -> impl Future<Output = Result<Reply, Status>> + Send;
}

/// A call for one room.
trait HandleInRoom<Reply>: Forward<Reply> {
    fn handle(self, visit: Visit<'_>) -> impl Future<Output = Result<Reply, Status>> + Send;
}

/// How a call for one room goes to another node.
trait Forward<Reply>: Call {
    fn forward(
        self,
        context: &Arc<Context>,
        node: Arc<Node>,
        caller: Caller,
    ) -> impl Future<Output = Result<Reply, Status>> + Send;
}

impl<R: Call<Reply = Reply>, Reply: prost::Message> Forward<Reply> for R {
    async fn forward(self, _: &Arc<Context>, node: Arc<Node>, caller: Caller) -> Result<Reply, Status> {
        node.forward(self, caller.token.map(|token| token.reveal()), caller.peer.address).await
    }
}

impl Forward<Streamed> for WatchRequest {
    async fn forward(
        self,
        context: &Arc<Context>,
        node: Arc<Node>,
        caller: Caller,
    ) -> Result<Streamed, Status> {
        Ok(Streamed(Box::pin(cluster::relay(context.clone(), node, self, caller).await?)))
    }
}

/// A caller at a room.
struct Visit<'a> {
    context: &'a Context,
    room: RoomHandle,
    caller: Caller,
}

#[derive(Clone)]
pub(crate) struct Service(pub Arc<Context>);

impl Service {
    async fn anywhere<R: Handle<Reply>, Reply>(&self, request: Request<R>) -> Result<Reply, Status> {
        let caller = Caller::admit(&request, &self.0)?;
        request.into_inner().handle(&self.0, caller).await
    }

    async fn in_room<R: HandleInRoom<Reply>, Reply>(&self, request: Request<R>) -> Result<Reply, Status> {
        let caller = Caller::admit(&request, &self.0)?;
        let mut message = request.into_inner();
        let name = RoomName::new(message.room_mut().map_or("", |room| room)).map_err(status::invalid)?;
        match &self.0.cluster {
            Some(cluster) => Box::pin(self.route(cluster, &name, message, caller)).await,
            None => self.here(&name, message, caller).await,
        }
    }

    async fn here<R: HandleInRoom<Reply>, Reply>(
        &self,
        name: &RoomName,
        message: R,
        caller: Caller,
    ) -> Result<Reply, Status> {
        let room = self.0.find_room(name).await?;
        message.handle(Visit { context: &self.0, room, caller }).await
    }

    /// Takes a call to its room's owner, and rides out a hand-over.
    async fn route<R: HandleInRoom<Reply>, Reply>(
        &self,
        cluster: &Cluster,
        name: &RoomName,
        message: R,
        caller: Caller,
    ) -> Result<Reply, Status> {
        let mut tries_left = if caller.peer.is_forwarded { 0 } else { HAND_OVER_TRIES };
        loop {
            let result = match self.0.other_owner(name, &caller.peer).await? {
                Some(node) => message.clone().forward(&self.0, node, caller.clone()).await,
                None => self.here(name, message.clone(), caller.clone()).await,
            };
            let refusal = match result {
                Err(refusal) if refusal.code() == Code::Unavailable => refusal,
                answered => return answered,
            };
            cluster.forget_owner(name);
            let was_not_made =
                matches!(sweepers_api::reason(&refusal).as_deref(), Some("ROOM_MOVING" | "SHUTTING_DOWN"));
            if !was_not_made || tries_left == 0 || self.0.stopping.is_cancelled() {
                return Err(refusal);
            }
            tries_left -= 1;
            tokio::time::sleep(HAND_OVER_PAUSE).await;
        }
    }

    fn finish<T>(
        &self,
        method: &'static str,
        started: Instant,
        result: Result<T, Status>,
    ) -> Result<T, Status> {
        self.0.metrics.called(method, started.elapsed());
        result.inspect_err(|refusal| {
            self.0.metrics.refused(refusal);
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

    fn ping(PingRequest) -> PingResponse = anywhere;
    fn create_room(CreateRoomRequest) -> CreateRoomResponse = anywhere;
    fn list_rooms(ListRoomsRequest) -> ListRoomsResponse = anywhere;
    fn list_high_scores(ListHighScoresRequest) -> ListHighScoresResponse = anywhere;
    fn list_replays(ListReplaysRequest) -> ListReplaysResponse = anywhere;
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
        Err(status::invalid(format_args!("{what} is up to 100 of a-z, 0-9 and -")))
    }
}

fn options(settings: Option<Settings>) -> Result<sweepers_game::Options, Status> {
    settings.unwrap_or_default().try_into().map_err(|error| status::unknown_value("mode", error))
}
