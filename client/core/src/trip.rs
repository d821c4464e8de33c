//! A visit to the world that is ready to begin.

use anyhow::Result;
use sweepers_api::{Client, pb};
use sweepers_game::world::Spot;

use crate::invitation::{Invitation, WayIn};
use crate::person::Person;
use crate::sitting::Role;
use crate::world::Expedition;

const HAS_READ_THE_RULES: &str = "has_read_world_rules";

pub struct Trip {
    pub client: Client,
    pub role: Role,
    /// `None` for where they left off.
    pub at: Option<Spot>,
    /// Something to say at the start.
    pub notice: Option<String>,
}

impl Trip {
    pub async fn enter(&self, person: &Person) -> Result<Expedition> {
        let request = pb::JoinWorldRequest {
            name: person.name().to_string(),
            bot: false,
        };
        let expedition =
            Expedition::enter(&self.client, &person.patience, request, self.at).await?;
        person.remember_name();
        Ok(expedition)
    }

    /// Whether the rules are due. From now on they are not.
    pub fn is_first(person: &Person) -> bool {
        let is_first = person
            .platform
            .memory()
            .note::<bool>(HAS_READ_THE_RULES)
            .is_none();
        if is_first {
            person.remember(|memory| memory.set_note(HAS_READ_THE_RULES, &true));
        }
        is_first
    }

    /// The lines that lead to one cell.
    pub fn invitation_to(&self, spot: Spot) -> Invitation {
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
