//! Where scores and replays are kept.

use anyhow::Result;
use sweepers_api::{Address, Client};

use crate::person::{Person, Venue};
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
    pub venue: Venue,
    server: Option<Box<dyn LocalServer>>,
}

impl Archive {
    /// Where this player's games alone are played.
    pub fn of_private_games(person: &Person) -> Self {
        person
            .platform
            .confinement()
            .map_or(Self::PrivateGames, |visitor| {
                Self::Server(visitor.server.clone())
            })
    }

    /// Where this player's own games can be: those that they play alone, and those on their usual server.
    pub fn all_of(person: &Person) -> Vec<Self> {
        let usual_server = person
            .server
            .clone()
            .filter(|_| person.platform.confinement().is_none());
        [Self::of_private_games(person)]
            .into_iter()
            .chain(usual_server.map(Self::Server))
            .collect()
    }

    /// Keeps it open while `read` runs.
    pub async fn read<T>(
        self,
        person: &Person,
        read: impl AsyncFnOnce(&Client) -> Result<T>,
    ) -> Result<T> {
        let archive = self.open(person).await?;
        let result = read(&archive.client).await;
        archive.close().await;
        result
    }

    pub async fn open(self, person: &Person) -> Result<OpenArchive> {
        let purpose = match self {
            Self::Server(address) => {
                let venue = address.into();
                return Ok(OpenArchive {
                    client: person.client(&venue)?,
                    venue,
                    server: None,
                });
            }
            Self::PrivateGames => ServerPurpose::PrivateGames,
            Self::HostedGames => ServerPurpose::HostedArchive,
        };
        let server = person.platform.start_server(purpose).await?;
        let venue = Venue::local(&*server);
        match person.client(&venue) {
            Ok(client) => Ok(OpenArchive {
                client,
                venue,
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
