//! `AdminService`: what the operator can do. Every call needs the admin token, and is logged.

mod chat;
mod online;
mod players;
mod sanctions;

use std::sync::Arc;

use sweepers_api::pb::*;
use sweepers_game::{ChatText, RoomName};
use tonic::{Request, Status};

use super::Service;
use super::shared::dispatch::grpc_service;
use super::shared::fields::lookup_key;
use super::shared::gate::Operator;
use crate::cluster::Node;
use crate::errors;
use crate::util::clock::unix_ms;

/// How long an announcement lasts if its request does not say.
const DEFAULT_ANNOUNCEMENT_MS: u64 = 60 * 60 * 1_000;
/// A call's target is cut to this many characters in the log.
const MAX_LOGGED_CHARACTERS: usize = 300;

grpc_service!(admin_service_server::AdminService {
    fn close_room(CloseRoomRequest) -> CloseRoomResponse = handle_admin;
    fn remove_score(RemoveScoreRequest) -> RemoveScoreResponse = handle_admin;
    fn ban(BanRequest) -> BanResponse = handle_admin;
    fn ban_player(BanPlayerRequest) -> BanPlayerResponse = handle_admin;
    fn mute_player(MutePlayerRequest) -> MutePlayerResponse = handle_admin;
    fn list_sanctions(ListSanctionsRequest) -> ListSanctionsResponse = handle_admin;
    fn erase_player(ErasePlayerRequest) -> ErasePlayerResponse = handle_admin;
    fn announce(AnnounceRequest) -> AnnounceResponse = handle_admin;
    fn list_online(ListOnlineRequest) -> ListOnlineResponse = handle_admin;
    fn list_chat(ListChatRequest) -> ListChatResponse = handle_admin;
    fn delete_chat(DeleteChatRequest) -> DeleteChatResponse = handle_admin;
    fn list_reports(ListReportsRequest) -> ListReportsResponse = handle_admin;
});

/// The handler of a request that needs the admin token.
trait HandleAdmin<Reply> {
    /// Whom or what the request is about, for the log.
    fn log_target(&self) -> String;

    fn handle(
        self,
        service: &Service,
        operator: Operator,
    ) -> impl Future<Output = Result<Reply, Status>> + Send;
}

impl Service {
    /// Checks the admin token, runs the call's handler, and logs the call.
    async fn handle_admin<R: HandleAdmin<Reply>, Reply>(
        &self,
        request: Request<R>,
    ) -> Result<Reply, Status> {
        let operator = self
            .gate
            .admit_operator(request.metadata(), request.extensions())?;
        let address = operator.peer.address;
        let is_forwarded = operator.peer.is_forwarded;
        let message = request.into_inner();
        let target: String = message
            .log_target()
            .chars()
            .take(MAX_LOGGED_CHARACTERS)
            .collect();
        let result = message.handle(self, operator).await;
        // A forwarded call is logged by the node that the operator called.
        if !is_forwarded {
            let call = method_name::<R>();
            let refused = result.as_ref().err().and_then(sweepers_api::reason);
            tracing::info!(call, ?target, %address, refused, "the operator made a call");
        }
        result
    }
}

/// The name of a request's method, such as `CloseRoom` for `CloseRoomRequest`.
fn method_name<R>() -> Option<&'static str> {
    let type_name = std::any::type_name::<R>().rsplit(':').next()?;
    Some(type_name.trim_end_matches("Request"))
}

impl HandleAdmin<CloseRoomResponse> for CloseRoomRequest {
    fn log_target(&self) -> String {
        self.room.clone()
    }

    async fn handle(
        self,
        service: &Service,
        operator: Operator,
    ) -> Result<CloseRoomResponse, Status> {
        let name = RoomName::new(&self.room).map_err(errors::invalid)?;
        // The call goes to the room's owner, because only that node can end the room's feeds at
        // once.
        let close = async |owner: Option<Arc<Node>>| match owner {
            Some(node) => {
                let token = Some(operator.token.clone());
                node.forward(self.clone(), token, operator.peer.address)
                    .await
            }
            None => {
                service.rooms.close(&name).await?;
                Ok(CloseRoomResponse {})
            }
        };
        service.call_room_owner(&name, &operator.peer, &close).await
    }
}

impl HandleAdmin<RemoveScoreResponse> for RemoveScoreRequest {
    fn log_target(&self) -> String {
        format!("{} in {}", self.holder, self.table)
    }

    async fn handle(self, service: &Service, _: Operator) -> Result<RemoveScoreResponse, Status> {
        let table = lookup_key("a table's name", self.table)?;
        let holder = lookup_key("a holder", self.holder)?;
        if !service.store.scores().remove_score(table, holder).await? {
            return Err(errors::not_found(
                "NO_SUCH_SCORE",
                "that holder has no entry in that table",
            ));
        }
        Ok(RemoveScoreResponse {})
    }
}

impl HandleAdmin<AnnounceResponse> for AnnounceRequest {
    fn log_target(&self) -> String {
        self.text.clone()
    }

    async fn handle(self, service: &Service, _: Operator) -> Result<AnnounceResponse, Status> {
        let now = unix_ms();
        let duration_ms = match self.duration_ms {
            0 => DEFAULT_ANNOUNCEMENT_MS,
            ms => ms,
        };
        // An empty text withdraws the announcement, by replacing it with one that has ended.
        let (text, ends_at_ms) = match self.text.trim() {
            "" => (String::new(), 0),
            text => (
                ChatText::new(text).map_err(errors::invalid)?.to_string(),
                now.saturating_add(duration_ms),
            ),
        };
        let announcement = Announcement {
            text,
            made_at_ms: now,
        };
        service
            .store
            .sanctions()
            .announce(&announcement, ends_at_ms)
            .await?;
        service
            .online
            .set_announcement(Some((announcement, ends_at_ms)));
        Ok(AnnounceResponse {})
    }
}
