//! What is kept about a player from one room to the next.

use sweepers_api::pb::*;
use tonic::Status;

use super::{Handle, Service};
use crate::identity::Caller;

impl Handle<GetProfileResponse> for GetProfileRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<GetProfileResponse, Status> {
        Ok(GetProfileResponse { profile: Some(Profile { tag: service.store.keys().tag(caller.who()?) }) })
    }
}
