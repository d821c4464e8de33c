//! Getting a place at a game: the connection, the identity and the seat.

use std::sync::Arc;

use anyhow::{Result, bail};
use sweepers_api::{Address, Client, pb, reason};
use sweepers_game::{PlayerName, RoomName};

use crate::invitation::{Invitation, join_line, ssh_line};
use crate::patience::Patience;
use crate::plan::RoomPlan;
use crate::platform::{Credentials, LocalServer, Memory, Platform};
use crate::sitting::{Role, Sitting};

/// A name that nobody chose is numbered up to here when it is taken.
const NAME_TRIES: u8 = 20;
/// How many rooms are looked at, to find one that is worth pointing to.
const ROOMS_TRIED: usize = 3;
const RECENT_SERVERS: usize = 5;

/// Who is playing, and what they have set.
pub struct Person {
    pub platform: Arc<dyn Platform>,
    /// The name that they asked for.
    pub chosen_name: Option<PlayerName>,
    /// The server for an address that names none.
    pub server: Option<Address>,
    pub patience: Patience,
}

/// A server, and the key under which its tokens are filed.
#[derive(Clone)]
pub struct Venue {
    pub address: Address,
    token_key: String,
    /// On this machine's own servers a player keeps one identity, whatever they are called.
    is_own: bool,
    /// The secret of such a server.
    invitation: Option<RoomName>,
}

impl From<Address> for Venue {
    fn from(address: Address) -> Self {
        Self {
            token_key: address.server(),
            address,
            is_own: false,
            invitation: None,
        }
    }
}

impl Venue {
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

impl Person {
    /// Whoever played there last.
    pub fn on(platform: Arc<dyn Platform>) -> Self {
        Self {
            platform,
            chosen_name: None,
            server: None,
            patience: Patience::default(),
        }
    }

    /// The name that was asked for, or the last one used, or the login.
    pub fn name(&self) -> PlayerName {
        let last_used = || PlayerName::new(&self.platform.memory().name?).ok();
        self.chosen_name
            .clone()
            .or_else(last_used)
            .or_else(|| self.platform.login())
            .unwrap_or_default()
    }

    fn client_as(&self, venue: &Venue, name: &PlayerName) -> Result<(Client, Credentials)> {
        let credentials = self.platform.credentials(
            &venue.token_key,
            if venue.is_own { "" } else { name.as_str() },
        )?;
        let mut client = self
            .platform
            .connect(&venue.address)?
            .with_token(Some(credentials.token.clone()));
        if let Some(invitation) = &venue.invitation {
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
    pub fn client(&self, venue: &Venue) -> Result<Client> {
        Ok(self.client_as(venue, &self.name())?.0)
    }

    /// What a friend of this player types to join them at `address`.
    pub fn join_line(&self, address: &Address) -> String {
        match (self.platform.confinement(), address.room()) {
            (Some(visitor), Some(room)) => ssh_line(&visitor.server.with_room(room.clone())),
            (Some(visitor), None) => ssh_line(&visitor.server),
            (None, _) => join_line(address),
        }
    }

    /// A place at the room of `client`, which does nothing to get a seat there.
    pub fn sitting(&self, client: Client, role: Role) -> Sitting {
        Sitting {
            client,
            role,
            name: String::new(),
            full: None,
            notice: None,
            introduction: &[],
            bots: Vec::new(),
            summons: None,
            platform: self.platform.clone(),
            credentials: None,
        }
    }

    /// Makes a room of which this player will be host.
    pub async fn create(&self, venue: &Venue, room: &str, plan: &RoomPlan) -> Result<Venue> {
        let made = self
            .patience
            .call(&self.client(venue)?, plan.request(room))
            .await?;
        Ok(venue.in_room(RoomName::new(&made.room)?))
    }

    async fn look(&self, client: &Client) -> Result<pb::Snapshot> {
        Ok(self
            .patience
            .call(client, pb::GetRoomRequest::default())
            .await?
            .snapshot
            .unwrap_or_default())
    }

    pub async fn watch(&self, address: &Address) -> Result<Sitting> {
        let client = self.platform.connect(address)?;
        self.look(&client).await?;
        let role = Role::Spectator(Invitation::by(self.join_line(address)));
        Ok(self.sitting(client, role))
    }

    /// Takes a seat, or goes back to the one that this player has.
    pub async fn sit(&self, venue: &Venue, mut role: Role) -> Result<Sitting> {
        let (base, chosen, mut full) = (self.name(), self.chosen_name.is_some(), None);
        for number in 1..=NAME_TRIES {
            let name = if number == 1 {
                base.clone()
            } else {
                base.numbered(number)
            };
            let (client, credentials) = self.client_as(venue, &name)?;
            // A second terminal without a name of its own is a second player.
            if credentials.in_use && !chosen && !venue.is_own {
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
                if let Err(status) = self.patience.call(&client, join).await {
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
            let notice = self
                .platform
                .confinement()
                .and_then(|visitor| visitor.notice)
                .map(str::to_owned);
            let (name, credentials) = (name.to_string(), Some(credentials));
            return Ok(Sitting {
                name,
                full,
                notice,
                credentials,
                ..self.sitting(client, role)
            });
        }
        bail!("the name \"{base}\" is taken; choose another with --name")
    }

    /// Like [`Person::sit`], on a server that is worth remembering.
    pub async fn visit(&self, address: &Address) -> Result<Sitting> {
        let role = Role::Guest(Invitation::by(self.join_line(address)));
        let mut sitting = self.sit(&address.clone().into(), role).await?;
        if address.room().is_none()
            && let Some(room) = people_elsewhere(&sitting.client).await
        {
            sitting.notice = Some(format!(
                "You are alone in the lobby. Others are at: {}",
                self.join_line(&room)
            ));
        }
        self.remember_server(address);
        Ok(sitting)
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
