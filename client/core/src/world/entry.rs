//! Everything that a front end needs to enter the world.

use anyhow::Result;
use sweepers_api::{Client, pb};
use sweepers_game::world::WorldCell;

use crate::context::ClientContext;
use crate::room::entry::Role;
use crate::room::invitation::Invitation;
use crate::world::WorldSession;

/// The key in the player's memory that is set once they have been shown the rules.
const HAS_READ_THE_RULES: &str = "has_read_world_rules";

/// A connection to a server whose world the player is about to enter.
pub struct WorldEntry {
    pub client: Client,
    pub role: Role,
    /// The cell to start at. With `None`, the player starts where they left off.
    pub at: Option<WorldCell>,
    /// A message to show at the start.
    pub notice: Option<String>,
}

impl WorldEntry {
    /// Joins the world under the player's name, and waits for that if the server is busy.
    pub async fn enter(&self, context: &ClientContext) -> Result<WorldSession> {
        let request = pb::JoinWorldRequest {
            name: context.name().to_string(),
            bot: false,
        };
        let session = WorldSession::enter(&self.client, &context.retry, request, self.at).await?;
        context.remember_name();
        Ok(session)
    }

    /// Whether this is the player's first visit, on which the rules are shown. It records the
    /// visit, so later calls return false.
    pub fn record_first_visit(context: &ClientContext) -> bool {
        let memory = context.platform.memory();
        let is_first = memory.get::<bool>(HAS_READ_THE_RULES).is_none();
        if is_first {
            context.remember(|memory| memory.set(HAS_READ_THE_RULES, &true));
        }
        is_first
    }

    /// The links and commands that bring a friend into this world at `cell`.
    pub fn invitation_to(&self, cell: WorldCell) -> Invitation {
        let mut invitation = match self.role.invitation() {
            Some(invitation) => invitation.clone(),
            None => Invitation::by("sweepers world".to_owned()),
        };
        for link in &mut invitation.links {
            link.url += &format!("?at={cell}");
        }
        for way in &mut invitation.commands {
            way.command += &format!(" --at {cell}");
        }
        invitation
    }
}
