//! The menus for statistics, high scores and replays, whether of local games or of a server.

use anyhow::Result;
use ratatui::text::Line;
use sweepers_api::{Client, printable};
use sweepers_core::coach::Statistics;
use sweepers_core::context::ClientContext;
use sweepers_core::records::archive::Archive;
use sweepers_core::records::lists;

use crate::coach;
use crate::dialog::error_as_message;
use crate::players::{ArchiveBrowser, RowLinks};
use crate::ui::Ui;
use crate::widgets::Menu;

#[derive(Clone, Copy)]
pub enum ArchiveSection {
    Stats,
    Scores,
    Replays,
}

impl ArchiveSection {
    fn title(self) -> &'static str {
        match self {
            Self::Stats => "Stats",
            Self::Scores => "Scores",
            Self::Replays => "Replays",
        }
    }
}

/// Asks which archive to read, if there is more than one, and shows a section of it.
pub async fn browse(ui: &mut Ui, context: &ClientContext, section: ArchiveSection) -> Result<()> {
    if let Some(server) = context.only_server() {
        return show(ui, context, Archive::Server(server.clone()), section).await;
    }
    let servers = context.known_servers();
    let has_hosted = context.has_hosted_game();
    if servers.is_empty() && !has_hosted {
        return show(ui, context, Archive::PrivateGames, section).await;
    }
    let mut menu = Menu::new(section.title());
    menu.add("My local games", "", Archive::PrivateGames);
    if has_hosted {
        menu.add("Games that I hosted", "", Archive::HostedGames);
    }
    for server in servers {
        menu.add(server.server(), "", Archive::Server(server));
    }
    while let Some(archive) = ui.ask(&mut menu).await? {
        menu.error = error_as_message(show(ui, context, archive, section).await)?.err();
    }
    Ok(())
}

/// Opens `archive`, shows one section of it, and closes it again even after a failure.
async fn show(
    ui: &mut Ui,
    context: &ClientContext,
    archive: Archive,
    section: ArchiveSection,
) -> Result<()> {
    match section {
        ArchiveSection::Stats => {
            let statistics = Statistics::open(context, archive).await?;
            let result = coach::statistics(ui, &statistics, context).await;
            statistics.close().await;
            result
        }
        ArchiveSection::Scores => {
            let archive = archive.open(context).await?;
            let result = show_scores(ui, context, &archive.client).await;
            archive.close().await;
            result
        }
        ArchiveSection::Replays => {
            let archive = archive.open(context).await?;
            let result = show_replays(ui, context, &archive.client).await;
            archive.close().await;
            result
        }
    }
}

async fn show_scores(ui: &mut Ui, context: &ClientContext, client: &Client) -> Result<()> {
    let mut tables = Menu::new("High scores");
    // Only the names of the tables are needed here, so ask for as few scores as possible.
    let names = ui
        .wait_for(client.address(), lists::scores(client, "", false, 1))
        .await?
        .tables;
    if names.is_empty() {
        tables
            .heading
            .push(Line::from("None yet. Clear a preset without hints."));
    }
    for name in names {
        tables.add(printable(&name), "all time", (name.clone(), false));
        tables.add("", "this week", (name, true));
    }
    while let Some((table, this_week)) = ui.ask(&mut tables).await? {
        let title = format!(
            "{}, {}",
            printable(&table),
            if this_week { "this week" } else { "all time" }
        );
        let entries = ui
            .wait_for(
                client.address(),
                lists::scores(client, &table, this_week, 0),
            )
            .await?
            .scores;
        ArchiveBrowser::new(client, context)
            .browse(ui, &mut RowLinks::table(title, &entries))
            .await?;
    }
    Ok(())
}

async fn show_replays(ui: &mut Ui, context: &ClientContext, client: &Client) -> Result<()> {
    let replays = ui
        .wait_for(client.address(), lists::replays(client, "", String::new()))
        .await?
        .replays;
    let mut menu = RowLinks::table("Your replays", &replays);
    if replays.is_empty() {
        menu.heading
            .push(Line::from("None yet. Every stage that you play gets one."));
    }
    ArchiveBrowser::new(client, context)
        .browse(ui, &mut menu)
        .await
        .map(drop)
}
