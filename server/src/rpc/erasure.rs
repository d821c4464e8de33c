//! `Forget` and `ErasePlayer`.
//!
//! The queue and the world keep players in memory, and must let go of them before the erasing begins.
//! In a cluster, the call is forwarded to their nodes for that alone.

use std::sync::Arc;

use sweepers_api::Call;
use sweepers_api::pb::{ErasePlayerRequest, ErasePlayerResponse, ForgetRequest, ForgetResponse};
use tonic::Status;

use super::gate::Operator;
use super::player_ids::no_player;
use super::{Handle, Operate, Service};
use crate::cluster::Node;
use crate::identity::{Caller, Peer};

impl Handle<ForgetResponse> for ForgetRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<ForgetResponse, Status> {
        let full_id = service.store.keys().full_id(caller.who()?);
        if !caller.peer.is_forwarded {
            // It rewrites history, so it is as rare as a new room.
            service.limits.creations.take(caller.peer.address, 1)?;
        }
        service
            .erase(
                &full_id,
                &caller.peer,
                self,
                caller.token.map(|token| token.reveal()),
            )
            .await?;
        Ok(ForgetResponse {})
    }
}

impl Operate<ErasePlayerResponse> for ErasePlayerRequest {
    fn target(&self) -> String {
        self.tag.clone()
    }

    async fn operate(
        self,
        service: &Service,
        operator: Operator,
    ) -> Result<ErasePlayerResponse, Status> {
        let full_id = service
            .full_id_for_operator(&self.tag, operator.clone())
            .await?;
        let is_known = !service
            .store
            .players()
            .players_by_key(&full_id)
            .await?
            .is_empty();
        let is_given_in_full = self.tag.to_ascii_lowercase().contains(&full_id);
        let request = Self {
            tag: full_id.clone(),
        };
        service
            .erase(&full_id, &operator.peer, request, Some(operator.token))
            .await?;
        // A mistyped id must not look as if it had erased somebody.
        if is_given_in_full && !is_known && !operator.peer.is_forwarded {
            return Err(no_player());
        }
        Ok(ErasePlayerResponse {})
    }
}

impl Service {
    /// `request` and `token` are what to forward.
    async fn erase(
        &self,
        full_id: &str,
        peer: &Peer,
        request: impl Call,
        token: Option<String>,
    ) -> Result<(), Status> {
        let Self {
            matchmaking: queue,
            world,
            ..
        } = self;
        let let_go_here = async || {
            queue.erase(full_id).await?;
            world.erase(full_id).await
        };
        if peer.is_forwarded {
            return let_go_here().await;
        }
        let let_go = async |owner: Option<Arc<Node>>| match owner {
            Some(node) => node
                .forward(request.clone(), token.clone(), peer.address)
                .await
                .map(drop),
            None => let_go_here().await,
        };
        self.at_owner(&queue.name, peer, || queue.is_here(), &let_go)
            .await?;
        self.at_owner(&world.name, peer, || world.is_here(), &let_go)
            .await?;
        self.eraser.erase(full_id).await
    }
}
