//! `GameService`: rooms and playing in them, high scores and replays.

mod bots;
mod challenge;
mod chat;
mod create_room;
mod dispatch;
mod heartbeat;
mod hint;
mod in_room;
mod lists;
mod presets;
mod replay_stream;

use std::sync::Arc;

use sweepers_api::pb::*;
use tonic::body::Body;
use tonic::{Request, Status};

use super::Service;
use super::shared::dispatch::{Handle, grpc_service};
use crate::identity::Caller;

grpc_service!(game_service_server::GameService {
    fn join(JoinRequest) -> JoinResponse = handle_in_room;
    fn open_cell(OpenCellRequest) -> OpenCellResponse = handle_in_room;
    fn flag(FlagRequest) -> FlagResponse = handle_in_room;
    fn play(PlayRequest) -> PlayResponse = handle_in_room;
    fn leave(LeaveRequest) -> LeaveResponse = handle_in_room;
    fn restart(RestartRequest) -> RestartResponse = handle_in_room;
    fn ready(ReadyRequest) -> ReadyResponse = handle_in_room;
    fn pause(PauseRequest) -> PauseResponse = handle_in_room;
    fn use_hint(UseHintRequest) -> UseHintResponse = handle_in_room;
    fn say(SayRequest) -> SayResponse = handle_in_room;
    fn point(PointRequest) -> PointResponse = handle_in_room;
    fn get_room(GetRoomRequest) -> GetRoomResponse = handle_in_room;
    fn start(StartRequest) -> StartResponse = handle_in_room;
    fn update_room(UpdateRoomRequest) -> UpdateRoomResponse = handle_in_room;
    fn lock_room(LockRoomRequest) -> LockRoomResponse = handle_in_room;
    fn remove_player(RemovePlayerRequest) -> RemovePlayerResponse = handle_in_room;
    fn pass_host(PassHostRequest) -> PassHostResponse = handle_in_room;
    fn mute_guest(MuteGuestRequest) -> MuteGuestResponse = handle_in_room;
    fn return_seat(ReturnSeatRequest) -> ReturnSeatResponse = handle_in_room;
    fn reset_table(ResetTableRequest) -> ResetTableResponse = handle_in_room;
    fn show_boards(ShowBoardsRequest) -> ShowBoardsResponse = handle_in_room;
    fn get_race_boards(GetRaceBoardsRequest) -> GetRaceBoardsResponse = handle_in_room;
    fn offer_rematch(OfferRematchRequest) -> OfferRematchResponse = handle_in_room;
    fn report_chat(ReportChatRequest) -> ReportChatResponse = handle_in_room;
    fn add_bot(AddBotRequest) -> AddBotResponse = handle_in_room;
    fn skip_stage(SkipStageRequest) -> SkipStageResponse = handle_in_room;
    fn release_replays(ReleaseReplaysRequest) -> ReleaseReplaysResponse = handle_in_room;

    fn ping(PingRequest) -> PingResponse = handle_without_invitation;
    fn answer_heartbeat(AnswerHeartbeatRequest) -> AnswerHeartbeatResponse = handle_without_invitation;
    fn list_presets(ListPresetsRequest) -> ListPresetsResponse = handle_without_invitation;
    fn create_room(CreateRoomRequest) -> CreateRoomResponse = handle_locally;
    fn get_challenge(GetChallengeRequest) -> GetChallengeResponse = handle_locally;
    fn accept_challenge(AcceptChallengeRequest) -> AcceptChallengeResponse = handle_locally;
    fn list_rooms(ListRoomsRequest) -> ListRoomsResponse = handle_locally;
    fn list_high_scores(ListHighScoresRequest) -> ListHighScoresResponse = handle_locally;
    fn list_replays(ListReplaysRequest) -> ListReplaysResponse = handle_locally;
});

// The router calls these two streaming methods directly. `shared::streams` says why.
impl Service {
    pub async fn watch(self: Arc<Self>, request: hyper::Request<Body>) -> hyper::Response<Body> {
        let dispatch = |request: Request<WatchRequest>| self.handle_in_room(request);
        self.serve_stream("watch", request, dispatch).await
    }

    pub async fn get_replay(
        self: Arc<Self>,
        request: hyper::Request<Body>,
    ) -> hyper::Response<Body> {
        let dispatch = |request: Request<GetReplayRequest>| self.handle_locally(request);
        self.serve_stream("get_replay", request, dispatch).await
    }
}

impl Handle<PingResponse> for PingRequest {
    async fn handle(self, _: &Service, _: Caller) -> Result<PingResponse, Status> {
        Ok(PingResponse {})
    }
}
