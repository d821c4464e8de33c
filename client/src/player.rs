//! Getting a place at a game: the connection, the identity and the seat.

use anyhow::{Result, bail};
use sweepers_api::{Address, Client, View, pb, reason};
use sweepers_game::{PlayerName, RoomName};
use tonic::Code;

use crate::config::Config;
use crate::invitation::{Invitation, join_line};
use crate::local::{HOSTED_DATABASE, LocalServer};
use crate::profile::{Credentials, Profile};
use crate::rules::Rules;
use crate::table::Table;

/// A name that nobody chose is numbered up to here when it is taken.
const NAME_TRIES: u32 = 20;

/// Who is playing, and what they have set.
pub struct Player {
    pub config: Config,
    pub profile: Profile,
}

/// A server, and the key under which its tokens are filed.
#[derive(Clone)]
pub struct Venue {
    pub address: Address,
    token_key: String,
    /// On this machine's own servers a player keeps one identity, whatever they are called.
    is_own: bool,
}

impl From<Address> for Venue {
    fn from(address: Address) -> Self {
        Self { token_key: address.server(), address, is_own: false }
    }
}

impl From<&LocalServer> for Venue {
    fn from(local: &LocalServer) -> Self {
        Self { address: local.address(), token_key: local.token_key().to_owned(), is_own: true }
    }
}

impl Venue {
    pub fn in_room(&self, room: RoomName) -> Self {
        Self { address: self.address.with_room(room), ..self.clone() }
    }
}

impl Player {
    /// The name that was asked for, or the last one used, or the login.
    pub fn name(&self) -> PlayerName {
        let others = [self.profile.memory().name, std::env::var("USER").ok(), std::env::var("USERNAME").ok()];
        let other = others.into_iter().flatten().find_map(|name| PlayerName::new(&name).ok());
        self.config.name.clone().or(other).unwrap_or_default()
    }

    fn client_as(&self, venue: &Venue, name: &PlayerName) -> Result<(Client, Credentials)> {
        let credentials =
            self.profile.credentials(&venue.token_key, if venue.is_own { "" } else { name.as_str() })?;
        Ok((self.stranger(&venue.address)?.with_token(Some(credentials.token.clone())), credentials))
    }

    /// A connection with this player's token.
    pub fn client(&self, venue: &Venue) -> Result<Client> {
        Ok(self.client_as(venue, &self.name())?.0)
    }

    pub fn stranger(&self, address: &Address) -> Result<Client> {
        Ok(Client::new(address, self.config.ca.as_deref())?)
    }

    /// Makes a room of which this player will be host.
    pub async fn create(&self, venue: &Venue, room: &str, rules: &Rules) -> Result<Venue> {
        let mut client = self.client(venue)?;
        client.create(rules.request(room)).await?;
        Ok(Venue { address: client.address().clone(), ..venue.clone() })
    }

    pub async fn watch(&self, address: &Address) -> Result<Table> {
        let client = self.stranger(address)?;
        client.look().await?;
        Ok(Table::new(client, String::new(), None))
    }

    /// Takes a seat, or goes back to the one that this player has.
    pub async fn sit(&self, venue: &Venue) -> Result<Table> {
        let (base, chosen) = (self.name(), self.config.name.is_some());
        for number in 1..=NAME_TRIES {
            let stem: String = base.as_str().chars().take(PlayerName::MAX - 3).collect();
            let name = if number == 1 { base.clone() } else { PlayerName::new(&format!("{stem}-{number}"))? };
            let (mut client, credentials) = self.client_as(venue, &name)?;
            // A second terminal without a name of its own is a second player.
            if credentials.in_use && !chosen && !venue.is_own {
                continue;
            }
            // For a player who is out, a Join would start a new run.
            let room = client.look().await?;
            if room
                .players
                .iter()
                .find(|seat| seat.id == room.you)
                .is_none_or(|me| chosen && !me.out && me.name != name.as_str())
            {
                match client.join(name.as_str(), false).await {
                    Err(status) if !chosen && reason(&status).as_deref() == Some("NAME_TAKEN") => continue,
                    Err(status) if status.code() == Code::AlreadyExists => {
                        bail!("{}; choose another with --name", status.message())
                    }
                    joined => joined?,
                };
            }

            self.remember_name();
            return Ok(Table::new(client, name.to_string(), Some(credentials)));
        }
        bail!("the name \"{base}\" is taken; choose another with --name")
    }

    /// Like [`Player::sit`], on a server that is worth remembering.
    pub async fn visit(&self, address: &Address) -> Result<Table> {
        let mut table = self.sit(&address.clone().into()).await?;
        if address.room().is_none() {
            table.notice = people_elsewhere(&table.client).await;
        }
        self.remember(address);
        Ok(table)
    }

    /// The configured server, and those that were joined lately.
    pub fn known_servers(&self) -> Vec<Address> {
        let configured = self.config.server.as_ref();
        let recent = self.profile.memory().servers.into_iter().filter_map(|server| server.parse().ok());
        configured.cloned().into_iter().chain(recent.filter(|server| Some(server) != configured)).collect()
    }

    pub fn has_hosted(&self) -> bool {
        self.profile.data.join(HOSTED_DATABASE).exists()
    }

    /// Makes this server a recent one.
    pub fn remember(&self, address: &Address) {
        self.profile.remember(|memory| {
            memory.servers.retain(|server| *server != address.server());
            memory.servers.insert(0, address.server());
        });
        self.remember_name();
    }

    /// Makes a name that was chosen the one to use when none is given.
    pub fn remember_name(&self) {
        if let Some(name) = self
            .config
            .name
            .as_ref()
            .filter(|name| self.profile.memory().name.as_deref() != Some(name.as_str()))
        {
            self.profile.remember(|memory| memory.name = Some(name.to_string()));
        }
    }

    /// The solo game that was left in the middle, if there is one.
    pub async fn unfinished_solo(&self, local: &LocalServer) -> Option<(Venue, View)> {
        let venue = Venue::from(local).in_room(RoomName::new(&local.read_note("solo")?).ok()?);
        let mut view = View::default();
        view.apply(self.client(&venue).ok()?.look().await.ok()?, 0).ok()?;
        (view.phase().is_under_way() && view.me().is_some()).then_some((venue, view))
    }

    pub async fn new_solo(&self, local: &LocalServer, rules: &Rules) -> Result<Venue> {
        let venue = self.create(&local.into(), "", rules).await?;
        local.write_note("solo", venue.address.room().map_or("", RoomName::as_str));
        Ok(venue)
    }

    /// Sits down in a room on a local server, where there is nobody to invite.
    pub async fn sit_locally(&self, local: &LocalServer, venue: &Venue) -> Result<Table> {
        let notice = local
            .is_spare
            .then(|| "Another local game is running, so this one's scores are kept apart.".to_owned());
        let mut table = self.sit(venue).await?;
        (table.invitation, table.notice) = (Invitation::default(), notice);
        Ok(table)
    }

    /// Sits down in the hosted room. One that exists is kept, and takes `rules` if they were `chosen`.
    pub async fn host(
        &self,
        local: &LocalServer,
        room: &RoomName,
        rules: &Rules,
        chosen: bool,
    ) -> Result<Table> {
        let venue = Venue::from(local).in_room(room.clone());
        let created = self.create(&venue, room.as_str(), rules).await;
        let exists = created.as_ref().is_err_and(|error| {
            error.downcast_ref().is_some_and(|it: &tonic::Status| it.code() == Code::AlreadyExists)
        });
        if !exists {
            return self.sit(&created?).await;
        }
        if rules.source != sweepers_game::Source::Random {
            bail!("the room \"{room}\" exists, and a seed or a board needs a new one; choose another --room");
        }
        let mut table = self.sit(&venue).await?;
        table.notice = Some("Your room is back as you left it.".to_owned());
        if chosen {
            let update = pb::UpdateRoomRequest { settings: Some(rules.options.into()), ..Default::default() };
            if table.client.call(update).await?.snapshot.is_some_and(|room| room.next_settings.is_some()) {
                table.notice =
                    Some("Your room is back, mid-game. The new rules apply from the next stage.".to_owned());
            }
        }
        Ok(table)
    }
}

/// Tells somebody who is alone in the lobby, and may have left a room's name out, where others are.
async fn people_elsewhere(lobby: &Client) -> Option<String> {
    let rooms = lobby.call(pb::ListRoomsRequest::default()).await.ok()?.rooms;
    if !rooms.iter().any(|it| it.room == RoomName::lobby().as_str() && it.players == 1) {
        return None;
    }
    let mut occupied = rooms.iter().filter(|it| it.players > 0).filter_map(|it| RoomName::new(&it.room).ok());
    let room = occupied.find(|room| !room.is_lobby())?;
    let line = join_line(&lobby.address().with_room(room));
    Some(format!("You are alone in the lobby. Others are at: {line}"))
}
