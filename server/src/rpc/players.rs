//! What is kept about a player from one room to the next.

use sweepers_api::pb::*;
use sweepers_game::{PlayerName, RoomName};
use tonic::Status;

use super::fields::{charge_list, key, page};
use super::player_ids::no_player;
use super::{Handle, Service};
use crate::errors;
use crate::identity::Caller;
use crate::limits::INDEXED_ROW_BYTES;
use crate::queries::LadderPage;

impl Handle<GetProfileResponse> for GetProfileRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<GetProfileResponse, Status> {
        charge_list(service, &caller)?;
        let store = &service.store;
        let player = match (self.tag.as_str(), self.player_id) {
            ("", 0) => Some(store.players().player(caller.who()?).await?),
            ("", id) => {
                store
                    .players()
                    .player_at(&RoomName::new(&self.room).map_err(errors::invalid)?, id)
                    .await?
            }
            (other, 0) => service.find_player(other).await?,
            _ => return Err(errors::invalid("give a tag or a player's id, not both")),
        };
        Ok(store
            .players()
            .whole_profile(player.ok_or_else(no_player)?)
            .await?)
    }
}

impl Handle<SetNameResponse> for SetNameRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<SetNameResponse, Status> {
        let who = caller.who()?;
        let name = PlayerName::new(&self.name).map_err(errors::invalid)?;
        service.limits.joins.take(caller.peer.address, 1)?;
        service.limits.storage.check(caller.peer.address)?;
        service
            .limits
            .storage
            .charge(caller.peer.address, INDEXED_ROW_BYTES);
        service.store.players().set_name(who, &name).await?;
        Ok(SetNameResponse {})
    }
}

impl Handle<ListLadderResponse> for ListLadderRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<ListLadderResponse, Status> {
        let after = ladder_page(&self.page_token)
            .ok_or_else(|| errors::invalid("the page token is not one that ListLadder gave"))?;
        let (players, end) = service
            .store
            .players()
            .ladder(after, page(service, &caller, self.page_size)?)
            .await?;
        let next_page_token = end
            .map(|end| format!("{}:{}:{}", end.rank, end.sort, end.key))
            .unwrap_or_default();
        Ok(ListLadderResponse {
            players,
            next_page_token,
        })
    }
}

fn ladder_page(token: &str) -> Option<LadderPage> {
    match Vec::from_iter(token.splitn(3, ':'))[..] {
        [""] => Some(LadderPage::FIRST),
        [rank, sort, player] => Some(LadderPage {
            rank: rank.parse().ok()?,
            sort: sort.parse().ok()?,
            key: key("a key", player.to_owned()).ok()?,
        }),
        _ => None,
    }
}

impl Handle<GetOverviewResponse> for GetOverviewRequest {
    async fn handle(self, service: &Service, _: Caller) -> Result<GetOverviewResponse, Status> {
        Ok(GetOverviewResponse {
            invitation_only: service.guests.is_invitation_only(),
            ..service.online.overview()
        })
    }
}
