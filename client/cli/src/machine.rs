//! The [`Platform`] of the installed client: the player's own files, tokens and servers.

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
use crate::storage::{TokenFiles, UserPaths, load_memory, write_memory};
use crate::videos;

pub struct MachinePlatform {
    pub paths: UserPaths,
    /// PEM certificates to trust in place of the system's.
    ca: Option<Vec<u8>>,
    /// The token of `--token`. It replaces the token files, except for this machine's own games.
    token: Option<String>,
    environment: Environment,
}

impl MachinePlatform {
    pub fn new(paths: UserPaths, ca: Option<Vec<u8>>, token: Option<String>) -> Self {
        let login = ["USER", "USERNAME"]
            .into_iter()
            .find_map(|variable| PlayerName::new(&std::env::var(variable).ok()?).ok());
        Self {
            paths,
            ca,
            token,
            environment: Environment {
                login,
                ..Environment::default()
            },
        }
    }
}

impl Platform for MachinePlatform {
    fn environment(&self) -> &Environment {
        &self.environment
    }

    fn credentials(&self, server: &str, name: &str) -> Result<Credentials> {
        // The name is empty for this machine's own servers, to which `--token` does not apply.
        if let Some(token) = &self.token
            && !name.is_empty()
        {
            return Ok(Credentials {
                token: token.clone(),
                in_use: false,
                guard: Box::new(()),
            });
        }
        TokenFiles::of(&self.paths).credentials(server, name)
    }

    fn has_token(&self, server: &str, name: &str) -> Result<bool> {
        Ok(self.token.is_some()
            || TokenFiles::of(&self.paths)
                .path_to_read(server, name)
                .exists())
    }

    fn memory(&self) -> Memory {
        load_memory(&self.paths.memory_file())
    }

    fn remember(&self, memory: &Memory) {
        write_memory(&self.paths.memory_file(), memory);
    }

    fn connect(&self, address: &Address) -> Result<Client> {
        Ok(Client::new(address, self.ca.as_deref())?)
    }

    fn start_server(&self, purpose: ServerPurpose) -> BoxFuture<'_, Result<Box<dyn LocalServer>>> {
        Box::pin(async move {
            let paths = &self.paths;
            let server: Box<dyn LocalServer> = match purpose {
                ServerPurpose::PrivateGames => {
                    Box::new(LocalGames::connect(&paths.data_dir).await?)
                }
                ServerPurpose::Friends(listen_addrs) => {
                    Box::new(HostedServer::for_friends(listen_addrs, paths).await?)
                }
                ServerPurpose::HostedArchive => {
                    Box::new(HostedServer::for_reading(&paths.data_dir).await?)
                }
            };
            Ok(server)
        })
    }

    fn files(&self) -> io::Result<&dyn FileSystem> {
        Ok(self)
    }
}

impl FileSystem for MachinePlatform {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        Ok(if is_standard_input(path) {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path)?)
        })
    }

    fn create(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let written = File::create_new(path)?.write_all(bytes);
        if written.is_err() {
            _ = fs::remove_file(path);
        }
        written
    }

    fn import_token(&self, server: &str, name: &str, token: &str) -> Result<Option<PathBuf>> {
        TokenFiles::of(&self.paths).import(server, name, token)
    }

    fn has_hosted_game(&self) -> bool {
        hosted::has_hosted(&self.paths.data_dir)
    }

    fn read_video(&self, bytes: &[u8]) -> Result<Option<Vec<pb::ReplayFrame>>> {
        videos::read(bytes)
    }
}

/// This process's standard streams, for line mode.
pub fn standard_streams() -> Streams {
    Streams {
        input: Box::new(tokio::io::stdin()),
        output: Box::new(tokio::io::stdout()),
        errors: Box::new(tokio::io::stderr()),
        is_typed: io::stdin().is_terminal(),
        listen_for_interruption: Box::new(|| Ok(Box::pin(sweepers_server::stop_signal()?))),
    }
}
