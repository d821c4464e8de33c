//! Games for friends, on a server that this client runs.

use anyhow::{Context, Result, bail, ensure};
use sweepers_api::{Code, Status, pb};
use sweepers_game::{RoomName, Source};

use crate::frontend::Frontend;
use crate::invitation::Doors;
use crate::person::{Person, Venue};
use crate::plan::RoomPlan;
use crate::platform::{LocalServer, ServerPurpose};
use crate::sitting::{Role, Sitting};
use crate::trip::Trip;

/// The room of a game that is open to everybody, unless the host names another.
const OPEN_ROOM: &str = "party";

/// Digs in the world of a server that this client runs for friends.
pub async fn host_world(front: &mut impl Frontend, person: &Person, doors: Doors) -> Result<()> {
    let server = person
        .platform
        .start_server(ServerPurpose::Friends(doors))
        .await?;
    let play = async {
        let entrance = server
            .entrance()
            .context("this server is not for friends")?;
        let role = Role::Hosting(
            entrance.invitation_to_world(server.invitation()),
            entrance.exposure(),
        );
        let notice = entrance
            .ssh_failure
            .map(|why| format!("There is no SSH: {why}."));
        front
            .explore(
                &Trip {
                    client: person.client(&Venue::local(&*server))?,
                    role,
                    at: None,
                    notice,
                },
                person,
            )
            .await
    };
    let played = play.await;
    server.stop().await;
    played
}

/// A game for friends, on a server that this client runs.
pub struct Party {
    /// The name that the host has chosen, if any.
    pub room: Option<RoomName>,
    pub doors: Doors,
    pub plan: RoomPlan,
    /// Whether a room that exists takes these rules too.
    pub changes_rules: bool,
}

impl Party {
    pub async fn host(&self, front: &mut impl Frontend, person: &Person) -> Result<()> {
        let is_open = !self.plan.options.refereed && self.plan.invited.is_empty();
        ensure!(
            is_open,
            "a host has a seat, and friends have no tags here yet; use `create` on a server"
        );
        ensure!(
            !self.room.as_ref().is_some_and(RoomName::is_lobby),
            "the lobby has no host; choose another --room"
        );
        let server = person
            .platform
            .start_server(ServerPurpose::Friends(self.doors.clone()))
            .await?;
        let play = async {
            let entrance = server
                .entrance()
                .context("this server is not for friends")?;
            let room = self.room_name(server.invitation())?;
            let role = Role::Hosting(entrance.invitation(&room), entrance.exposure());
            let mut sitting = self.sit(&*server, &room, person, role).await?;
            if let Some(why) = entrance.ssh_failure {
                let rest = sitting.notice.unwrap_or_default();
                sitting.notice = Some(
                    format!("There is no SSH: {why}. {rest}")
                        .trim_end()
                        .to_owned(),
                );
            }
            front.play(sitting).await
        };
        let played = play.await;
        server.stop().await;
        played
    }

    /// The name ends with the invitation, so that every kind of address carries it.
    fn room_name(&self, invitation: Option<RoomName>) -> Result<RoomName> {
        match (&self.room, invitation) {
            (Some(room), Some(invitation)) => {
                let most = RoomName::MAX.saturating_sub(invitation.as_str().len() + 1);
                RoomName::new(&format!("{room}-{invitation}")).ok().with_context(|| {
                    format!("the invitation is added to the room's name, which leaves {most} characters for --room")
                })
            }
            (None, Some(invitation)) => Ok(invitation),
            (Some(room), None) => Ok(room.clone()),
            (None, None) => Ok(RoomName::new(OPEN_ROOM)?),
        }
    }

    /// Sits down in the room, which is made unless it exists.
    async fn sit(
        &self,
        server: &dyn LocalServer,
        room: &RoomName,
        person: &Person,
        role: Role,
    ) -> Result<Sitting> {
        let plan = &self.plan;
        let venue = Venue::local(server).in_room(room.clone());
        match person.create(&venue, room.as_str(), plan).await {
            Err(error)
                if error
                    .downcast_ref()
                    .is_some_and(|it: &Status| it.code() == Code::AlreadyExists) => {}
            created => return person.sit(&created?, role).await,
        }
        if plan.source != Source::Random {
            bail!(
                "the room \"{room}\" exists, and a seed or a board needs a new one; choose another --room"
            );
        }
        let mut sitting = person.sit(&venue, role).await?;
        let mut notice = "Your room is back as you left it.";
        if self.changes_rules {
            let update = pb::UpdateRoomRequest {
                settings: Some(plan.options.into()),
                ..Default::default()
            };
            notice = match sitting
                .client
                .call(update)
                .await?
                .snapshot
                .and_then(|room| room.next_settings)
            {
                Some(_) => "Your room is back, mid-game. The new rules apply from the next stage.",
                None => "Your room is back, with the rules that you have chosen.",
            };
        }
        sitting.notice = Some(notice.to_owned());
        Ok(sitting)
    }
}
