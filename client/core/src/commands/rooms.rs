//! The commands `join`, `watch` and `create`.

use anyhow::Result;
use serde_json::json;
use sweepers_api::Address;
use sweepers_game::{RoomName, Settings};

use super::App;
use super::room_args::RoomArgs;
use crate::frontend::Frontend;
use crate::games;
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
        let entering = self.context.watch(address);
        let entry = self
            .console
            .wait_with(&self.context.retry, entering)
            .await?;
        frontend.play(entry).await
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
