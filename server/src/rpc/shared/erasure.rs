//! Erases a player, for both `Forget` and `ErasePlayer`.
//!
//! The matchmaking queue and the world keep players in memory, and must drop them before the stored
//! data is erased. In a cluster, the call is forwarded to the nodes that own those two, which do
//! only that step.

use std::sync::Arc;

use sweepers_api::Call;
use tonic::Status;

use crate::cluster::Node;
use crate::identity::Peer;
use crate::rpc::Service;

impl Service {
    /// Erases the player with this full id. `request` and `token` are what other nodes are sent.
    pub async fn erase_everywhere(
        &self,
        full_id: &str,
        peer: &Peer,
        request: impl Call,
        token: Option<String>,
    ) -> Result<(), Status> {
        let queue = &self.matchmaking;
        let world = &self.world;
        let evict_here = async || {
            queue.erase(full_id).await?;
            world.erase(full_id).await
        };
        if peer.is_forwarded {
            return evict_here().await;
        }
        let evict = async |owner: Option<Arc<Node>>| match owner {
            Some(node) => node
                .forward(request.clone(), token.clone(), peer.address)
                .await
                .map(drop),
            None => evict_here().await,
        };
        self.call_owner(&queue.name, peer, || queue.is_here(), &evict)
            .await?;
        self.call_owner(&world.name, peer, || world.is_here(), &evict)
            .await?;
        self.eraser.erase(full_id).await
    }
}
