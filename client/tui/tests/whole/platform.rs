//! A `Platform` that keeps a player's tokens, memory and files in memory, and the server that the
//! tests run against.

use std::collections::BTreeMap;
use std::io::{self, Cursor, ErrorKind, Read};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use futures_util::future::BoxFuture;
use sweepers_api::{Address, Client};
use sweepers_core::context::ClientContext;
use sweepers_core::platform::{
    Credentials, Environment, FileSystem, InUseGuard, LocalServer, Memory, Platform, ServerPurpose,
};
use sweepers_core::room::invitation::{BoundAddrs, ListenAddrs};
use sweepers_game::{PlayerName, RoomName};
use sweepers_server::{Config, Server};

/// Starts a server on a free loopback port, with its database in memory.
pub async fn start_server() -> Server {
    Server::start(Config::new("127.0.0.1:0".parse().unwrap(), ":memory:"))
        .await
        .unwrap()
}

/// One player's machine. Their local games run on the test's server, which outlives their client.
pub struct MemoryPlatform {
    name: &'static str,
    environment: Environment,
    memory: Mutex<Memory>,
    pub files: Mutex<BTreeMap<PathBuf, Vec<u8>>>,
    pub server: SharedServer,
}

impl MemoryPlatform {
    pub fn new(name: &'static str, server: &Server) -> Arc<Self> {
        Arc::new(Self {
            name,
            environment: Environment {
                login: PlayerName::new(name).ok(),
                ..Environment::default()
            },
            memory: Mutex::default(),
            files: Mutex::default(),
            server: SharedServer {
                address: server.address(),
                solo_room: Arc::default(),
            },
        })
    }

    pub fn context(self: &Arc<Self>) -> ClientContext {
        ClientContext {
            platform: self.clone(),
            chosen_name: None,
            server: None,
            retry: Default::default(),
        }
    }
}

impl Platform for MemoryPlatform {
    fn environment(&self) -> &Environment {
        &self.environment
    }

    fn credentials(&self, _: &str, _: &str) -> Result<Credentials> {
        // The token follows from the first letter of the name, so each player keeps their identity.
        let token = format!("{:02x}", self.name.as_bytes()[0]).repeat(32);
        Ok(Credentials {
            token,
            in_use: false,
            guard: Box::new(()),
        })
    }

    fn has_token(&self, _: &str, _: &str) -> Result<bool> {
        Ok(true)
    }

    fn memory(&self) -> Memory {
        self.memory.lock().unwrap().clone()
    }

    fn remember(&self, memory: &Memory) {
        *self.memory.lock().unwrap() = memory.clone();
    }

    fn connect(&self, address: &Address) -> Result<Client> {
        Ok(Client::new(address, None)?)
    }

    fn start_server(&self, _: ServerPurpose) -> BoxFuture<'_, Result<Box<dyn LocalServer>>> {
        Box::pin(async { Ok(Box::new(self.server.clone()) as _) })
    }

    fn files(&self) -> io::Result<&dyn FileSystem> {
        Ok(self)
    }
}

impl FileSystem for MemoryPlatform {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        let files = self.files.lock().unwrap();
        let bytes = files.get(path).ok_or(ErrorKind::NotFound)?;
        Ok(Box::new(Cursor::new(bytes.clone())))
    }

    fn create(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let earlier = self.files.lock().unwrap().insert(path.into(), bytes.into());
        match earlier {
            Some(_) => Err(ErrorKind::AlreadyExists.into()),
            None => Ok(()),
        }
    }

    fn import_token(&self, _: &str, _: &str, _: &str) -> Result<Option<PathBuf>> {
        anyhow::bail!("a token follows from the name")
    }
}

/// Presents the test's server as a player's local server. Stopping it does nothing.
#[derive(Clone)]
pub struct SharedServer {
    address: SocketAddr,
    /// The room of the player's last solo game.
    solo_room: Arc<Mutex<Option<RoomName>>>,
}

impl LocalServer for SharedServer {
    fn address(&self) -> Address {
        self.address.into()
    }

    fn bound_addrs(&self) -> Option<BoundAddrs> {
        Some(BoundAddrs {
            listen_addrs: ListenAddrs::at(self.address),
            ssh_failure: None,
            networks: Vec::new(),
        })
    }

    fn token_key(&self) -> &str {
        "local"
    }

    fn solo_rooms(&self) -> Vec<RoomName> {
        self.solo_room.lock().unwrap().iter().cloned().collect()
    }

    fn claim_solo_room(&self, room: &RoomName) -> Option<InUseGuard> {
        *self.solo_room.lock().unwrap() = Some(room.clone());
        Some(Box::new(()))
    }

    fn stop(self: Box<Self>) -> BoxFuture<'static, ()> {
        Box::pin(async {})
    }
}
