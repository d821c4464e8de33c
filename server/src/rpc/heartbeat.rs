//! `AnswerHeartbeat`, which goes to the node that serves the feed.

use std::sync::Arc;

use sweepers_api::pb::{AnswerHeartbeatRequest, AnswerHeartbeatResponse};
use sweepers_game::RoomName;
use tonic::Status;

use super::{Forward, Handle, Service};
use crate::cluster::Node;
use crate::db::LogName;
use crate::errors;
use crate::heartbeats::owner_of;
use crate::identity::Caller;

fn no_feed() -> Status {
    errors::not_found("NO_SUCH_FEED", "there is no such feed; it may have ended")
}

impl Handle<AnswerHeartbeatResponse> for AnswerHeartbeatRequest {
    async fn handle(
        self,
        service: &Service,
        caller: Caller,
    ) -> Result<AnswerHeartbeatResponse, Status> {
        if service.heartbeats.note_answer(&self.feed_id) {
            return Ok(AnswerHeartbeatResponse {});
        }
        let name = service
            .feed_owner(&self.feed_id)
            .filter(|_| !caller.peer.is_forwarded)
            .ok_or_else(no_feed)?;
        let forward = async |owner: Option<Arc<Node>>| match owner {
            Some(node) => self.clone().forward(service, node, caller.clone()).await,
            None => Err(no_feed()),
        };
        service
            .at_owner(&name, &caller.peer, || false, &forward)
            .await
    }
}

impl Service {
    fn feed_owner(&self, feed_id: &str) -> Option<LogName> {
        let owner = owner_of(feed_id)?;
        let special = [&self.world.name, &self.matchmaking.name]
            .into_iter()
            .find(|name| name.as_str() == owner);
        special
            .cloned()
            .or_else(|| Some(LogName::from(&RoomName::new(owner).ok()?)))
    }
}
