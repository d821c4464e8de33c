//! An archive is a server whose scores, replays and statistics can be read. Opening a local archive
//! starts the server that has its database.

use anyhow::Result;
use sweepers_api::{Address, Client};

use crate::context::{ClientContext, ServerRef};
use crate::platform::{LocalServer, ServerPurpose};

/// Where a player's games are recorded.
#[derive(Clone)]
pub enum Archive {
    /// The local games that they played alone or against bots.
    PrivateGames,
    /// The local games that they hosted for friends.
    HostedGames,
    Server(Address),
}

/// A connection to an archive, with the player's token. Call [`OpenArchive::close`] when done, so
/// that a local server is stopped properly.
pub struct OpenArchive {
    pub client: Client,
    pub server_ref: ServerRef,
    server: Option<Box<dyn LocalServer>>,
}

impl Archive {
    /// The archive of this player's solo and bot games. At a gateway, that is the gateway's server.
    pub fn of_private_games(context: &ClientContext) -> Self {
        match context.only_server() {
            Some(server) => Self::Server(server.clone()),
            None => Self::PrivateGames,
        }
    }

    /// The archives to search for this player's games: their private games, and the configured
    /// server.
    pub fn all_of(context: &ClientContext) -> Vec<Self> {
        match (Self::of_private_games(context), &context.server) {
            (Self::PrivateGames, Some(server)) => {
                vec![Self::PrivateGames, Self::Server(server.clone())]
            }
            (private_games, _) => vec![private_games],
        }
    }

    /// Whether it is on the player's own machine.
    pub fn is_local(&self) -> bool {
        !matches!(self, Self::Server(_))
    }

    /// Opens the archive, runs `read` on it, and closes it again.
    pub async fn read<T>(
        self,
        context: &ClientContext,
        read: impl AsyncFnOnce(&Client) -> Result<T>,
    ) -> Result<T> {
        let archive = self.open(context).await?;
        let result = read(&archive.client).await;
        archive.close().await;
        result
    }

    pub async fn open(self, context: &ClientContext) -> Result<OpenArchive> {
        let purpose = match self {
            Self::Server(address) => {
                let server_ref = address.into();
                return Ok(OpenArchive {
                    client: context.client(&server_ref)?,
                    server_ref,
                    server: None,
                });
            }
            Self::PrivateGames => ServerPurpose::PrivateGames,
            Self::HostedGames => ServerPurpose::HostedArchive,
        };
        let server = context.platform.start_server(purpose).await?;
        let server_ref = ServerRef::local(&*server);
        match context.client(&server_ref) {
            Ok(client) => Ok(OpenArchive {
                client,
                server_ref,
                server: Some(server),
            }),
            Err(error) => {
                server.stop().await;
                Err(error)
            }
        }
    }
}

impl OpenArchive {
    /// A problem during the local server's start that the player should be told about.
    pub fn warning(&self) -> Option<String> {
        self.server.as_ref()?.warning()
    }

    pub async fn close(self) {
        if let Some(server) = self.server {
            server.stop().await;
        }
    }
}
