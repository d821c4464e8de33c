//! Where scores and replays are kept.

use anyhow::Result;
use sweepers_api::{Address, Client};

use crate::context::{ClientContext, ServerRef};
use crate::platform::{LocalServer, ServerPurpose};

#[derive(Clone)]
pub enum Archive {
    PrivateGames,
    HostedGames,
    Server(Address),
}

/// An archive, open to one person. It must be closed.
pub struct OpenArchive {
    pub client: Client,
    pub server_ref: ServerRef,
    server: Option<Box<dyn LocalServer>>,
}

impl Archive {
    /// Where this player's games alone are played.
    pub fn of_private_games(context: &ClientContext) -> Self {
        match context.only_server() {
            Some(server) => Self::Server(server.clone()),
            None => Self::PrivateGames,
        }
    }

    /// Everywhere that this player's games can be: with their games alone, and on their usual server.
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

    /// Keeps it open while `read` runs.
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
    /// As [`LocalServer::warning`].
    pub fn warning(&self) -> Option<String> {
        self.server.as_ref()?.warning()
    }

    pub async fn close(self) {
        if let Some(server) = self.server {
            server.stop().await;
        }
    }
}
