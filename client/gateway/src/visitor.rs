//! The gateway, as the platform that one visitor's client runs on.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use futures_util::future::BoxFuture;
use sha2::{Digest, Sha256};
use sweepers_api::{Address, Client, DEFAULT_PORT};
use sweepers_game::{PlayerName, RoomName};
use sweepers_play::bots::BotAllowance;
use sweepers_play::platform::{
    Confinement, Credentials, Hosting, LocalServer, Memory, Platform, ServerPurpose,
};
use tokio::sync::{Semaphore, watch};
use tokio::task::spawn_blocking;

use crate::handshake::Caller;
use crate::secrets::Proof;
use crate::setup::{Limits, Memories, Shared};

const GUEST_NOTICE: &str = "You are a guest. When you leave, you see how to come back.";
const HTTPS_PORT: u16 = 443;
const SOLO_ROOM: &str = "solo_room";

pub struct Visitor {
    token: String,
    is_new_guest: bool,
    memory: watch::Sender<Memory>,
    /// Without a token.
    server: Client,
    confinement: Confinement,
}

impl Visitor {
    /// `server` is this visitor's connection, and `neighbours_bots` their address's places for bots.
    /// The future keeps what they remember, until they are dropped.
    pub async fn arrive(
        shared: &Shared,
        caller: &Caller,
        server: Client,
        neighbours_bots: Arc<Semaphore>,
    ) -> Result<(Self, impl Future<Output = ()> + use<>)> {
        let token = shared.secrets.token(&caller.proof);
        let (key, memories) = (hex::encode(&Sha256::digest(&token)[..16]), shared.memories.clone());
        let (mut memory, key, memories) = spawn_blocking(|| (memories.read(&key), key, memories)).await?;
        memory.name = memory.name.or(PlayerName::new(&caller.login).ok().map(|name| name.to_string()));
        let (memory, changes) = watch::channel(memory);

        let Limits {
            max_bots, max_bots_per_address: each, max_bots_per_visitor: own, max_replay_mib, ..
        } = shared.setup.limits;
        let bots = BotAllowance::default()
            .and(shared.bots.clone(), format!("the gateway runs {max_bots} bots already (--max-bots)"))
            .and(neighbours_bots, format!("your address has {each} bots already (--max-bots-per-address)"))
            .and(
                Semaphore::new(own as usize).into(),
                format!("over SSH you can have {own} bots (--max-bots-per-visitor)"),
            );
        let is_new_guest = matches!(caller.proof, Proof::Code { is_new: true, .. });
        let confinement = Confinement {
            server: server.address().clone(),
            bots,
            max_replay_bytes: (max_replay_mib as usize) << 20,
            notice: is_new_guest.then_some(GUEST_NOTICE),
        };
        Ok((Self { token, is_new_guest, memory, server, confinement }, keep(changes, memories, key)))
    }
}

async fn keep(mut changes: watch::Receiver<Memory>, memories: Arc<dyn Memories>, key: String) {
    while changes.changed().await.is_ok() {
        let (memory, memories, key) = (changes.borrow_and_update().clone(), memories.clone(), key.clone());
        _ = spawn_blocking(move || memories.write(&key, &memory)).await;
    }
}

fn no_files() -> io::Error {
    io::Error::other("there are no files over SSH; they take the installed client")
}

impl Platform for Visitor {
    fn credentials(&self, server: &str, _: &str) -> Result<Credentials> {
        self.connect(&server.parse()?)?;
        Ok(Credentials { token: self.token.clone(), in_use: false, claim: Box::new(()) })
    }

    fn has_token(&self, server: &str, _: &str) -> Result<bool> {
        self.connect(&server.parse()?).map(|_| !self.is_new_guest)
    }

    fn import_token(&self, _: &str, _: &str, _: &str) -> Result<Option<PathBuf>> {
        Err(no_files().into())
    }

    /// It is in their memory from the first visit on.
    fn login(&self) -> Option<PlayerName> {
        None
    }

    fn memory(&self) -> Memory {
        self.memory.borrow().clone()
    }

    fn remember(&self, memory: &Memory) {
        self.memory.send_if_modified(|old| std::mem::replace(old, memory.clone()) != *memory);
    }

    fn connect(&self, address: &Address) -> Result<Client> {
        // A line from the installed client names this host too, at the server's usual port.
        let ((host, port), (our_host, our_port)) =
            (address.host_and_port(), self.confinement.server.host_and_port());
        let is_ours = host == our_host && [our_port, DEFAULT_PORT, HTTPS_PORT].contains(&port);
        ensure!(is_ours, "over SSH there is only this server; give a room as /NAME, or nothing");
        Ok(address.room().map_or_else(|| self.server.clone(), |room| self.server.in_room(room.clone())))
    }

    fn open_file(&self, _: &Path) -> io::Result<Box<dyn Read>> {
        Err(no_files())
    }

    fn create_file(&self, _: &Path, _: &[u8]) -> io::Result<()> {
        Err(no_files())
    }

    fn start_server(&self, purpose: ServerPurpose) -> BoxFuture<'_, Result<Box<dyn LocalServer>>> {
        Box::pin(async move {
            let ServerPurpose::PrivateGames = purpose else { bail!("over SSH there is only this server") };
            let address = self.confinement.server.clone();
            Ok(Box::new(UnlistedRooms { key: address.server(), address, memory: self.memory.clone() }) as _)
        })
    }

    fn hosting(&self) -> Hosting {
        Hosting::NeverDone
    }

    fn confinement(&self) -> Option<&Confinement> {
        Some(&self.confinement)
    }
}

/// A visitor's games alone, or against bots, are on the gateway's server like any other.
struct UnlistedRooms {
    address: Address,
    key: String,
    memory: watch::Sender<Memory>,
}

impl LocalServer for UnlistedRooms {
    fn address(&self) -> Address {
        self.address.clone()
    }

    fn token_key(&self) -> &str {
        &self.key
    }

    fn is_spare(&self) -> bool {
        false
    }

    fn solo_room(&self) -> Option<RoomName> {
        RoomName::new(&self.memory.borrow().note::<String>(SOLO_ROOM)?).ok()
    }

    fn set_solo_room(&self, room: &RoomName) {
        self.memory.send_modify(|memory| memory.set_note(SOLO_ROOM, &room.as_str()));
    }

    fn stop(self: Box<Self>) -> BoxFuture<'static, ()> {
        Box::pin(async {})
    }
}
