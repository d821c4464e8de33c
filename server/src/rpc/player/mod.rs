//! `PlayerService`: what is kept about a player across rooms, quick matches and the daily board.

mod daily;
mod find_match;
mod profile;
mod statistics;

use sweepers_api::pb::*;
use tonic::Status;

use super::Service;
use super::shared::dispatch::{Handle, grpc_service};
use crate::identity::Caller;
use find_match::FindMatchStream;

grpc_service!(player_service_server::PlayerService {
    fn get_profile(GetProfileRequest) -> GetProfileResponse = handle_locally;
    fn set_name(SetNameRequest) -> SetNameResponse = handle_locally;
    fn list_ladder(ListLadderRequest) -> ListLadderResponse = handle_locally;
    fn find_match(FindMatchRequest) -> FindMatchStream = search_for_match;
    fn get_daily(GetDailyRequest) -> GetDailyResponse = handle_locally;
    fn join_daily(JoinDailyRequest) -> JoinDailyResponse = handle_locally;
    fn get_statistics(GetStatisticsRequest) -> GetStatisticsResponse = handle_locally;
    fn list_games(ListGamesRequest) -> ListGamesResponse = handle_locally;
    fn get_overview(GetOverviewRequest) -> GetOverviewResponse = handle_locally;
    fn forget(ForgetRequest) -> ForgetResponse = handle_locally;
});

impl Handle<GetOverviewResponse> for GetOverviewRequest {
    async fn handle(self, service: &Service, _: Caller) -> Result<GetOverviewResponse, Status> {
        Ok(GetOverviewResponse {
            invitation_only: service.guests.is_invitation_only(),
            ..service.online.overview()
        })
    }
}
