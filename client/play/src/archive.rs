//! Where scores and replays are kept.

use anyhow::Result;
use sweepers_api::{Address, Client};

use crate::person::{Person, Venue};
use crate::platform::{LocalServer, ServerPurpose};

#[derive(Clone)]
pub enum Archive {
    PrivateGames,
    /// Private games that were kept apart.
    Spare(u32),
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
            .map_or(Self::PrivateGames, |visitor| Self::Server(visitor.server.clone()))
    }

    /// Itself, and then those that hold what was kept apart from it.
    pub fn with_spares(self, person: &Person) -> Vec<Self> {
        let spares =
            if matches!(self, Self::PrivateGames) { person.platform.spare_archives() } else { Vec::new() };
        [self].into_iter().chain(spares.into_iter().map(Self::Spare)).collect()
    }

    /// Keeps it open while `read` runs.
    pub async fn read<T>(self, person: &Person, read: impl AsyncFnOnce(&Client) -> Result<T>) -> Result<T> {
        let archive = self.open(person).await?;
        let result = read(&archive.client).await;
        archive.close().await;
        result
    }

    pub async fn open(self, person: &Person) -> Result<OpenArchive> {
        let purpose = match self {
            Self::Server(address) => {
                let venue = address.into();
                return Ok(OpenArchive { client: person.client(&venue)?, venue, server: None });
            }
            Self::PrivateGames => ServerPurpose::PrivateArchive,
            Self::Spare(number) => ServerPurpose::SpareArchive(number),
            Self::HostedGames => ServerPurpose::HostedArchive,
        };
        let server = person.platform.start_server(purpose).await?;
        let venue = Venue::local(&*server);
        match person.client(&venue) {
            Ok(client) => Ok(OpenArchive { client, venue, server: Some(server) }),
            Err(error) => {
                server.stop().await;
                Err(error)
            }
        }
    }
}

impl OpenArchive {
    pub async fn close(self) {
        if let Some(server) = self.server {
            server.stop().await;
        }
    }
}
