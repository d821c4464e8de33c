//! Getting a player into a room: creating it, taking a seat in it, or watching it.

use anyhow::{Result, bail};
use sweepers_api::{Address, Client, pb, reason};
use sweepers_game::RoomName;

use super::{ClientContext, ServerRef};
use crate::room::entry::{Role, RoomEntry};
use crate::room::invitation::{Invitation, room_link};
use crate::room::plan::RoomPlan;

/// When a default name is taken, a number is added to it. This is the highest number tried.
const MAX_NAME_NUMBER: u8 = 20;
/// How many rooms are examined to find one to suggest to a player who is alone in the lobby.
const MAX_ROOMS_EXAMINED: usize = 3;

impl ClientContext {
    /// Builds an entry for the room of `client`. It makes no call, so it does not take a seat.
    pub fn entry(&self, client: Client, role: Role) -> RoomEntry {
        RoomEntry {
            client,
            role,
            name: String::new(),
            full: None,
            notice: None,
            introduction: &[],
            lesson: None,
            bots: Vec::new(),
            match_found: None,
            platform: self.platform.clone(),
            credentials: None,
        }
    }

    /// Creates a room with this player as its host. If `room` is empty, the server makes up a name.
    pub async fn create(
        &self,
        server_ref: &ServerRef,
        room: &str,
        plan: &RoomPlan,
    ) -> Result<ServerRef> {
        self.create_from(server_ref, plan.request(room)).await
    }

    /// Like [`ClientContext::create`], for a room that a [`RoomPlan`] cannot describe.
    pub(crate) async fn create_from(
        &self,
        server_ref: &ServerRef,
        request: pb::CreateRoomRequest,
    ) -> Result<ServerRef> {
        let client = self.client(server_ref)?;
        let created = self.retry.call(&client, request).await?;
        Ok(server_ref.in_room(RoomName::new(&created.room)?))
    }

    async fn fetch_snapshot(&self, client: &Client) -> Result<pb::Snapshot> {
        let reply = self
            .retry
            .call(client, pb::GetRoomRequest::default())
            .await?;
        Ok(reply.snapshot.unwrap_or_default())
    }

    /// The link with which a friend joins this player at `address`, if the page's address is known.
    pub fn join_link(&self, address: &Address) -> Option<String> {
        let page = self.environment().page_address(address)?;
        Some(room_link(page, address.room()))
    }

    fn invitation(&self, address: &Address) -> Invitation {
        Invitation::by(self.join_line(address)).with_link(self.join_link(address))
    }

    /// Checks that the room can be seen, and returns a spectator's entry for it.
    pub async fn watch(&self, address: &Address) -> Result<RoomEntry> {
        let client = self.platform.connect(address)?;
        self.fetch_snapshot(&client).await?;
        let role = Role::Spectator(self.invitation(address));
        Ok(self.entry(client, role))
    }

    /// Takes a seat in a room, or returns to the seat that the player already has there.
    ///
    /// A guest gets an entry even without a seat, if the room is full or they are its referee.
    pub(crate) async fn take_seat(
        &self,
        server_ref: &ServerRef,
        mut role: Role,
    ) -> Result<RoomEntry> {
        let base_name = self.name();
        let is_chosen = self.chosen_name.is_some();
        for number in 1..=MAX_NAME_NUMBER {
            let name = if number == 1 {
                base_name.clone()
            } else {
                base_name.numbered(number)
            };
            let (client, credentials) = self.client_as(server_ref, &name)?;
            // A second terminal that was given no name becomes a second player, instead of sharing
            // the first one's seat.
            if credentials.in_use && !is_chosen && !server_ref.is_local {
                continue;
            }

            // `Join` takes a new seat or renames an existing one. A player who is out is not
            // renamed, because for them `Join` would also start a new run.
            let room = self.fetch_snapshot(&client).await?;
            let must_join = match room.players.iter().find(|seat| seat.id == room.you) {
                Some(seat) => is_chosen && !seat.out && seat.name != name.as_str(),
                None => true,
            };
            let mut full = None;
            if must_join {
                let join = pb::JoinRequest {
                    name: name.to_string(),
                    ..Default::default()
                };
                if let Err(status) = self.retry.call(&client, join).await {
                    match (reason(&status).as_deref(), &role) {
                        (Some("NAME_TAKEN"), _) if !is_chosen => continue,
                        (Some("NAME_TAKEN"), _) => {
                            bail!("{}; choose another with --name", status.message())
                        }
                        (Some("ROOM_FULL"), Role::Guest(_)) => full = Some(status),
                        (Some("REFEREE"), Role::Guest(invitation)) => {
                            role = Role::Referee(invitation.clone())
                        }
                        _ => return Err(status.into()),
                    }
                }
            }

            self.remember_name();
            return Ok(RoomEntry {
                name: name.to_string(),
                full,
                notice: self.environment().notice.map(str::to_owned),
                credentials: Some(credentials),
                ..self.entry(client, role)
            });
        }
        bail!("the name \"{base_name}\" is taken; choose another with --name")
    }

    /// Takes a seat on somebody else's server, and adds that server to the recent ones.
    pub async fn join_remote(&self, address: &Address) -> Result<RoomEntry> {
        let role = Role::Guest(self.invitation(address));
        let mut entry = self.take_seat(&address.clone().into(), role).await?;
        if address.room().is_none()
            && let Some(room) = room_to_suggest(&entry.client).await
        {
            entry.notice = Some(format!(
                "You are alone in the lobby. Others are at: {}",
                self.join_line(&room)
            ));
        }
        self.remember_server(address);
        Ok(entry)
    }
}

/// If the player is alone in the lobby, finds an unlocked room that has players and a free seat.
/// They may have left the room's name out of the address by mistake.
async fn room_to_suggest(lobby: &Client) -> Option<Address> {
    let listing = lobby.call(pb::ListRoomsRequest::default()).await.ok()?;
    let is_alone = listing
        .rooms
        .iter()
        .any(|summary| summary.room == RoomName::lobby().as_str() && summary.players == 1);
    if !is_alone {
        return None;
    }
    let has_players_and_space = |summary: &&pb::RoomSummary| {
        let max_players = summary.settings.unwrap_or_default().max_players;
        (1..max_players).contains(&summary.players)
    };
    let candidates: Vec<_> = listing
        .rooms
        .iter()
        .filter(has_players_and_space)
        .filter_map(|summary| RoomName::new(&summary.room).ok())
        .filter(|room| !room.is_lobby())
        .take(MAX_ROOMS_EXAMINED)
        .collect();
    for name in candidates {
        let room = lobby.in_room(name);
        if room.look().await.is_ok_and(|snapshot| !snapshot.locked) {
            return Some(room.address().clone());
        }
    }
    None
}
