//! Games for friends, on a server that this client runs.

use anyhow::{Context, Result, bail, ensure};
use sweepers_api::{Code, Status, pb};
use sweepers_game::{RoomName, Source};

use crate::context::{ClientContext, ServerRef};
use crate::frontend::Frontend;
use crate::platform::{LocalServer, ServerPurpose};
use crate::room::entry::{Role, RoomEntry};
use crate::room::invitation::ListenAddrs;
use crate::room::plan::RoomPlan;
use crate::world::entry::WorldEntry;

/// The room of a game that is open to everybody, unless the host names another.
const OPEN_ROOM: &str = "party";

/// Digs in the world of a server that this client runs for friends.
pub async fn host_world(
    front: &mut impl Frontend,
    context: &ClientContext,
    listen_addrs: ListenAddrs,
) -> Result<()> {
    let server = context
        .platform
        .start_server(ServerPurpose::Friends(listen_addrs))
        .await?;
    let play = async {
        let bound_addrs = server
            .bound_addrs()
            .context("this server is not for friends")?;
        let role = Role::Hosting(
            bound_addrs.invitation_to_world(server.invitation()),
            bound_addrs.exposure(),
        );
        let notice = bound_addrs
            .ssh_failure
            .map(|why| format!("There is no SSH: {why}."));
        front
            .explore(
                &WorldEntry {
                    client: context.client(&ServerRef::local(&*server))?,
                    role,
                    at: None,
                    notice,
                },
                context,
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
    pub listen_addrs: ListenAddrs,
    pub plan: RoomPlan,
    /// Whether a room that exists takes these rules too.
    pub changes_rules: bool,
}

impl Party {
    pub async fn host(&self, front: &mut impl Frontend, context: &ClientContext) -> Result<()> {
        let is_open = !self.plan.options.refereed && self.plan.invited.is_empty();
        ensure!(
            is_open,
            "a host has a seat, and friends have no tags here yet; use `create` on a server"
        );
        ensure!(
            !self.room.as_ref().is_some_and(RoomName::is_lobby),
            "the lobby has no host; choose another --room"
        );
        let server = context
            .platform
            .start_server(ServerPurpose::Friends(self.listen_addrs.clone()))
            .await?;
        let play = async {
            let bound_addrs = server
                .bound_addrs()
                .context("this server is not for friends")?;
            let room = self.room_name(server.invitation())?;
            let role = Role::Hosting(bound_addrs.invitation(&room), bound_addrs.exposure());
            let mut entry = self.sit(&*server, &room, context, role).await?;
            if let Some(why) = bound_addrs.ssh_failure {
                let rest = entry.notice.unwrap_or_default();
                entry.notice = Some(
                    format!("There is no SSH: {why}. {rest}")
                        .trim_end()
                        .to_owned(),
                );
            }
            front.play(entry).await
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
        context: &ClientContext,
        role: Role,
    ) -> Result<RoomEntry> {
        let plan = &self.plan;
        let server_ref = ServerRef::local(server).in_room(room.clone());
        match context.create(&server_ref, room.as_str(), plan).await {
            Err(error)
                if error
                    .downcast_ref()
                    .is_some_and(|it: &Status| it.code() == Code::AlreadyExists) => {}
            created => return context.sit(&created?, role).await,
        }
        if plan.source != Source::Random {
            bail!(
                "the room \"{room}\" exists, and a seed or a board needs a new one; choose another --room"
            );
        }
        let mut entry = context.sit(&server_ref, role).await?;
        let mut notice = "Your room is back as you left it.";
        if self.changes_rules {
            let update = pb::UpdateRoomRequest {
                settings: Some(plan.options.into()),
                ..Default::default()
            };
            notice = match entry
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
        entry.notice = Some(notice.to_owned());
        Ok(entry)
    }
}
