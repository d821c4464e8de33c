//! Hosting a room or a world for friends, on a server that this client runs.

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

/// The room's name when there is no invitation and the host has not chosen a name.
const DEFAULT_ROOM: &str = "party";

/// Starts a server for friends, and plays in its world until the host leaves.
pub async fn host_world(
    frontend: &mut impl Frontend,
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
            .map(|why| format!("Friends cannot join by SSH: {why}."));
        let client = context.client(&ServerRef::local(&*server))?;
        let entry = WorldEntry {
            client,
            role,
            at: None,
            notice,
        };
        frontend.show_world(&entry, context).await
    };
    let result = play.await;
    server.stop().await;
    result
}

/// A game for friends, on a server that this client runs.
pub struct HostedGame {
    /// The room name that the host has chosen, if any.
    pub room: Option<RoomName>,
    pub listen_addrs: ListenAddrs,
    pub plan: RoomPlan,
    /// Whether to apply the plan's rules even if the room is left over from an earlier game.
    pub changes_rules: bool,
}

impl HostedGame {
    /// Starts the server, and plays in the room until the host leaves.
    pub async fn host(&self, frontend: &mut impl Frontend, context: &ClientContext) -> Result<()> {
        let is_open = !self.plan.options.refereed && self.plan.invited.is_empty();
        ensure!(
            is_open,
            "--refereed and --invite do not work with `host`; use `create` on a server"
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
            let mut entry = self
                .create_or_rejoin(&*server, &room, context, role)
                .await?;
            if let Some(why) = bound_addrs.ssh_failure {
                let other_notice = entry.notice.unwrap_or_default();
                let notice = format!("Friends cannot join by SSH: {why}. {other_notice}");
                entry.notice = Some(notice.trim_end().to_owned());
            }
            frontend.play(entry).await
        };
        let result = play.await;
        server.stop().await;
        result
    }

    /// Chooses the room's name. It ends with the invitation's secret, so that every kind of address
    /// for the room carries the secret too.
    fn room_name(&self, invitation: Option<RoomName>) -> Result<RoomName> {
        match (&self.room, invitation) {
            (Some(room), Some(invitation)) => {
                let max_length = RoomName::MAX.saturating_sub(invitation.as_str().len() + 1);
                RoomName::new(&format!("{room}-{invitation}")).ok().with_context(|| {
                    format!("the invitation is added to the room's name, which leaves {max_length} characters for --room")
                })
            }
            (None, Some(invitation)) => Ok(invitation),
            (Some(room), None) => Ok(room.clone()),
            (None, None) => Ok(RoomName::new(DEFAULT_ROOM)?),
        }
    }

    /// Creates the room unless it exists from an earlier game, and takes a seat in it.
    async fn create_or_rejoin(
        &self,
        server: &dyn LocalServer,
        room: &RoomName,
        context: &ClientContext,
        role: Role,
    ) -> Result<RoomEntry> {
        let plan = &self.plan;
        let server_ref = ServerRef::local(server).in_room(room.clone());
        match context.create(&server_ref, room.as_str(), plan).await {
            Err(error) if is_already_exists(&error) => {}
            created => return context.take_seat(&created?, role).await,
        }
        if plan.source != Source::Random {
            bail!(
                "the room \"{room}\" exists, and a seed or a board needs a new one; choose another --room"
            );
        }
        let mut entry = context.take_seat(&server_ref, role).await?;
        let mut notice = "Your room is back as you left it.";
        if self.changes_rules {
            let update = pb::UpdateRoomRequest {
                settings: Some(plan.options.into()),
                ..Default::default()
            };
            let snapshot = entry.client.call(update).await?.snapshot;
            notice = match snapshot.and_then(|room| room.next_settings) {
                Some(_) => "Your room is back, mid-game. The new rules apply from the next stage.",
                None => "Your room is back, with the rules that you have chosen.",
            };
        }
        entry.notice = Some(notice.to_owned());
        Ok(entry)
    }
}

fn is_already_exists(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<Status>()
        .is_some_and(|status| status.code() == Code::AlreadyExists)
}
