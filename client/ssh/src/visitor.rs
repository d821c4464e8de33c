//! The gateway, as the platform that one visitor's client runs on.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use sweepers_api::{Address, Client, DEFAULT_PORT, pb};
use sweepers_core::bots::BotAllowance;
use sweepers_core::platform::compute::Compute;
use sweepers_core::platform::{
    Credentials, Environment, FileSystem, Identity, InUseGuard, LocalServer, Memory, Platform,
    ReplayLimit, Route, ServerPurpose,
};
use sweepers_core::retry::Retry;
use sweepers_game::{PlayerName, RoomName};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::handshake::Caller;
use crate::remembered::Remembered;
use crate::secrets::Proof;
use crate::setup::{Limits, Shared};

const GUEST_NOTICE: &str = "You are a guest. When you leave, you see how to come back.";
const NEW_KEY_NOTICE: &str = "Your key is new here, so you are a new player.";
const HTTPS_PORT: u16 = 443;
/// The note that lists their solo games which may be unfinished, the latest first, with spaces between.
const SOLO_ROOMS: &str = "solo_room";
const MAX_SOLO_ROOMS: usize = 16;
/// How long a visit waits for the server to give or take a name. It goes on under the login's after that.
const NAME_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Visitor {
    token: String,
    is_new_guest: bool,
    /// Neither the gateway nor the server has seen their key before.
    pub has_new_key: bool,
    /// The name that the server has for them. The gateway never stores it.
    name: Mutex<Option<String>>,
    pub remembered: Arc<Remembered>,
    /// Without a token.
    server: Client,
    environment: Environment,
}

impl Visitor {
    /// `server` is this visitor's connection.
    pub async fn arrive(
        shared: &Shared,
        caller: &Caller,
        chosen_name: Option<PlayerName>,
        server: Client,
        compute: Compute,
    ) -> Result<Self> {
        let token = shared.secrets.token(&caller.proof);
        let (remembered, is_known) = shared
            .present
            .arrive(hex::encode(&Sha256::digest(&token)[..16]))
            .await?;
        let player = server.with_token(Some(token.clone()));
        let stored_name = fetch_name(&player).await;
        let has_new_key =
            matches!(caller.proof, Proof::Key(_)) && !is_known && stored_name.is_none();
        if has_new_key {
            // This makes their file, by which the next visit is known not to be the first.
            remembered.memory.send_modify(|_| {});
        }
        let name = chosen_name
            .map(|name| name.to_string())
            .or(stored_name.clone());
        if let Some(new_name) = name.clone().filter(|_| name != stored_name) {
            store_name(player, new_name).await;
        }

        let Limits {
            max_bots,
            max_bots_per_address: each,
            max_bots_per_visitor: own,
            max_replay_mib,
            ..
        } = shared.setup.limits;
        let bots = BotAllowance::default()
            .and(
                shared.bots.clone(),
                format!("the gateway runs {max_bots} bots already (--max-bots)"),
            )
            .and(
                shared.admission.bots.get(compute.address),
                format!("your address has {each} bots already (--max-bots-per-address)"),
            )
            .and(
                Semaphore::new(own as usize).into(),
                format!("over SSH you can have {own} bots (--max-bots-per-visitor)"),
            );
        let is_new_guest = matches!(caller.proof, Proof::Code { is_new: true, .. });
        let environment = Environment {
            route: Route::Gateway(server.address().clone()),
            identity: Identity::SshLogin,
            login: PlayerName::new(&caller.login).ok(),
            draws_remotely: true,
            bots,
            compute,
            replay_limit: Some(ReplayLimit {
                bytes: (max_replay_mib as usize) << 20,
                remedy: ", which takes the installed client",
            }),
            notice: is_new_guest
                .then_some(GUEST_NOTICE)
                .or(has_new_key.then_some(NEW_KEY_NOTICE)),
        };
        Ok(Self {
            token,
            is_new_guest,
            has_new_key,
            name: Mutex::new(name),
            remembered,
            server,
            environment,
        })
    }
}

async fn fetch_name(player: &Client) -> Option<String> {
    let patience = Retry::default();
    let asked = timeout(
        NAME_TIMEOUT,
        patience.call(player, pb::GetProfileRequest::default()),
    );
    Some(asked.await.ok()?.ok()?.profile?.name).filter(|name| !name.is_empty())
}

/// If this fails, the server still learns the name with their next seat.
async fn store_name(player: Client, name: String) {
    _ = timeout(NAME_TIMEOUT, player.call(pb::SetNameRequest { name })).await;
}

impl Platform for Visitor {
    fn environment(&self) -> &Environment {
        &self.environment
    }

    fn credentials(&self, server: &str, _: &str) -> Result<Credentials> {
        self.connect(&server.parse()?)?;
        Ok(Credentials {
            token: self.token.clone(),
            in_use: false,
            guard: Box::new(()),
        })
    }

    fn has_token(&self, server: &str, _: &str) -> Result<bool> {
        self.connect(&server.parse()?).map(|_| !self.is_new_guest)
    }

    fn memory(&self) -> Memory {
        let mut memory = self.remembered.memory.borrow().clone();
        memory.name = self.name.lock().clone();
        memory
    }

    fn remember(&self, memory: &Memory) {
        let mut memory = memory.clone();
        if let Some(name) = memory.name.take()
            && self.name.lock().replace(name.clone()).as_ref() != Some(&name)
        {
            tokio::spawn(store_name(
                self.server.with_token(Some(self.token.clone())),
                name,
            ));
        }
        self.remembered
            .memory
            .send_if_modified(|old| std::mem::replace(old, memory.clone()) != memory);
    }

    fn player_was_erased(&self) {
        *self.name.lock() = None;
        self.remembered.memory.send_replace(Memory::default());
    }

    fn connect(&self, address: &Address) -> Result<Client> {
        // A line from the installed client names this host too, at the server's usual port.
        let ((host, port), (our_host, our_port)) = (
            address.host_and_port(),
            self.server.address().host_and_port(),
        );
        let is_ours = host == our_host && [our_port, DEFAULT_PORT, HTTPS_PORT].contains(&port);
        ensure!(
            is_ours,
            "over SSH there is only this server; give a room as /NAME, or nothing"
        );
        Ok(address.room().map_or_else(
            || self.server.clone(),
            |room| self.server.in_room(room.clone()),
        ))
    }

    fn start_server(&self, purpose: ServerPurpose) -> BoxFuture<'_, Result<Box<dyn LocalServer>>> {
        Box::pin(async move {
            let ServerPurpose::PrivateGames = purpose else {
                bail!("over SSH there is only this server")
            };
            let address = self.server.address().clone();
            Ok(Box::new(UnlistedRooms {
                key: address.server(),
                address,
                remembered: self.remembered.clone(),
            }) as _)
        })
    }

    fn files(&self) -> io::Result<&dyn FileSystem> {
        Err(io::Error::other(
            "there are no files over SSH; they take the installed client",
        ))
    }
}

/// A visitor's games alone, or against bots, are on the gateway's server like any other.
struct UnlistedRooms {
    address: Address,
    key: String,
    remembered: Arc<Remembered>,
}

impl UnlistedRooms {
    fn change_solo_rooms(&self, change: impl FnOnce(&mut Vec<RoomName>)) {
        self.remembered.memory.send_modify(|memory| {
            let mut rooms = solo_rooms(memory);
            change(&mut rooms);
            let names: Vec<_> = rooms
                .iter()
                .take(MAX_SOLO_ROOMS)
                .map(RoomName::as_str)
                .collect();
            memory.set_note(SOLO_ROOMS, &names.join(" "));
        });
    }
}

fn solo_rooms(memory: &Memory) -> Vec<RoomName> {
    let names: String = memory.note(SOLO_ROOMS).unwrap_or_default();
    names
        .split_whitespace()
        .filter_map(|name| RoomName::new(name).ok())
        .collect()
}

impl LocalServer for UnlistedRooms {
    fn address(&self) -> Address {
        self.address.clone()
    }

    fn token_key(&self) -> &str {
        &self.key
    }

    fn solo_rooms(&self) -> Vec<RoomName> {
        solo_rooms(&self.remembered.memory.borrow())
    }

    fn claim_solo_room(&self, room: &RoomName) -> Option<InUseGuard> {
        let claim = self.remembered.claim_room(room)?;
        if !self.solo_rooms().contains(room) {
            self.change_solo_rooms(|rooms| rooms.insert(0, room.clone()));
        }
        Some(claim)
    }

    fn forget_solo_room(&self, room: &RoomName) {
        self.change_solo_rooms(|rooms| rooms.retain(|listed| listed != room));
    }

    fn stop(self: Box<Self>) -> BoxFuture<'static, ()> {
        Box::pin(async {})
    }
}
