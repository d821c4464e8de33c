//! Pairs each request with its RPC, so that one function can send any of them.

use tonic::transport::Channel;
use tonic::{Request, Response, Status, Streaming};

use super::proxy::ProxyAwareChannel;
use crate::pb::admin_service_client::AdminServiceClient;
use crate::pb::coach_service_client::CoachServiceClient;
use crate::pb::game_service_client::GameServiceClient;
use crate::pb::player_service_client::PlayerServiceClient;
use crate::pb::world_service_client::WorldServiceClient;
use crate::pb::*;

mod sealed {
    pub trait Sealed {}
}

/// A request that [`Client::call`](crate::Client::call) can send. Only this crate implements it.
pub trait Call: sealed::Sealed + prost::Message + Clone + 'static {
    /// The server's response, or its stream of responses.
    type Reply: Send;

    /// The field that names the room to act in, if the request has one.
    fn room_mut(&mut self) -> Option<&mut String>;

    /// Makes the call once, with no retries. Prefer [`Client::call`](crate::Client::call).
    fn send(
        channel: Channel,
        request: Request<Self>,
    ) -> impl Future<Output = Result<Self::Reply, Status>> + Send;
}

/// Implements [`Call`] for the requests of one service. Each line is `method(Request) -> Reply;`,
/// with `, room` after a request that has such a field.
macro_rules! impl_call {
    ($client:ident { $($method:ident($request:ty $(, $room:ident)?) -> $reply:ty;)* }) => {$(
        impl sealed::Sealed for $request {}

        impl Call for $request {
            type Reply = $reply;

            fn room_mut(&mut self) -> Option<&mut String> {
                // `Some` if the line names a field, and otherwise `None`.
                None$(.or(Some(&mut self.$room)))?
            }

            async fn send(channel: Channel, request: Request<Self>) -> Result<$reply, Status> {
                let mut client = $client::new(ProxyAwareChannel(channel));
                client.$method(request).await.map(Response::into_inner)
            }
        }
    )*};
}

impl_call!(GameServiceClient {
    join(JoinRequest, room) -> JoinResponse;
    open_cell(OpenCellRequest, room) -> OpenCellResponse;
    flag(FlagRequest, room) -> FlagResponse;
    play(PlayRequest, room) -> PlayResponse;
    watch(WatchRequest, room) -> Streaming<WatchResponse>;
    leave(LeaveRequest, room) -> LeaveResponse;
    restart(RestartRequest, room) -> RestartResponse;
    ready(ReadyRequest, room) -> ReadyResponse;
    pause(PauseRequest, room) -> PauseResponse;
    use_hint(UseHintRequest, room) -> UseHintResponse;
    say(SayRequest, room) -> SayResponse;
    point(PointRequest, room) -> PointResponse;
    ping(PingRequest) -> PingResponse;
    answer_heartbeat(AnswerHeartbeatRequest) -> AnswerHeartbeatResponse;
    create_room(CreateRoomRequest) -> CreateRoomResponse;
    get_room(GetRoomRequest, room) -> GetRoomResponse;
    list_rooms(ListRoomsRequest) -> ListRoomsResponse;
    list_presets(ListPresetsRequest) -> ListPresetsResponse;
    add_bot(AddBotRequest, room) -> AddBotResponse;
    skip_stage(SkipStageRequest, room) -> SkipStageResponse;
    start(StartRequest, room) -> StartResponse;
    update_room(UpdateRoomRequest, room) -> UpdateRoomResponse;
    lock_room(LockRoomRequest, room) -> LockRoomResponse;
    remove_player(RemovePlayerRequest, room) -> RemovePlayerResponse;
    pass_host(PassHostRequest, room) -> PassHostResponse;
    mute_guest(MuteGuestRequest, room) -> MuteGuestResponse;
    return_seat(ReturnSeatRequest, room) -> ReturnSeatResponse;
    reset_table(ResetTableRequest, room) -> ResetTableResponse;
    show_boards(ShowBoardsRequest, room) -> ShowBoardsResponse;
    get_race_boards(GetRaceBoardsRequest, room) -> GetRaceBoardsResponse;
    offer_rematch(OfferRematchRequest, room) -> OfferRematchResponse;
    report_chat(ReportChatRequest, room) -> ReportChatResponse;
    get_challenge(GetChallengeRequest) -> GetChallengeResponse;
    accept_challenge(AcceptChallengeRequest) -> AcceptChallengeResponse;
    list_high_scores(ListHighScoresRequest) -> ListHighScoresResponse;
    list_replays(ListReplaysRequest) -> ListReplaysResponse;
    get_replay(GetReplayRequest) -> Streaming<GetReplayResponse>;
    release_replays(ReleaseReplaysRequest, room) -> ReleaseReplaysResponse;
});

impl_call!(PlayerServiceClient {
    get_profile(GetProfileRequest) -> GetProfileResponse;
    set_name(SetNameRequest) -> SetNameResponse;
    list_ladder(ListLadderRequest) -> ListLadderResponse;
    find_match(FindMatchRequest) -> Streaming<FindMatchResponse>;
    get_daily(GetDailyRequest) -> GetDailyResponse;
    join_daily(JoinDailyRequest) -> JoinDailyResponse;
    get_statistics(GetStatisticsRequest) -> GetStatisticsResponse;
    list_games(ListGamesRequest) -> ListGamesResponse;
    get_overview(GetOverviewRequest) -> GetOverviewResponse;
    forget(ForgetRequest) -> ForgetResponse;
});

impl_call!(CoachServiceClient {
    get_review(GetReviewRequest) -> GetReviewResponse;
    list_patterns(ListPatternsRequest) -> ListPatternsResponse;
    get_drill(GetDrillRequest) -> GetDrillResponse;
    get_tutorial(GetTutorialRequest) -> GetTutorialResponse;
});

impl_call!(WorldServiceClient {
    join_world(JoinWorldRequest) -> JoinWorldResponse;
    dig(DigRequest) -> DigResponse;
    watch_world(WatchWorldRequest) -> Streaming<WatchWorldResponse>;
    get_world_map(GetWorldMapRequest) -> GetWorldMapResponse;
    find_work(FindWorkRequest) -> FindWorkResponse;
    point_in_world(PointInWorldRequest) -> PointInWorldResponse;
    say_in_world(SayInWorldRequest) -> SayInWorldResponse;
    report_world_chat(ReportWorldChatRequest) -> ReportWorldChatResponse;
});

impl_call!(AdminServiceClient {
    close_room(CloseRoomRequest, room) -> CloseRoomResponse;
    remove_score(RemoveScoreRequest) -> RemoveScoreResponse;
    ban(BanRequest) -> BanResponse;
    ban_player(BanPlayerRequest) -> BanPlayerResponse;
    mute_player(MutePlayerRequest) -> MutePlayerResponse;
    list_sanctions(ListSanctionsRequest) -> ListSanctionsResponse;
    erase_player(ErasePlayerRequest) -> ErasePlayerResponse;
    announce(AnnounceRequest) -> AnnounceResponse;
    list_online(ListOnlineRequest) -> ListOnlineResponse;
    list_chat(ListChatRequest) -> ListChatResponse;
    delete_chat(DeleteChatRequest) -> DeleteChatResponse;
    list_reports(ListReportsRequest) -> ListReportsResponse;
});
