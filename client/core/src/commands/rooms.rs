//! The commands `join`, `watch`, `screen`, `challenge` and `create`.

use anyhow::{Context, Result};
use serde_json::json;
use sweepers_api::Address;
use sweepers_game::{RoomName, Settings};

use super::App;
use super::room_args::RoomArgs;
use crate::frontend::Frontend;
use crate::games::{self, challenge};
use crate::room::entry::RoomEntry;
use crate::text::words;

impl App {
    pub(super) async fn join(
        &mut self,
        frontend: &mut impl Frontend,
        address: &Address,
    ) -> Result<()> {
        let joining = self.context.join_remote(address);
        let entry = self.console.wait_with(&self.context.retry, joining).await?;
        games::play_or_watch(frontend, entry).await
    }

    pub(super) async fn watch(
        &mut self,
        frontend: &mut impl Frontend,
        address: &Address,
    ) -> Result<()> {
        let entry = self.enter_as_spectator(address).await?;
        frontend.play(entry).await
    }

    pub(super) async fn project(
        &mut self,
        frontend: &mut impl Frontend,
        address: &Address,
    ) -> Result<()> {
        let entry = self.enter_as_spectator(address).await?;
        let _watching = self.context.environment().watching.begin();
        frontend.show_projector(entry).await
    }

    async fn enter_as_spectator(&mut self, address: &Address) -> Result<RoomEntry> {
        let entering = self.context.watch(address);
        self.console.wait_with(&self.context.retry, entering).await
    }

    /// Accepts the challenge whose id stands in `address` in place of a room, or opens a race.
    pub(super) async fn challenge(
        &mut self,
        frontend: &mut impl Frontend,
        address: &Address,
    ) -> Result<()> {
        let Self { context, console } = self;
        let entering = async {
            match address.room() {
                Some(id) => {
                    let client = context.client(&address.clone().into())?;
                    challenge::accept(context, &client, id.as_str()).await
                }
                None => challenge::open_race(context, address).await,
            }
        };
        let entry = console.wait_with(&context.retry, entering).await?;
        if let Some(invitation) = entry.role.invitation() {
            console
                .remark("The race starts when your friend joins, with:")
                .await?;
            console.remark(&invitation.to_string()).await?;
        }
        frontend.play(entry).await
    }

    pub(super) async fn share_challenge(&mut self, address: &Address) -> Result<()> {
        let id = address
            .room()
            .context("give the id of a replay, as `replays` lists it")?;
        let client = self.context.connect_for_reading(address)?;
        let invitation = challenge::invitation(&self.context, &client, id.as_str()).await?;
        let link = invitation.links.first().map(|link| &link.url);
        let as_json = || json!({"link": link, "command": invitation.commands[0].command});
        self.console.say(&invitation.to_string(), as_json).await
    }

    /// Creates a room, and prints its rules, its link and the command that joins it. Only the
    /// command goes to the standard output, so that a script can run it.
    pub(super) async fn create(&mut self, address: Address, args: &RoomArgs) -> Result<()> {
        let Self { context, console } = self;
        let name = address.room().map_or("", RoomName::as_str);
        let plan = args.plan(&*context.platform)?;
        let server_ref = address.clone().into();
        let creating = context.create(&server_ref, name, &plan);
        let address = console.wait_with(&context.retry, creating).await?.address;

        let settings = Settings::new(plan.options, &plan.source)?;
        let rules = words::rules(&(&settings).into());
        console.remark(&format!("Made a room: {rules}.")).await?;
        context.remember_server(&address);

        let room = address.room().map(RoomName::as_str);
        let link = context.join_link(&address);
        if let Some(link) = &link {
            console.remark(link).await?;
        }
        let join = context.join_line(&address);
        let as_json =
            || json!({"room": room, "address": address.to_string(), "link": link, "join": join});
        console.say(&join, as_json).await
    }
}
