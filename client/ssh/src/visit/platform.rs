//! The [`Platform`] that the client runs on for one visitor. It offers one server, one token and no
//! files.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use sweepers_api::{Address, Client, DEFAULT_PORT, pb};
use sweepers_core::platform::compute::Compute;
use sweepers_core::platform::{
    Credentials, Environment, FileSystem, LocalServer, Memory, Platform, ReplayLimit, Route,
    ServerPurpose, TokenSource,
};
use sweepers_core::retry::Retry;
use sweepers_game::PlayerName;
use tokio::time::timeout;

use super::solo_rooms::UnlistedRooms;
use crate::identity::{IdentityProof, Login, VisitorState};
use crate::state::GatewayState;

const GUEST_NOTICE: &str = "You are a guest. Keep the last line secret: it brings you back.";
const NEW_KEY_NOTICE: &str = "Your key is new here, so you are a new player.";
const HTTPS_PORT: u16 = 443;
/// How long a visit waits for the server to return or store the player's name. If no name is
/// returned in time, the SSH user name is used.
const NAME_TIMEOUT: Duration = Duration::from_secs(5);

pub struct VisitorPlatform {
    /// The visitor's token for the game server.
    token: String,
    is_new_guest: bool,
    /// Whether neither the gateway nor the server has seen their key before.
    pub has_new_key: bool,
    /// The name that the server has for them. The gateway never stores it.
    name: Mutex<Option<String>>,
    pub visitor: Arc<VisitorState>,
    /// A client for the game server, without a token.
    server: Client,
    environment: Environment,
}

impl VisitorPlatform {
    /// Loads the visitor's settings and name. `server` is the connection that was made for this
    /// visitor, and `chosen_name` is their `--name`.
    pub async fn new(
        state: &GatewayState,
        login: &Login,
        chosen_name: Option<PlayerName>,
        server: Client,
        compute: Compute,
    ) -> Result<Self> {
        let token = state.secrets.token(&login.proof);
        // The store's key is a hash, so that the names of its files do not reveal tokens.
        let store_key = hex::encode(&Sha256::digest(&token)[..16]);
        let (visitor, is_known) = state.visitors.load(store_key).await?;
        let player = server.with_token(Some(token.clone()));
        let stored_name = fetch_name(&player).await;
        let has_new_key =
            matches!(login.proof, IdentityProof::Key(_)) && !is_known && stored_name.is_none();
        if has_new_key {
            // An empty change creates their file, so that the key is known on the next visit.
            visitor.memory.send_modify(|_| {});
        }
        let name = chosen_name
            .map(|name| name.to_string())
            .or(stored_name.clone());
        if let Some(new_name) = &name
            && name != stored_name
        {
            store_name(player, new_name.clone()).await;
        }

        let is_new_guest = matches!(login.proof, IdentityProof::GuestCode { is_new: true, .. });
        let notice = if is_new_guest {
            Some(GUEST_NOTICE)
        } else if has_new_key {
            Some(NEW_KEY_NOTICE)
        } else {
            None
        };
        let page_address = state.config.page_address.as_ref();
        let environment = Environment {
            route: Route::Gateway(server.address().clone()),
            gateway_page: page_address.map(|page| page.for_visitor(server.address())),
            token_source: TokenSource::SshLogin,
            login: PlayerName::new(&login.user_name).ok(),
            draws_remotely: true,
            compute,
            replay_limit: Some(ReplayLimit {
                bytes: (state.config.limits.max_replay_mib as usize) << 20,
                remedy: ", which needs the installed client",
            }),
            notice,
            watching: Default::default(),
        };
        Ok(Self {
            token,
            is_new_guest,
            has_new_key,
            name: Mutex::new(name),
            visitor,
            server,
            environment,
        })
    }

    /// Fails for any address but that of the gateway's own server.
    fn ensure_is_our_server(&self, address: &Address) -> Result<()> {
        let (host, port) = address.host_and_port();
        let (our_host, our_port) = self.server.address().host_and_port();
        // An invitation from the installed client names the same host, but a port of the server.
        let is_ours = host == our_host && [our_port, DEFAULT_PORT, HTTPS_PORT].contains(&port);
        let page = self.environment.gateway_page.as_ref();
        let is_our_page = page.is_some_and(|page| page.host_and_port() == (host, port));
        ensure!(
            is_ours || is_our_page,
            "over SSH there is only this server; give a room as /NAME, or nothing"
        );
        Ok(())
    }
}

/// Asks the server for the player's name. Returns `None` if it has none or does not answer in time.
async fn fetch_name(player: &Client) -> Option<String> {
    let retry = Retry::default();
    let call = retry.call(player, pb::GetProfileRequest::default());
    let reply = timeout(NAME_TIMEOUT, call).await.ok()?.ok()?;
    let name = reply.profile?.name;
    (!name.is_empty()).then_some(name)
}

/// A failure is ignored, because the server also learns the name when the player next takes a seat.
async fn store_name(player: Client, name: String) {
    _ = timeout(NAME_TIMEOUT, player.call(pb::SetNameRequest { name })).await;
}

impl Platform for VisitorPlatform {
    fn environment(&self) -> &Environment {
        &self.environment
    }

    fn credentials(&self, server: &str, _: &str) -> Result<Credentials> {
        self.ensure_is_our_server(&server.parse()?)?;
        Ok(Credentials {
            token: self.token.clone(),
            in_use: false,
            guard: Box::new(()),
        })
    }

    fn has_token(&self, server: &str, _: &str) -> Result<bool> {
        self.ensure_is_our_server(&server.parse()?)?;
        Ok(!self.is_new_guest)
    }

    fn memory(&self) -> Memory {
        let mut memory = self.visitor.memory.borrow().clone();
        memory.name = self.name.lock().clone();
        memory
    }

    fn remember(&self, memory: &Memory) {
        let mut memory = memory.clone();
        // The name goes to the server, and everything else to the gateway's store.
        if let Some(name) = memory.name.take() {
            let old_name = self.name.lock().replace(name.clone());
            if old_name.as_ref() != Some(&name) {
                let player = self.server.with_token(Some(self.token.clone()));
                tokio::spawn(store_name(player, name));
            }
        }
        self.visitor.memory.send_if_modified(|stored| {
            let has_changed = *stored != memory;
            *stored = memory;
            has_changed
        });
    }

    fn player_was_erased(&self) {
        *self.name.lock() = None;
        self.visitor.memory.send_replace(Memory::default());
    }

    fn connect(&self, address: &Address) -> Result<Client> {
        self.ensure_is_our_server(address)?;
        Ok(match address.room() {
            Some(room) => self.server.in_room(room.clone()),
            None => self.server.clone(),
        })
    }

    fn start_server(&self, purpose: ServerPurpose) -> BoxFuture<'_, Result<Box<dyn LocalServer>>> {
        Box::pin(async move {
            let ServerPurpose::PrivateGames = purpose else {
                bail!("over SSH there is only this server")
            };
            let address = self.server.address().clone();
            let rooms = UnlistedRooms::new(address, self.visitor.clone());
            Ok(Box::new(rooms) as Box<dyn LocalServer>)
        })
    }

    fn files(&self) -> io::Result<&dyn FileSystem> {
        Err(io::Error::other(
            "there are no files over SSH; they need the installed client",
        ))
    }
}
