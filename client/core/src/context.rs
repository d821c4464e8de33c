//! Getting a place at a game: the connection, the identity and the seat.

use std::sync::Arc;

use anyhow::{Result, bail};
use sweepers_api::{Address, Client, pb, reason};
use sweepers_game::{PlayerName, RoomName};

use crate::platform::{Credentials, Environment, LocalServer, Memory, Platform};
use crate::retry::Retry;
use crate::room::entry::{Role, RoomEntry};
use crate::room::invitation::Invitation;
use crate::room::plan::RoomPlan;

/// A name that nobody chose is numbered up to here when it is taken.
const NAME_TRIES: u8 = 20;
/// How many rooms are looked at, to find one that is worth pointing to.
const ROOMS_TRIED: usize = 3;
const RECENT_SERVERS: usize = 5;

/// Who is playing, and what they have set.
pub struct ClientContext {
    pub platform: Arc<dyn Platform>,
    /// The name that they asked for.
    pub chosen_name: Option<PlayerName>,
    /// The server for an address that names none.
    pub server: Option<Address>,
    pub retry: Retry,
}

/// A server, and the key under which its tokens are filed.
#[derive(Clone)]
pub struct ServerRef {
    pub address: Address,
    token_key: String,
    /// On this machine's own servers a player keeps one identity, whatever they are called.
    is_own: bool,
    /// The secret of such a server.
    invitation: Option<RoomName>,
}

impl From<Address> for ServerRef {
    fn from(address: Address) -> Self {
        Self {
            token_key: address.server(),
            address,
            is_own: false,
            invitation: None,
        }
    }
}

impl ServerRef {
    pub fn local(server: &dyn LocalServer) -> Self {
        Self {
            address: server.address(),
            token_key: server.token_key().to_owned(),
            is_own: true,
            invitation: server.invitation(),
        }
    }

    pub fn in_room(&self, room: RoomName) -> Self {
        Self {
            address: self.address.with_room(room),
            ..self.clone()
        }
    }
}

impl ClientContext {
    /// Whoever played there last.
    pub fn on(platform: Arc<dyn Platform>) -> Self {
        Self {
            platform,
            chosen_name: None,
            server: None,
            retry: Retry::default(),
        }
    }

    pub fn environment(&self) -> &Environment {
        self.platform.environment()
    }

    /// The server that the player is tied to, if they cannot choose one.
    pub fn only_server(&self) -> Option<&Address> {
        self.environment().route.only_server()
    }

    /// Whether there is a game that the player hosted earlier, and can go back to.
    pub fn has_hosted_game(&self) -> bool {
        self.platform
            .files()
            .is_ok_and(|files| files.has_hosted_game())
    }

    /// The name that was asked for, or the last one used, or the login.
    pub fn name(&self) -> PlayerName {
        let last_used = || PlayerName::new(&self.platform.memory().name?).ok();
        self.chosen_name
            .clone()
            .or_else(last_used)
            .or_else(|| self.environment().login.clone())
            .unwrap_or_default()
    }

    fn client_as(
        &self,
        server_ref: &ServerRef,
        name: &PlayerName,
    ) -> Result<(Client, Credentials)> {
        let credentials = self.platform.credentials(
            &server_ref.token_key,
            if server_ref.is_own { "" } else { name.as_str() },
        )?;
        let mut client = self
            .platform
            .connect(&server_ref.address)?
            .with_token(Some(credentials.token.clone()));
        if let Some(invitation) = &server_ref.invitation {
            client = client.with_invitation(invitation.clone());
        }
        Ok((client, credentials))
    }

    /// A connection for reading a server's lists. It makes no new token, but shows one from before,
    /// which a hosted game knows its guests by.
    pub fn reader(&self, address: &Address) -> Result<Client> {
        if self
            .platform
            .has_token(&address.server(), self.name().as_str())?
        {
            self.client(&address.clone().into())
        } else {
            self.platform.connect(address)
        }
    }

    /// A connection with this player's token.
    pub fn client(&self, server_ref: &ServerRef) -> Result<Client> {
        Ok(self.client_as(server_ref, &self.name())?.0)
    }

    /// What a friend of this player types to join them at `address`.
    pub fn join_line(&self, address: &Address) -> String {
        self.environment().route.join_command(address)
    }

    /// A place at the room of `client`, which does nothing to get a seat there.
    pub fn entry(&self, client: Client, role: Role) -> RoomEntry {
        RoomEntry {
            client,
            role,
            name: String::new(),
            full: None,
            notice: None,
            introduction: &[],
            bots: Vec::new(),
            match_found: None,
            platform: self.platform.clone(),
            credentials: None,
        }
    }

    /// Makes a room of which this player will be host.
    pub async fn create(
        &self,
        server_ref: &ServerRef,
        room: &str,
        plan: &RoomPlan,
    ) -> Result<ServerRef> {
        let made = self
            .retry
            .call(&self.client(server_ref)?, plan.request(room))
            .await?;
        Ok(server_ref.in_room(RoomName::new(&made.room)?))
    }

    async fn look(&self, client: &Client) -> Result<pb::Snapshot> {
        Ok(self
            .retry
            .call(client, pb::GetRoomRequest::default())
            .await?
            .snapshot
            .unwrap_or_default())
    }

    pub async fn watch(&self, address: &Address) -> Result<RoomEntry> {
        let client = self.platform.connect(address)?;
        self.look(&client).await?;
        let role = Role::Spectator(Invitation::by(self.join_line(address)));
        Ok(self.entry(client, role))
    }

    /// Takes a seat, or goes back to the one that this player has.
    pub async fn sit(&self, server_ref: &ServerRef, mut role: Role) -> Result<RoomEntry> {
        let (base, chosen, mut full) = (self.name(), self.chosen_name.is_some(), None);
        for number in 1..=NAME_TRIES {
            let name = if number == 1 {
                base.clone()
            } else {
                base.numbered(number)
            };
            let (client, credentials) = self.client_as(server_ref, &name)?;
            // A second terminal without a name of its own is a second player.
            if credentials.in_use && !chosen && !server_ref.is_own {
                continue;
            }
            // For a player who is out, a Join would start a new run.
            let room = self.look(&client).await?;
            let seat = room.players.iter().find(|seat| seat.id == room.you);
            if seat.is_none_or(|me| chosen && !me.out && me.name != name.as_str()) {
                let join = pb::JoinRequest {
                    name: name.to_string(),
                    ..Default::default()
                };
                if let Err(status) = self.retry.call(&client, join).await {
                    match (reason(&status).as_deref(), &role) {
                        (Some("NAME_TAKEN"), _) if !chosen => continue,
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
            let notice = self.environment().notice.map(str::to_owned);
            let (name, credentials) = (name.to_string(), Some(credentials));
            return Ok(RoomEntry {
                name,
                full,
                notice,
                credentials,
                ..self.entry(client, role)
            });
        }
        bail!("the name \"{base}\" is taken; choose another with --name")
    }

    /// Like [`ClientContext::sit`], on a server that is worth remembering.
    pub async fn visit(&self, address: &Address) -> Result<RoomEntry> {
        let role = Role::Guest(Invitation::by(self.join_line(address)));
        let mut entry = self.sit(&address.clone().into(), role).await?;
        if address.room().is_none()
            && let Some(room) = people_elsewhere(&entry.client).await
        {
            entry.notice = Some(format!(
                "You are alone in the lobby. Others are at: {}",
                self.join_line(&room)
            ));
        }
        self.remember_server(address);
        Ok(entry)
    }

    /// The configured server, and those that were joined lately.
    pub fn known_servers(&self) -> Vec<Address> {
        let configured = self.server.as_ref();
        let recent = self
            .platform
            .memory()
            .servers
            .into_iter()
            .filter_map(|server| server.parse().ok());
        configured
            .cloned()
            .into_iter()
            .chain(recent.filter(|server| Some(server) != configured))
            .collect()
    }

    pub fn remember(&self, change: impl FnOnce(&mut Memory)) {
        let mut memory = self.platform.memory();
        change(&mut memory);
        self.platform.remember(&memory);
    }

    /// Makes this server a recent one.
    pub fn remember_server(&self, address: &Address) {
        self.remember(|memory| {
            memory.servers.retain(|server| *server != address.server());
            memory.servers.insert(0, address.server());
            memory.servers.truncate(RECENT_SERVERS);
        });
        self.remember_name();
    }

    /// Makes a name that was chosen the one to use when none is given.
    pub fn remember_name(&self) {
        let Some(name) = &self.chosen_name else {
            return;
        };
        if self.platform.memory().name.as_deref() != Some(name.as_str()) {
            self.remember(|memory| memory.name = Some(name.to_string()));
        }
    }
}

/// Where others are, for somebody who is alone in the lobby and may have left a room's name out.
async fn people_elsewhere(lobby: &Client) -> Option<Address> {
    let rooms = lobby
        .call(pb::ListRoomsRequest::default())
        .await
        .ok()?
        .rooms;
    if !rooms
        .iter()
        .any(|it| it.room == RoomName::lobby().as_str() && it.players == 1)
    {
        return None;
    }
    let has_a_place = |it: &&pb::RoomSummary| {
        (1..it.settings.unwrap_or_default().max_players).contains(&it.players)
    };
    let others = rooms
        .iter()
        .filter(has_a_place)
        .filter_map(|it| RoomName::new(&it.room).ok());
    let others: Vec<_> = others
        .filter(|room| !room.is_lobby())
        .take(ROOMS_TRIED)
        .collect();
    for room in others {
        let room = lobby.in_room(room);
        if room.look().await.is_ok_and(|seen| !seen.locked) {
            return Some(room.address().clone());
        }
    }
    None
}
