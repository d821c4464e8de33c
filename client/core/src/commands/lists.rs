//! The commands that print records: `scores`, `replays`, `profile` and `daily --show`.

use anyhow::Result;
use sweepers_api::Client;

use super::App;
use super::arguments::{AddressArg, ArchiveArgs};
use crate::games::daily::Daily;
use crate::line::Console;
use crate::records::profile::{self, Profile};

impl App {
    pub(super) async fn list_scores(
        &mut self,
        args: &ArchiveArgs,
        table: Option<String>,
        week: bool,
    ) -> Result<()> {
        self.print_from_archive(args, async |console, client| {
            console.list_scores(client, table, week).await
        })
        .await
    }

    pub(super) async fn list_replays(
        &mut self,
        args: &ArchiveArgs,
        player_tag: Option<String>,
        all: bool,
    ) -> Result<()> {
        let tag = player_tag.unwrap_or_default();
        self.print_from_archive(args, async |console, client| {
            console.list_replays(client, &tag, all).await
        })
        .await
    }

    pub(super) async fn show_daily(&mut self, args: &ArchiveArgs) -> Result<()> {
        self.print_from_archive(args, async |console, client| {
            let daily = Daily::today(client).await?;
            console.show_daily(&daily).await
        })
        .await
    }

    /// Prints the profile of the player with this tag, or else the player's own.
    pub(super) async fn show_profile(
        &mut self,
        server: &AddressArg,
        player_tag: Option<String>,
    ) -> Result<()> {
        let client = self.context.client(&self.address(server).into())?;
        let request = profile::of_tag(&player_tag.unwrap_or_default());
        let profile = Profile::fetch(&client, request).await?;
        self.console.show_profile(&profile).await
    }

    /// Opens the archive that `args` refer to, runs `print` on it, and closes it again.
    async fn print_from_archive(
        &mut self,
        args: &ArchiveArgs,
        print: impl AsyncFnOnce(&mut Console, &Client) -> Result<()>,
    ) -> Result<()> {
        self.mention_local_games(args).await?;
        let archive = self.archive(args).open(&self.context).await?;
        let printing = async {
            if let Some(warning) = archive.warning() {
                self.console.remark(&warning).await?;
            }
            print(&mut self.console, &archive.client).await
        };
        let result = printing.await;
        archive.close().await;
        result
    }
}
