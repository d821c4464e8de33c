//! The player's own machine, as the platform that the client runs on.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use futures_util::future::BoxFuture;
use sweepers_api::{Address, Client, pb};
use sweepers_core::line::Streams;
use sweepers_core::platform::files::is_standard_input;
use sweepers_core::platform::{
    Credentials, Environment, FileSystem, LocalServer, Memory, Platform, ServerPurpose,
};
use sweepers_game::PlayerName;

use crate::hosted::{self, HostedServer};
use crate::local::LocalGames;
use crate::profile::Profile;
use crate::tokens::Tokens;
use crate::videos;

pub struct Machine {
    pub profile: Profile,
    /// PEM certificates to trust in place of the system's.
    ca: Option<Vec<u8>>,
    /// Stands in for the token files of every server but this machine's own games.
    token: Option<String>,
    environment: Environment,
}

impl Machine {
    pub fn new(profile: Profile, ca: Option<Vec<u8>>, token: Option<String>) -> Self {
        let login = ["USER", "USERNAME"]
            .into_iter()
            .find_map(|variable| PlayerName::new(&std::env::var(variable).ok()?).ok());
        Self {
            profile,
            ca,
            token,
            environment: Environment {
                login,
                ..Environment::default()
            },
        }
    }
}

impl Platform for Machine {
    fn environment(&self) -> &Environment {
        &self.environment
    }

    fn credentials(&self, server: &str, name: &str) -> Result<Credentials> {
        match self.token.clone().filter(|_| !name.is_empty()) {
            Some(token) => Ok(Credentials {
                token,
                in_use: false,
                guard: Box::new(()),
            }),
            None => Tokens::of(&self.profile).credentials(server, name),
        }
    }

    fn has_token(&self, server: &str, name: &str) -> Result<bool> {
        Ok(self.token.is_some()
            || Tokens::of(&self.profile)
                .path_to_read(server, name)
                .exists())
    }

    fn memory(&self) -> Memory {
        self.profile.memory()
    }

    fn remember(&self, memory: &Memory) {
        self.profile.remember(memory);
    }

    fn connect(&self, address: &Address) -> Result<Client> {
        Ok(Client::new(address, self.ca.as_deref())?)
    }

    fn start_server(&self, purpose: ServerPurpose) -> BoxFuture<'_, Result<Box<dyn LocalServer>>> {
        Box::pin(async move {
            let profile = &self.profile;
            let server: Box<dyn LocalServer> = match purpose {
                ServerPurpose::PrivateGames => Box::new(LocalGames::connect(&profile.data).await?),
                ServerPurpose::Friends(listen_addrs) => {
                    Box::new(HostedServer::for_friends(listen_addrs, profile).await?)
                }
                ServerPurpose::HostedArchive => {
                    Box::new(HostedServer::for_reading(&profile.data).await?)
                }
            };
            Ok(server)
        })
    }

    fn files(&self) -> io::Result<&dyn FileSystem> {
        Ok(self)
    }
}

impl FileSystem for Machine {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        Ok(if is_standard_input(path) {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path)?)
        })
    }

    fn create(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        File::create_new(path)?
            .write_all(bytes)
            .inspect_err(|_| _ = fs::remove_file(path))
    }

    fn import_token(&self, server: &str, name: &str, token: &str) -> Result<Option<PathBuf>> {
        Tokens::of(&self.profile).import(server, name, token)
    }

    fn has_hosted_game(&self) -> bool {
        hosted::has_hosted(&self.profile.data)
    }

    fn read_video(&self, bytes: &[u8]) -> Result<Option<Vec<pb::ReplayFrame>>> {
        videos::read(bytes)
    }
}

pub fn standard_streams() -> Streams {
    Streams {
        input: Box::new(tokio::io::stdin()),
        output: Box::new(tokio::io::stdout()),
        errors: Box::new(tokio::io::stderr()),
        is_typed: io::stdin().is_terminal(),
        listen_for_interruption: Box::new(|| Ok(Box::pin(sweepers_server::stop_signal()?))),
    }
}
