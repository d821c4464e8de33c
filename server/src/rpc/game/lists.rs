//! The handlers that list rooms, high scores and replays. They read only the database, so any node
//! can answer them.

use sweepers_api::pb::*;
use sweepers_game::RoomName;
use tonic::{Request, Status};

use crate::errors;
use crate::identity::Caller;
use crate::queries::{ReplayCursor, ReplayFilter};
use crate::rpc::Service;
use crate::rpc::shared::dispatch::Handle;
use crate::rpc::shared::fields::{charge_page, lookup_key, tag_or_id};

impl Handle<ListRoomsResponse> for ListRoomsRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<ListRoomsResponse, Status> {
        let after = parse_room_page_token(&self.page_token)
            .ok_or_else(|| errors::invalid("the page token is not one that ListRooms gave"))?;
        let size = charge_page(service, &caller, self.page_size)?;
        // One extra room shows whether there is a next page.
        let mut rooms = service.store.rooms().list_rooms(after, size + 1).await?;
        let has_more = rooms.len() > size as usize;
        rooms.truncate(size as usize);
        let next_page_token = match rooms.last() {
            Some(last) if has_more => room_page_token(last),
            _ => String::new(),
        };
        Ok(ListRoomsResponse {
            rooms,
            next_page_token,
        })
    }
}

impl Service {
    /// The rules of one room, if it is listed and the sender of `request` may list rooms.
    pub async fn listed_room(
        &self,
        request: Request<ListRoomsRequest>,
        name: &RoomName,
    ) -> Result<Option<Settings>, Status> {
        let (_, caller) = self.admit(request).await?;
        self.limits.snapshots.take(caller.peer.address, 1)?;
        Ok(self.store.rooms().listed_room(name).await?)
    }
}

/// Occupied rooms are listed before empty ones, so the token says which group its page ended in.
fn room_page_token(last: &RoomSummary) -> String {
    let group = if last.players == 0 {
        "empty"
    } else {
        "occupied"
    };
    format!("{group}:{}", last.room)
}

/// Returns whether the previous page's last room was empty, and that room's name.
fn parse_room_page_token(token: &str) -> Option<(bool, String)> {
    if token.is_empty() {
        return Some((false, String::new()));
    }
    let (group, name) = token.split_once(':')?;
    let is_empty = match group {
        "occupied" => false,
        "empty" => true,
        _ => return None,
    };
    RoomName::new(name).ok()?;
    Some((is_empty, name.to_owned()))
}

impl Handle<ListHighScoresResponse> for ListHighScoresRequest {
    async fn handle(
        self,
        service: &Service,
        caller: Caller,
    ) -> Result<ListHighScoresResponse, Status> {
        let period = Period::try_from(self.period)
            .map_err(|error| errors::unknown_value("period", error))?;
        let table = if self.table.is_empty() {
            "lobby".to_owned()
        } else {
            lookup_key("a table's name", self.table)?
        };
        let limit = charge_page(service, &caller, self.limit)?;
        let only_this_week = period == Period::ThisWeek;
        let scores = service.store.scores();
        let mut table = scores.high_scores(table, only_this_week, limit).await?;
        service.hide_names(table.scores.iter_mut().flat_map(|score| &mut score.members));
        Ok(table)
    }
}

impl Handle<ListReplaysResponse> for ListReplaysRequest {
    async fn handle(
        self,
        service: &Service,
        caller: Caller,
    ) -> Result<ListReplaysResponse, Status> {
        let limit = charge_page(service, &caller, self.limit)?;
        let filter = replay_filter(service, &caller, &self).await?;
        let after = parse_replay_page_token(&self.page_token)
            .ok_or_else(|| errors::invalid("the page token is not one that ListReplays gave"))?;
        let (mut replays, next_page) = service
            .store
            .replays()
            .list_replays(filter, caller.identity, after, limit)
            .await?;
        for replay in &mut replays {
            service.hide_names_in_replay(replay);
        }
        let next_page_token = match next_page {
            Some(page) => format!("{}:{}", page.below, page.id),
            None => String::new(),
        };
        Ok(ListReplaysResponse {
            replays,
            next_page_token,
        })
    }
}

/// Works out whose replays are wanted: a room's, a player's, or by default the caller's own.
async fn replay_filter(
    service: &Service,
    caller: &Caller,
    request: &ListReplaysRequest,
) -> Result<ReplayFilter, Status> {
    match (request.room.as_str(), request.player_tag.as_str()) {
        ("", "") => {
            // Only a caller with a token has replays of their own.
            caller.who()?;
            Ok(ReplayFilter::Own)
        }
        ("", tag) => match service.find_player(tag).await? {
            Some(player) => Ok(ReplayFilter::Player(player.key)),
            // Right after an upgrade, a player can have replays but no profile yet.
            None => Ok(ReplayFilter::Player(tag_or_id(tag)?)),
        },
        (room, "") => {
            let name = RoomName::new(room).map_err(errors::invalid)?;
            if service.store.rooms().find_room(&name).await?.is_none() {
                return Err(errors::no_room(&name));
            }
            Ok(ReplayFilter::Room(name))
        }
        _ => Err(errors::invalid("give a room or a player's tag, not both")),
    }
}

fn parse_replay_page_token(token: &str) -> Option<ReplayCursor> {
    if token.is_empty() {
        return Some(ReplayCursor::FIRST);
    }
    let (below, id) = token.split_once(':')?;
    Some(ReplayCursor {
        below: below.parse().ok()?,
        id: lookup_key("an id", id.to_owned()).ok()?,
    })
}
