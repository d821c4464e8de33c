//! The handler of `AnswerHeartbeat`. In a cluster, the answer is forwarded to the node that serves
//! the feed.

use std::sync::Arc;

use sweepers_api::pb::{AnswerHeartbeatRequest, AnswerHeartbeatResponse};
use sweepers_game::RoomName;
use tonic::Status;

use crate::cluster::Node;
use crate::db::LogName;
use crate::errors;
use crate::identity::Caller;
use crate::rpc::Service;
use crate::rpc::shared::dispatch::{Forward, Handle};
use crate::wire::heartbeats::owner_of;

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
        // This node does not serve the feed. Another may, unless the call has come from one.
        if caller.peer.is_forwarded {
            return Err(no_feed());
        }
        let name = service.feed_owner(&self.feed_id).ok_or_else(no_feed)?;
        let forward = async |owner: Option<Arc<Node>>| match owner {
            Some(node) => self.clone().forward(service, node, caller.clone()).await,
            None => Err(no_feed()),
        };
        service
            .call_owner(&name, &caller.peer, || false, &forward)
            .await
    }
}

impl Service {
    /// The name of the room, the world or the queue that a feed belongs to.
    fn feed_owner(&self, feed_id: &str) -> Option<LogName> {
        let owner = owner_of(feed_id)?;
        for name in [&self.world.name, &self.matchmaking.name] {
            if name.as_str() == owner {
                return Some(name.clone());
            }
        }
        let room = RoomName::new(owner).ok()?;
        Some(LogName::from(&room))
    }
}
