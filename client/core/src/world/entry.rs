//! A visit to the world that is ready to begin.

use anyhow::Result;
use sweepers_api::{Client, pb};
use sweepers_game::world::WorldCell;

use crate::context::ClientContext;
use crate::room::entry::Role;
use crate::room::invitation::{Invitation, WayIn};
use crate::world::WorldSession;

const HAS_READ_THE_RULES: &str = "has_read_world_rules";

pub struct WorldEntry {
    pub client: Client,
    pub role: Role,
    /// `None` for where they left off.
    pub at: Option<WorldCell>,
    /// Something to say at the start.
    pub notice: Option<String>,
}

impl WorldEntry {
    pub async fn enter(&self, context: &ClientContext) -> Result<WorldSession> {
        let request = pb::JoinWorldRequest {
            name: context.name().to_string(),
            bot: false,
        };
        let session = WorldSession::enter(&self.client, &context.retry, request, self.at).await?;
        context.remember_name();
        Ok(session)
    }

    /// Whether the rules are due. From now on they are not.
    pub fn is_first(context: &ClientContext) -> bool {
        let is_first = context
            .platform
            .memory()
            .note::<bool>(HAS_READ_THE_RULES)
            .is_none();
        if is_first {
            context.remember(|memory| memory.set_note(HAS_READ_THE_RULES, &true));
        }
        is_first
    }

    /// The lines that lead to one cell.
    pub fn invitation_to(&self, spot: WorldCell) -> Invitation {
        let own = Invitation::by("sweepers world".to_owned());
        let to_spot = |way: &WayIn| WayIn {
            command: format!("{} --at {spot}", way.command),
            ..way.clone()
        };
        Invitation(
            self.role
                .invitation()
                .unwrap_or(&own)
                .0
                .iter()
                .map(to_spot)
                .collect(),
        )
    }
}
