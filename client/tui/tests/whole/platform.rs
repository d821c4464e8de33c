//! A platform that keeps everything in memory.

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

pub async fn server() -> Server {
    Server::start(Config::new("127.0.0.1:0".parse().unwrap(), ":memory:"))
        .await
        .unwrap()
}

/// Somebody whose local games are on a server that outlives them.
pub struct Visitor {
    name: &'static str,
    environment: Environment,
    memory: Mutex<Memory>,
    pub files: Mutex<BTreeMap<PathBuf, Vec<u8>>>,
    pub server: Borrowed,
}

impl Visitor {
    pub fn new(name: &'static str, server: &Server) -> Arc<Self> {
        Arc::new(Self {
            name,
            environment: Environment {
                login: PlayerName::new(name).ok(),
                ..Environment::default()
            },
            memory: Mutex::default(),
            files: Mutex::default(),
            server: Borrowed(server.address(), Arc::default()),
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

impl Platform for Visitor {
    fn environment(&self) -> &Environment {
        &self.environment
    }

    fn credentials(&self, _: &str, _: &str) -> Result<Credentials> {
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

impl FileSystem for Visitor {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        Ok(Box::new(Cursor::new(
            self.files
                .lock()
                .unwrap()
                .get(path)
                .ok_or(ErrorKind::NotFound)?
                .clone(),
        )))
    }

    fn create(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let earlier = self.files.lock().unwrap().insert(path.into(), bytes.into());
        earlier.map_or(Ok(()), |_| Err(ErrorKind::AlreadyExists.into()))
    }

    fn import_token(&self, _: &str, _: &str, _: &str) -> Result<Option<PathBuf>> {
        anyhow::bail!("a token follows from the name")
    }
}

/// A server, and the room of its last solo game.
#[derive(Clone)]
pub struct Borrowed(SocketAddr, Arc<Mutex<Option<RoomName>>>);

impl LocalServer for Borrowed {
    fn address(&self) -> Address {
        self.0.into()
    }

    fn bound_addrs(&self) -> Option<BoundAddrs> {
        Some(BoundAddrs {
            listen_addrs: ListenAddrs::at(self.0),
            ssh_failure: None,
            networks: Vec::new(),
        })
    }

    fn token_key(&self) -> &str {
        "local"
    }

    fn solo_rooms(&self) -> Vec<RoomName> {
        self.1.lock().unwrap().iter().cloned().collect()
    }

    fn claim_solo_room(&self, room: &RoomName) -> Option<InUseGuard> {
        *self.1.lock().unwrap() = Some(room.clone());
        Some(Box::new(()))
    }

    fn stop(self: Box<Self>) -> BoxFuture<'static, ()> {
        Box::pin(async {})
    }
}
