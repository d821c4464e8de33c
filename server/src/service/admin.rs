//! What the operator can do.

use std::net::IpAddr;

use sweepers_api::pb::*;
use sweepers_game::RoomName;
use tonic::{Request, Status};

use super::{Service, key};
use crate::caller::Peer;
use crate::context::Context;
use crate::limits::subscriber;
use crate::{status, token};

const MAX_BANS: usize = 10_000;

pub(super) trait Operate<Reply> {
    fn operate(self, context: &Context, peer: &Peer) -> impl Future<Output = Result<Reply, Status>> + Send;
}

impl Service {
    /// Bans do not apply here, so that an operator can lift one on their own address.
    pub(super) async fn for_operator<R: Operate<Reply>, Reply>(
        &self,
        request: Request<R>,
    ) -> Result<Reply, Status> {
        let peer = Peer::of(&request, &self.0)?;
        let Some(secret) = &self.0.admin_token else {
            return Err(status::denied("NOT_ADMIN", "this server was started without --admin-token"));
        };
        match token::bearer(request.metadata())? {
            Some(given) if token::is_same_secret(given, secret) => {
                request.into_inner().operate(&self.0, &peer).await
            }
            Some(_) => Err(status::denied("NOT_ADMIN", "that is not this server's admin token")),
            None => Err(status::unauthenticated("this call needs the admin token")),
        }
    }
}

impl Operate<CloseRoomResponse> for CloseRoomRequest {
    async fn operate(self, context: &Context, peer: &Peer) -> Result<CloseRoomResponse, Status> {
        let name = RoomName::new(&self.room).map_err(status::invalid)?;
        // Only the owner can end the room's feeds at once.
        if let Some(node) = context.other_owner(&name, peer).await? {
            return node.forward(self, context.admin_token.clone(), peer.address).await;
        }
        context.close_room(&name).await?;
        tracing::info!("the operator closed a room");
        Ok(CloseRoomResponse {})
    }
}

impl Operate<RemoveScoreResponse> for RemoveScoreRequest {
    async fn operate(self, context: &Context, _: &Peer) -> Result<RemoveScoreResponse, Status> {
        let (table, holder) = (key("a table's name", self.table)?, key("a holder", self.holder)?);
        if !context.store.remove_score(table.clone(), holder.clone()).await? {
            return Err(status::not_found("NO_SUCH_SCORE", "that holder has no entry in that table"));
        }
        tracing::info!(table, holder, "the operator removed a score");
        Ok(RemoveScoreResponse {})
    }
}

impl Operate<BanResponse> for BanRequest {
    async fn operate(self, context: &Context, _: &Peer) -> Result<BanResponse, Status> {
        if !self.address.is_empty() {
            let address =
                self.address.parse().map(subscriber).map_err(|_| status::invalid("that is no IP address"))?;
            if !self.lift && context.limits.bans.read().len() >= MAX_BANS {
                return Err(status::at_capacity(format!("at most {MAX_BANS} addresses can be banned")));
            }
            context.store.set_ban(address, !self.lift).await?;
            tracing::info!(%address, lifted = self.lift, "the operator changed a ban");
        }
        let bans = context.store.bans().await?;
        let addresses = bans.iter().map(IpAddr::to_string).collect();
        *context.limits.bans.write() = bans;
        Ok(BanResponse { addresses })
    }
}
