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
    server: Option<Box<dyn LocalServer>>,
}

impl Archive {
    pub async fn open(self, person: &Person) -> Result<OpenArchive> {
        let purpose = match self {
            Self::Server(address) => {
                return Ok(OpenArchive { client: person.client(&address.into())?, server: None });
            }
            Self::PrivateGames => ServerPurpose::PrivateArchive,
            Self::HostedGames => ServerPurpose::HostedArchive,
        };
        let server = person.platform.start_server(purpose).await?;
        match person.client(&Venue::local(&*server)) {
            Ok(client) => Ok(OpenArchive { client, server: Some(server) }),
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
