//! The player's own machine, as the platform that the client runs on.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use futures_util::future::BoxFuture;
use sweepers_api::{Address, Client, pb};
use sweepers_core::files::is_standard_input;
use sweepers_core::line::Streams;
use sweepers_core::platform::{Credentials, Hosting, LocalServer, Memory, Platform, ServerPurpose};
use sweepers_game::PlayerName;

use crate::hosted::{self, HostedServer};
use crate::local::LocalGames;
use crate::profile::Profile;
use crate::tokens::Tokens;
use crate::videos;

pub struct Machine {
    pub profile: Profile,
    /// PEM certificates to trust in place of the system's.
    pub ca: Option<Vec<u8>>,
    /// Stands in for the token files of every server but this machine's own games.
    pub token: Option<String>,
}

impl Platform for Machine {
    fn credentials(&self, server: &str, name: &str) -> Result<Credentials> {
        match self.token.clone().filter(|_| !name.is_empty()) {
            Some(token) => Ok(Credentials {
                token,
                in_use: false,
                claim: Box::new(()),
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

    fn import_token(&self, server: &str, name: &str, token: &str) -> Result<Option<PathBuf>> {
        Tokens::of(&self.profile).import(server, name, token)
    }

    fn login(&self) -> Option<PlayerName> {
        ["USER", "USERNAME"]
            .into_iter()
            .find_map(|variable| PlayerName::new(&std::env::var(variable).ok()?).ok())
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

    fn open_file(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        Ok(if is_standard_input(path) {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path)?)
        })
    }

    fn create_file(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        File::create_new(path)?
            .write_all(bytes)
            .inspect_err(|_| _ = fs::remove_file(path))
    }

    fn start_server(&self, purpose: ServerPurpose) -> BoxFuture<'_, Result<Box<dyn LocalServer>>> {
        Box::pin(async move {
            let profile = &self.profile;
            let server: Box<dyn LocalServer> = match purpose {
                ServerPurpose::PrivateGames => Box::new(LocalGames::connect(&profile.data).await?),
                ServerPurpose::Friends(doors) => {
                    Box::new(HostedServer::for_friends(doors, profile).await?)
                }
                ServerPurpose::HostedArchive => {
                    Box::new(HostedServer::for_reading(&profile.data).await?)
                }
            };
            Ok(server)
        })
    }

    fn read_video(&self, bytes: &[u8]) -> Result<Option<Vec<pb::ReplayFrame>>> {
        videos::read(bytes)
    }

    fn hosting(&self) -> Hosting {
        if hosted::has_hosted(&self.profile.data) {
            Hosting::DoneBefore
        } else {
            Hosting::NeverDone
        }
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
