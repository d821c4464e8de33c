//! Making rooms, and the lists that the store answers.

use std::collections::BTreeSet;

use sweepers_api::pb::*;
use sweepers_game::{Layout, Room, RoomKind, RoomName, Source};
use tonic::Status;

use super::fields::{key, options, page, tag_or_id};
use super::{Handle, Service};
use crate::errors;
use crate::identity::Caller;
use crate::limits::snapshot_cost;
use crate::queries::{ReplayFilter, ReplayPage};
use crate::rooms::make_up_name;

const MAX_INVITED: usize = 1_000;

impl Handle<PingResponse> for PingRequest {
    async fn handle(self, _: &Service, _: Caller) -> Result<PingResponse, Status> {
        Ok(PingResponse {})
    }
}

impl Handle<CreateRoomResponse> for CreateRoomRequest {
    async fn handle(
        self,
        service: &Service,
        mut caller: Caller,
    ) -> Result<CreateRoomResponse, Status> {
        if service.switches.no_new_rooms {
            return Err(errors::denied(
                "TURNED_OFF",
                "this server lets nobody make a room (--no-new-rooms)",
            ));
        }
        let name = if self.room.is_empty() {
            make_up_name()
        } else {
            RoomName::new(&self.room)
        };
        let name = name.map_err(errors::invalid)?;
        // Reading a layout is work too, so a refused one is charged.
        let cells = self.layout.iter().map(String::len).sum::<usize>() as u32;
        let source = if self.layout.is_empty() {
            self.seed.map_or(Source::Random, Source::Seed)
        } else {
            service
                .limits
                .snapshots
                .take(caller.peer.address, snapshot_cost(cells, 0))?;
            Source::Layout(Layout::from_rows(&self.layout).map_err(errors::invalid)?)
        };
        let token = caller.token_or_new();
        let options = service
            .guests
            .hide_secret_room(&name, options(self.settings)?);
        let room = Room::new(RoomKind::Created(token.identity()), options, source)
            .map_err(|error| errors::from_rules(&error.into()))?
            .only_for(invited(self.invited_tags)?);
        service
            .limits
            .check_new_room(caller.peer.address, room.settings().size().area())?;
        service.limits.creations.take(caller.peer.address, 1)?;
        service.guests.remember(token.identity()).await?;
        service
            .rooms
            .create(&name, &room, caller.peer.address)
            .await?;
        Ok(CreateRoomResponse {
            room: name.to_string(),
            settings: Some(room.settings().into()),
            token: token.reveal(),
        })
    }
}

fn invited(tags: Vec<String>) -> Result<BTreeSet<String>, Status> {
    if tags.len() > MAX_INVITED {
        return Err(errors::invalid(format_args!(
            "a room invites up to {MAX_INVITED} tags"
        )));
    }
    tags.iter().map(|text| tag_or_id(text)).collect()
}

impl Handle<ListRoomsResponse> for ListRoomsRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<ListRoomsResponse, Status> {
        let after = match self.page_token.split_once(':') {
            None if self.page_token.is_empty() => (false, String::new()),
            Some((part @ ("occupied" | "empty"), name)) if RoomName::new(name).is_ok() => {
                (part == "empty", name.to_owned())
            }
            _ => {
                return Err(errors::invalid(
                    "the page token is not one that ListRooms gave",
                ));
            }
        };
        let size = page(service, &caller, self.page_size)?;
        let mut rooms = service.store.rooms().list_rooms(after, size + 1).await?;
        let more = rooms.len() > size as usize;
        rooms.truncate(size as usize);
        let token = |last: &RoomSummary| {
            format!(
                "{}:{}",
                if last.players == 0 {
                    "empty"
                } else {
                    "occupied"
                },
                last.room
            )
        };
        Ok(ListRoomsResponse {
            next_page_token: rooms.last().filter(|_| more).map(token).unwrap_or_default(),
            rooms,
        })
    }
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
            key("a table's name", self.table)?
        };
        let limit = page(service, &caller, self.limit)?;
        Ok(service
            .store
            .scores()
            .high_scores(table, period == Period::ThisWeek, limit)
            .await?)
    }
}

impl Handle<ListReplaysResponse> for ListReplaysRequest {
    async fn handle(
        self,
        service: &Service,
        caller: Caller,
    ) -> Result<ListReplaysResponse, Status> {
        let limit = page(service, &caller, self.limit)?;
        let filter = match (self.room.is_empty(), self.player_tag.is_empty()) {
            (true, true) => caller.who().map(|_| ReplayFilter::Own)?,
            (true, false) => {
                // Right after an upgrade, somebody's replays can be listed before their profile is.
                let known = service.find_player(&self.player_tag).await?;
                ReplayFilter::Player(
                    known.map_or_else(|| tag_or_id(&self.player_tag), |player| Ok(player.key))?,
                )
            }
            (false, true) => {
                let name = RoomName::new(&self.room).map_err(errors::invalid)?;
                service
                    .store
                    .rooms()
                    .find_room(&name)
                    .await?
                    .ok_or_else(|| errors::no_room(&name))?;
                ReplayFilter::Room(name)
            }
            (false, false) => {
                return Err(errors::invalid("give a room or a player's tag, not both"));
            }
        };
        let after = replay_page(&self.page_token)
            .ok_or_else(|| errors::invalid("the page token is not one that ListReplays gave"))?;
        let (replays, end) = service
            .store
            .replays()
            .list_replays(filter, caller.identity, after, limit)
            .await?;
        let next_page_token = end
            .map(|end| format!("{}:{}", end.below, end.id))
            .unwrap_or_default();
        Ok(ListReplaysResponse {
            replays,
            next_page_token,
        })
    }
}

fn replay_page(token: &str) -> Option<ReplayPage> {
    if token.is_empty() {
        return Some(ReplayPage::FIRST);
    }
    let (below, id) = token.split_once(':')?;
    Some(ReplayPage {
        below: below.parse().ok()?,
        id: key("an id", id.to_owned()).ok()?,
    })
}
