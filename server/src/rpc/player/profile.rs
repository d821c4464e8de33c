//! The handlers that read, rename and erase a player's profile, and the one that lists the ladder.

use sweepers_api::pb::*;
use sweepers_game::{PlayerName, RoomName};
use tonic::Status;

use crate::errors;
use crate::identity::Caller;
use crate::limits::INDEXED_ROW_BYTES;
use crate::queries::LadderCursor;
use crate::rpc::Service;
use crate::rpc::shared::dispatch::Handle;
use crate::rpc::shared::fields::{charge_list, charge_page, lookup_key};
use crate::rpc::shared::player_ids::no_player;

impl Handle<GetProfileResponse> for GetProfileRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<GetProfileResponse, Status> {
        charge_list(service, &caller)?;
        let store = &service.store;
        let player = match (self.tag.as_str(), self.player_id) {
            ("", 0) => Some(store.players().player(caller.who()?).await?),
            ("", player_id) => {
                let room = RoomName::new(&self.room).map_err(errors::invalid)?;
                store.players().player_at(&room, player_id).await?
            }
            (tag, 0) => service.find_player(tag).await?,
            _ => return Err(errors::invalid("give a tag or a player's id, not both")),
        };
        let mut player = player.ok_or_else(no_player)?;
        service
            .limits
            .sanctions
            .hide_name(&player.key, &mut player.profile.name);
        let mut reply = store.players().full_profile(player).await?;
        let scores = reply
            .bests
            .iter_mut()
            .filter_map(|best| best.score.as_mut());
        service.hide_names(scores.flat_map(|score| &mut score.members));
        Ok(reply)
    }
}

impl Handle<SetNameResponse> for SetNameRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<SetNameResponse, Status> {
        let who = caller.who()?;
        let name = PlayerName::new(&self.name).map_err(errors::invalid)?;
        service.check_not_muted(who)?;
        let address = caller.peer.address;
        service.limits.joins.take(address, 1)?;
        service.limits.storage.check(address)?;
        service.limits.storage.charge(address, INDEXED_ROW_BYTES);
        service.store.players().set_name(who, &name).await?;
        Ok(SetNameResponse {})
    }
}

impl Handle<ListLadderResponse> for ListLadderRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<ListLadderResponse, Status> {
        let after = parse_ladder_page_token(&self.page_token)
            .ok_or_else(|| errors::invalid("the page token is not one that ListLadder gave"))?;
        let size = charge_page(service, &caller, self.page_size)?;
        let (mut players, next_page) = service.store.players().ladder(after, size).await?;
        for player in &mut players {
            service
                .limits
                .sanctions
                .hide_name(&player.full_id, &mut player.name);
        }
        let next_page_token = match next_page {
            Some(page) => format!("{}:{}:{}", page.rank, page.sort, page.key),
            None => String::new(),
        };
        Ok(ListLadderResponse {
            players,
            next_page_token,
        })
    }
}

fn parse_ladder_page_token(token: &str) -> Option<LadderCursor> {
    let fields: Vec<_> = token.splitn(3, ':').collect();
    match fields[..] {
        [""] => Some(LadderCursor::FIRST),
        [rank, sort, player] => Some(LadderCursor {
            rank: rank.parse().ok()?,
            sort: sort.parse().ok()?,
            key: lookup_key("a key", player.to_owned()).ok()?,
        }),
        _ => None,
    }
}

impl Handle<ForgetResponse> for ForgetRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<ForgetResponse, Status> {
        let full_id = service.store.keys().full_id(caller.who()?);
        if !caller.peer.is_forwarded {
            // Erasing rewrites stored games, so it is limited as strictly as making a room.
            service.limits.creations.take(caller.peer.address, 1)?;
        }
        service
            .erase_everywhere(&full_id, &caller.peer, self, caller.revealed_token())
            .await?;
        Ok(ForgetResponse {})
    }
}
