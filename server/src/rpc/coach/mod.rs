//! `CoachService`: reviews of games, drills and the tutorial. Any node of a cluster can answer these.

mod drill;
mod review;
mod tutorial;

use sweepers_api::pb::*;

use super::shared::dispatch::grpc_service;

grpc_service!(coach_service_server::CoachService {
    fn get_review(GetReviewRequest) -> GetReviewResponse = handle_locally;
    fn list_patterns(ListPatternsRequest) -> ListPatternsResponse = handle_without_invitation;
    fn get_drill(GetDrillRequest) -> GetDrillResponse = handle_locally;
    fn get_tutorial(GetTutorialRequest) -> GetTutorialResponse = handle_without_invitation;
});
