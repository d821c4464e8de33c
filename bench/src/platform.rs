//! A platform without tokens, files or local games, for a client that the benchmark has connected.

use std::io;
use std::sync::Arc;

use anyhow::{Result, bail};
use futures_util::future::BoxFuture;
use sweepers_api::{Address, Client};
use sweepers_core::context::ClientContext;
use sweepers_core::platform::{
    Credentials, Environment, FileSystem, LocalServer, Memory, Platform, ServerPurpose,
};

pub fn nobody() -> ClientContext {
    ClientContext {
        platform: Arc::new(BarePlatform::default()),
        chosen_name: None,
        server: None,
        retry: Default::default(),
    }
}

#[derive(Default)]
struct BarePlatform(Environment);

impl Platform for BarePlatform {
    fn environment(&self) -> &Environment {
        &self.0
    }

    fn credentials(&self, _: &str, _: &str) -> Result<Credentials> {
        bail!("there are no tokens")
    }

    fn has_token(&self, _: &str, _: &str) -> Result<bool> {
        Ok(false)
    }

    fn memory(&self) -> Memory {
        Memory::default()
    }

    fn remember(&self, _: &Memory) {}

    fn connect(&self, address: &Address) -> Result<Client> {
        Ok(Client::new(address, None)?)
    }

    fn start_server(&self, _: ServerPurpose) -> BoxFuture<'_, Result<Box<dyn LocalServer>>> {
        Box::pin(async { bail!("there are no local games") })
    }

    fn files(&self) -> io::Result<&dyn FileSystem> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
