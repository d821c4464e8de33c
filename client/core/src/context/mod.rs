//! [`ClientContext`]: who is playing, how they connect to a server, and what is remembered about
//! them. The methods that get them into a room are in `rooms.rs`.

mod rooms;
mod server_ref;

use std::sync::Arc;

use anyhow::Result;
use sweepers_api::{Address, Client};
use sweepers_game::PlayerName;

pub use server_ref::ServerRef;

use crate::platform::{Credentials, Environment, Memory, Platform};
use crate::retry::Retry;

const MAX_RECENT_SERVERS: usize = 5;

/// One player's platform and settings. Every command and game receives it.
pub struct ClientContext {
    pub platform: Arc<dyn Platform>,
    /// The name that the player asked for, if any. [`ClientContext::name`] supplies a default.
    pub chosen_name: Option<PlayerName>,
    /// The configured server, which is used when an address names none.
    pub server: Option<Address>,
    pub retry: Retry,
}

impl ClientContext {
    /// Creates a context with no chosen name and no configured server.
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

    /// The name to play under: the chosen one, or else the last one used, or else the login name.
    pub fn name(&self) -> PlayerName {
        let last_used = || PlayerName::new(&self.platform.memory().name?).ok();
        self.chosen_name
            .clone()
            .or_else(last_used)
            .or_else(|| self.environment().login.clone())
            .unwrap_or_default()
    }

    /// Connects with the token that belongs to `name`, which is created if there is none yet.
    fn client_as(
        &self,
        server_ref: &ServerRef,
        name: &PlayerName,
    ) -> Result<(Client, Credentials)> {
        let token_name = if server_ref.is_local {
            ""
        } else {
            name.as_str()
        };
        let credentials = self
            .platform
            .credentials(&server_ref.token_key, token_name)?;
        let mut client = self
            .platform
            .connect(&server_ref.address)?
            .with_token(Some(credentials.token.clone()));
        if let Some(invitation) = &server_ref.invitation {
            client = client.with_invitation(invitation.clone());
        }
        Ok((client, credentials))
    }

    /// Connects in order to read a server's lists. It never creates a token, but it sends an
    /// existing one, because a hosted game admits its guests by their tokens.
    pub fn connect_for_reading(&self, address: &Address) -> Result<Client> {
        let name = self.name();
        if self.platform.has_token(&address.server(), name.as_str())? {
            self.client(&address.clone().into())
        } else {
            self.platform.connect(address)
        }
    }

    /// Connects with this player's token, which is created if there is none yet.
    pub fn client(&self, server_ref: &ServerRef) -> Result<Client> {
        let (client, _) = self.client_as(server_ref, &self.name())?;
        Ok(client)
    }

    /// The command that a friend types to join this player at `address`.
    pub fn join_line(&self, address: &Address) -> String {
        self.environment().route.join_command(address)
    }

    /// The configured server, followed by those that were joined recently.
    pub fn known_servers(&self) -> Vec<Address> {
        let mut servers = Vec::from_iter(self.server.clone());
        for recent in self.platform.memory().servers {
            if let Ok(recent) = recent.parse()
                && self.server.as_ref() != Some(&recent)
            {
                servers.push(recent);
            }
        }
        servers
    }

    /// Loads the player's [`Memory`], applies `change` to it, and saves it.
    pub fn remember<T>(&self, change: impl FnOnce(&mut Memory) -> T) -> T {
        let mut memory = self.platform.memory();
        let result = change(&mut memory);
        self.platform.remember(&memory);
        result
    }

    /// Puts this server first among the recent ones, and remembers the chosen name too.
    pub fn remember_server(&self, address: &Address) {
        self.remember(|memory| {
            memory.servers.retain(|server| *server != address.server());
            memory.servers.insert(0, address.server());
            memory.servers.truncate(MAX_RECENT_SERVERS);
        });
        self.remember_name();
    }

    /// Saves the chosen name, if there is one, as the default for later runs.
    pub fn remember_name(&self) {
        let Some(name) = &self.chosen_name else {
            return;
        };
        if self.platform.memory().name.as_deref() != Some(name.as_str()) {
            self.remember(|memory| memory.name = Some(name.to_string()));
        }
    }
}
