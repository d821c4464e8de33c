//! A player who has no machine, for a client that is handed its connection.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use futures_util::future::BoxFuture;
use sweepers_api::{Address, Client};
use sweepers_core::person::Person;
use sweepers_core::platform::{Credentials, Hosting, LocalServer, Memory, Platform, ServerPurpose};
use sweepers_game::PlayerName;

pub fn nobody() -> Person {
    Person {
        platform: Arc::new(Nowhere),
        chosen_name: None,
        server: None,
        patience: Default::default(),
    }
}

struct Nowhere;

impl Platform for Nowhere {
    fn credentials(&self, _: &str, _: &str) -> Result<Credentials> {
        bail!("there are no tokens")
    }

    fn has_token(&self, _: &str, _: &str) -> Result<bool> {
        Ok(false)
    }

    fn import_token(&self, _: &str, _: &str, _: &str) -> Result<Option<PathBuf>> {
        bail!("there are no tokens")
    }

    fn login(&self) -> Option<PlayerName> {
        None
    }

    fn memory(&self) -> Memory {
        Memory::default()
    }

    fn remember(&self, _: &Memory) {}

    fn connect(&self, address: &Address) -> Result<Client> {
        Ok(Client::new(address, None)?)
    }

    fn open_file(&self, _: &Path) -> io::Result<Box<dyn Read>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn create_file(&self, _: &Path, _: &[u8]) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn start_server(&self, _: ServerPurpose) -> BoxFuture<'_, Result<Box<dyn LocalServer>>> {
        Box::pin(async { bail!("there are no local games") })
    }

    fn hosting(&self) -> Hosting {
        Hosting::NeverDone
    }
}
