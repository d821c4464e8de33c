//! What the operator can do.

use std::net::IpAddr;
use std::sync::Arc;

use sweepers_api::pb::*;
use sweepers_game::RoomName;
use tonic::Status;

use super::gate::Operator;
use super::{Operate, Service, key};
use crate::cluster::Node;
use crate::errors;
use sweepers_api::subscriber;

const MAX_BANS: usize = 10_000;

impl Operate<CloseRoomResponse> for CloseRoomRequest {
    async fn operate(self, service: &Service, operator: Operator) -> Result<CloseRoomResponse, Status> {
        let name = RoomName::new(&self.room).map_err(errors::invalid)?;
        // Only the owner can end the room's feeds at once.
        let close = |owner: Option<Arc<Node>>| async {
            if let Some(node) = { owner } {
                return node.forward(self.clone(), Some(operator.token.clone()), operator.peer.address).await;
            }
            service.rooms.close(&name).await?;
            tracing::info!("the operator closed a room");
            Ok(CloseRoomResponse {})
        };
        service.at_owner(&name, &operator.peer, close).await
    }
}

impl Operate<RemoveScoreResponse> for RemoveScoreRequest {
    async fn operate(self, service: &Service, _: Operator) -> Result<RemoveScoreResponse, Status> {
        let (table, holder) = (key("a table's name", self.table)?, key("a holder", self.holder)?);
        if !service.store.remove_score(table.clone(), holder.clone()).await? {
            return Err(errors::not_found("NO_SUCH_SCORE", "that holder has no entry in that table"));
        }
        tracing::info!(table, holder, "the operator removed a score");
        Ok(RemoveScoreResponse {})
    }
}

impl Operate<BanResponse> for BanRequest {
    async fn operate(self, service: &Service, _: Operator) -> Result<BanResponse, Status> {
        if !self.address.is_empty() {
            let address =
                self.address.parse().map(subscriber).map_err(|_| errors::invalid("that is no IP address"))?;
            if !self.lift && service.limits.ban_count() >= MAX_BANS {
                return Err(errors::at_capacity(format!("at most {MAX_BANS} addresses can be banned")));
            }
            service.store.set_ban(address, !self.lift).await?;
            tracing::info!(%address, lifted = self.lift, "the operator changed a ban");
        }
        let bans = service.store.bans().await?;
        let addresses = bans.iter().map(IpAddr::to_string).collect();
        service.limits.set_bans(bans);
        Ok(BanResponse { addresses })
    }
}
