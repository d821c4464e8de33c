//! Which way each RPC takes to its handler.

use std::time::Instant;

use sweepers_api::pb::*;
use tonic::{Request, Response, Status};

use super::Service;
use super::search::Searching;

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

    fn ping(PingRequest) -> PingResponse = without_invitation;
    fn answer_heartbeat(AnswerHeartbeatRequest) -> AnswerHeartbeatResponse = without_invitation;
    fn create_room(CreateRoomRequest) -> CreateRoomResponse = anywhere;
    fn list_rooms(ListRoomsRequest) -> ListRoomsResponse = anywhere;
    fn list_high_scores(ListHighScoresRequest) -> ListHighScoresResponse = anywhere;
    fn list_replays(ListReplaysRequest) -> ListReplaysResponse = anywhere;
});

service!(player_service_server::PlayerService {
    fn get_profile(GetProfileRequest) -> GetProfileResponse = anywhere;
    fn set_name(SetNameRequest) -> SetNameResponse = anywhere;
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
