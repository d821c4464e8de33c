//! The menus for statistics, high scores and replays, whether of local games or of a server.

use anyhow::Result;
use sweepers_api::{Client, printable};
use sweepers_core::coach::Statistics;
use sweepers_core::context::ClientContext;
use sweepers_core::records::archive::Archive;
use sweepers_core::records::lists;

use crate::coach;
use crate::dialog::error_as_message;
use crate::players::{ArchiveBrowser, RowLinks, TableExit};
use crate::ui::Ui;
use crate::widgets::{Menu, Tabs};

#[derive(Clone, Copy)]
pub enum ArchiveSection {
    Stats,
    Scores,
    Replays,
}

impl ArchiveSection {
    fn title(self) -> &'static str {
        match self {
            Self::Stats => "Statistics",
            Self::Scores => "High scores",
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
    // Only the names of the tables are needed here, so ask for as few scores as possible.
    let fetch_names = lists::scores(client, "", false, 1);
    let names = ui.wait_for(client.address(), fetch_names).await?.tables;
    let mut tab = 0;
    let mut this_week = false;
    loop {
        let mut scores = Vec::new();
        if let Some(name) = names.get(tab) {
            let fetch = lists::scores(client, name, this_week, 0);
            scores = ui.wait_for(client.address(), fetch).await?.scores;
        }
        let (title, other_period) = if this_week {
            ("High scores of this week", "all time")
        } else {
            ("High scores", "this week")
        };
        let mut table = RowLinks::table(title, &scores);
        table.page.tabs = Tabs::new(names.iter().map(|name| printable(name)), tab);
        table.own_key = Some(('t', other_period));
        table.empty_text = "No scores yet. Clear a standard board, without a hint or a pause.";
        match ArchiveBrowser::new(client, context)
            .browse(ui, &mut table)
            .await?
        {
            TableExit::Tab(index) => tab = index,
            TableExit::OwnKey => this_week = !this_week,
            TableExit::Back | TableExit::OwnItem => return Ok(()),
        }
    }
}

async fn show_replays(ui: &mut Ui, context: &ClientContext, client: &Client) -> Result<()> {
    let mut page_token = String::new();
    loop {
        let fetch = lists::replays(client, "", page_token);
        let page = ui.wait_for(client.address(), fetch).await?;
        let mut table = RowLinks::table("Your replays", &page.replays);
        table.empty_text = "No replays yet. Every game that you finish is recorded.";
        if !page.next_page_token.is_empty() {
            table.append("Show older ones", None);
        }
        if ArchiveBrowser::new(client, context)
            .browse(ui, &mut table)
            .await?
            == TableExit::Back
        {
            return Ok(());
        }
        page_token = page.next_page_token;
    }
}
