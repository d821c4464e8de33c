//! The handler of `CreateRoom`.

use std::collections::BTreeSet;

use sweepers_api::pb::{CreateRoomRequest, CreateRoomResponse};
use sweepers_game::{HeadStart, Layout, Room, RoomKind, RoomName, Source};
use tonic::{Code, Status};

use crate::errors;
use crate::identity::Caller;
use crate::limits::snapshot_cost;
use crate::rooms::{random_room_name, short_room_name};
use crate::rpc::Service;
use crate::rpc::shared::dispatch::Handle;
use crate::rpc::shared::fields::{room_options, tag_or_id};

const MAX_INVITED: usize = 1_000;
/// How often a room gets another made-up name because its name is taken. Each new name is a word
/// longer, so the last has seven words and is almost certainly free.
const MAX_RENAMES: usize = 5;

impl Handle<CreateRoomResponse> for CreateRoomRequest {
    async fn handle(
        self,
        service: &Service,
        mut caller: Caller,
    ) -> Result<CreateRoomResponse, Status> {
        service.check_rooms_can_be_made()?;
        let is_unlisted = self.settings.is_some_and(|settings| settings.unlisted);
        let has_short_name = self.room.is_empty() && !is_unlisted;
        let mut name = if !self.room.is_empty() {
            // Others read a room's name, so it would be a way around a mute.
            if let Some(who) = caller.identity {
                service.check_not_muted(who)?;
            }
            RoomName::new(&self.room).map_err(errors::invalid)?
        } else if is_unlisted {
            random_room_name(service.guests.invitation()).map_err(errors::invalid)?
        } else {
            short_room_name(0).map_err(errors::invalid)?
        };
        let address = caller.peer.address;
        let mut head_start = None;
        let source = if self.layout.is_empty() {
            self.seed.map_or(Source::Random, Source::Seed)
        } else {
            // Parsing a layout is work too, so it is charged first, even if it turns out invalid.
            let cells = self.layout.iter().map(String::len).sum::<usize>() as u32;
            service
                .limits
                .snapshots
                .take(address, snapshot_cost(cells, 0))?;
            let rows;
            (rows, head_start) = HeadStart::split(&self.layout);
            Source::Layout(Layout::from_rows(&rows).map_err(errors::invalid)?)
        };
        let token = caller.token_or_new();
        let options = service
            .guests
            .hide_secret_room(&name, room_options(self.settings)?);
        let room = Room::new(RoomKind::Created(token.identity()), options, source)
            .and_then(|room| match head_start {
                Some(head_start) => room.with_head_start(head_start),
                None => Ok(room),
            })
            .map_err(|error| errors::from_refusal(&error.into()))?
            .only_for(invited_players(self.invited_tags)?);
        service
            .limits
            .check_new_room(address, room.settings().size().area())?;
        service.limits.creations.take(address, 1)?;
        service.guests.remember(token.identity()).await?;
        // Only the insert can tell whether a name is free, because another caller may take it at any time.
        let mut renames = 0;
        while let Err(refusal) = service.rooms.create(&name, &room, address).await {
            let may_rename = has_short_name && renames < MAX_RENAMES;
            if refusal.code() != Code::AlreadyExists || !may_rename {
                return Err(refusal);
            }
            renames += 1;
            name = short_room_name(renames).map_err(errors::invalid)?;
        }
        Ok(CreateRoomResponse {
            room: name.to_string(),
            settings: Some(room.settings().into()),
            token: token.reveal(),
        })
    }
}

impl Service {
    pub(super) fn check_rooms_can_be_made(&self) -> Result<(), Status> {
        if self.switches.no_new_rooms {
            let why = "this server lets nobody make a room (--no-new-rooms)";
            return Err(errors::denied("TURNED_OFF", why));
        }
        Ok(())
    }
}

/// Validates the tags and full ids of the players that a room is limited to.
fn invited_players(tags: Vec<String>) -> Result<BTreeSet<String>, Status> {
    if tags.len() > MAX_INVITED {
        return Err(errors::invalid(format_args!(
            "a room invites up to {MAX_INVITED} tags"
        )));
    }
    tags.iter().map(|text| tag_or_id(text)).collect()
}
