//! A platform that keeps everything in memory.

use std::collections::BTreeMap;
use std::io::{self, Cursor, ErrorKind, Read};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use futures_util::future::BoxFuture;
use sweepers_api::{Address, Client};
use sweepers_core::invitation::{Doors, Entrance};
use sweepers_core::person::Person;
use sweepers_core::platform::{
    Claim, Credentials, Hosting, LocalServer, Memory, Platform, ServerPurpose,
};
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
    memory: Mutex<Memory>,
    pub files: Mutex<BTreeMap<PathBuf, Vec<u8>>>,
    pub server: Borrowed,
}

impl Visitor {
    pub fn new(name: &'static str, server: &Server) -> Arc<Self> {
        Arc::new(Self {
            name,
            memory: Mutex::default(),
            files: Mutex::default(),
            server: Borrowed(server.address(), Arc::default()),
        })
    }

    pub fn person(self: &Arc<Self>) -> Person {
        Person {
            platform: self.clone(),
            chosen_name: None,
            server: None,
            patience: Default::default(),
        }
    }
}

impl Platform for Visitor {
    fn credentials(&self, _: &str, _: &str) -> Result<Credentials> {
        let token = format!("{:02x}", self.name.as_bytes()[0]).repeat(32);
        Ok(Credentials {
            token,
            in_use: false,
            claim: Box::new(()),
        })
    }

    fn has_token(&self, _: &str, _: &str) -> Result<bool> {
        Ok(true)
    }

    fn import_token(&self, _: &str, _: &str, _: &str) -> Result<Option<PathBuf>> {
        anyhow::bail!("a token follows from the name")
    }

    fn login(&self) -> Option<PlayerName> {
        PlayerName::new(self.name).ok()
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

    fn open_file(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        Ok(Box::new(Cursor::new(
            self.files
                .lock()
                .unwrap()
                .get(path)
                .ok_or(ErrorKind::NotFound)?
                .clone(),
        )))
    }

    fn create_file(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let earlier = self.files.lock().unwrap().insert(path.into(), bytes.into());
        earlier.map_or(Ok(()), |_| Err(ErrorKind::AlreadyExists.into()))
    }

    fn start_server(&self, _: ServerPurpose) -> BoxFuture<'_, Result<Box<dyn LocalServer>>> {
        Box::pin(async { Ok(Box::new(self.server.clone()) as _) })
    }

    fn hosting(&self) -> Hosting {
        Hosting::NeverDone
    }
}

/// A server, and the room of its last solo game.
#[derive(Clone)]
pub struct Borrowed(SocketAddr, Arc<Mutex<Option<RoomName>>>);

impl LocalServer for Borrowed {
    fn address(&self) -> Address {
        self.0.into()
    }

    fn entrance(&self) -> Option<Entrance> {
        Some(Entrance {
            doors: Doors::at(self.0),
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

    fn claim_solo_room(&self, room: &RoomName) -> Option<Claim> {
        *self.1.lock().unwrap() = Some(room.clone());
        Some(Box::new(()))
    }

    fn stop(self: Box<Self>) -> BoxFuture<'static, ()> {
        Box::pin(async {})
    }
}
