//! Finds the player that an operator names, and handles `ErasePlayer`.

use sweepers_api::pb::{
    ErasePlayerRequest, ErasePlayerResponse, FULL_ID_LENGTH, ListOnlineRequest,
};
use tonic::Status;

use super::HandleAdmin;
use crate::rpc::Service;
use crate::rpc::shared::fields::tag_or_id;
use crate::rpc::shared::gate::Operator;
use crate::rpc::shared::player_ids::{check_unambiguous, names_by_full_id, no_player};

/// Turns a tag or a full id into a full id.
///
/// A tag is also looked up among those who are online, because the operator sees the tags of
/// spectators, about whom nothing is stored.
pub(super) async fn resolve_full_id(
    service: &Service,
    text: &str,
    operator: Operator,
) -> Result<String, Status> {
    let id = tag_or_id(text)?;
    if id.len() == FULL_ID_LENGTH {
        return Ok(id);
    }
    let stored = service.store.players().players_by_key(&id).await?;
    let mut names = names_by_full_id(&stored);
    let online = ListOnlineRequest {}.handle(service, operator).await?;
    for attendee in online.attendees {
        if attendee.tag == id {
            names.insert(attendee.full_id, attendee.name);
        }
    }
    check_unambiguous(&id, &names)?;
    names.into_keys().next().ok_or_else(no_player)
}

impl HandleAdmin<ErasePlayerResponse> for ErasePlayerRequest {
    fn log_target(&self) -> String {
        self.tag.clone()
    }

    async fn handle(
        self,
        service: &Service,
        operator: Operator,
    ) -> Result<ErasePlayerResponse, Status> {
        let full_id = resolve_full_id(service, &self.tag, operator.clone()).await?;
        let stored = service.store.players().players_by_key(&full_id).await?;
        let is_given_in_full = self.tag.to_ascii_lowercase().contains(&full_id);
        let request = Self {
            tag: full_id.clone(),
        };
        service
            .erase_everywhere(&full_id, &operator.peer, request, Some(operator.token))
            .await?;
        // A mistyped full id must not look as if it had erased somebody.
        if is_given_in_full && stored.is_empty() && !operator.peer.is_forwarded {
            return Err(no_player());
        }
        Ok(ErasePlayerResponse {})
    }
}
