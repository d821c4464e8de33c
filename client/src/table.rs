//! A room that is ready to be played or watched.

use sweepers_api::Client;
use sweepers_game::Level;

use crate::bots::Bots;
use crate::invitation::Invitation;
use crate::profile::Credentials;

pub struct Table {
    pub client: Client,
    /// The name of the seat; empty for a spectator.
    pub name: String,
    pub invitation: Invitation,
    /// Something to say at the start.
    pub notice: Option<String>,
    /// Shown while the room waits for its host.
    pub introduction: &'static [&'static str],
    /// To be seated at the start.
    pub bots: Vec<Level>,
    _credentials: Option<Credentials>,
}

impl Table {
    /// The bots of a room that is hosted again.
    pub async fn old_bots(&self) -> Bots {
        let mut bots = Bots::default();
        if self.invitation.exposure.is_some() {
            _ = bots.adopt(&self.client).await;
        }
        bots
    }

    pub fn new(client: Client, name: String, credentials: Option<Credentials>) -> Self {
        let invitation = Invitation::to(client.address());
        Self {
            client,
            name,
            invitation,
            notice: None,
            introduction: &[],
            bots: Vec::new(),
            _credentials: credentials,
        }
    }
}
