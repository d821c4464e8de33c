//! Browsing statistics, high scores and replays.

use anyhow::Result;
use ratatui::text::Line;
use sweepers_api::{Client, printable};
use sweepers_core::coach::Statistics;
use sweepers_core::context::ClientContext;
use sweepers_core::records::archive::Archive;
use sweepers_core::records::lists;

use crate::coach;
use crate::dialog::shown_in_place;
use crate::players::{Browser, Row};
use crate::ui::Ui;
use crate::widgets::Menu;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    Stats,
    Scores,
    Replays,
}

/// Asks whose figures, scores or replays, if there is a choice, and shows them.
pub async fn browse(ui: &mut Ui, context: &ClientContext, topic: Topic) -> Result<()> {
    if let Some(server) = context.only_server() {
        return show(ui, context, Archive::Server(server.clone()), topic).await;
    }
    let (servers, has_hosted) = (context.known_servers(), context.has_hosted_game());
    if servers.is_empty() && !has_hosted {
        return show(ui, context, Archive::PrivateGames, topic).await;
    }
    let mut menu = Menu::new(format!("{topic:?}"));
    menu.add("My local games", "", Archive::PrivateGames);
    if has_hosted {
        menu.add("Games that I hosted", "", Archive::HostedGames);
    }
    servers
        .into_iter()
        .for_each(|server| menu.add(server.server(), "", Archive::Server(server)));
    while let Some(archive) = ui.ask(&mut menu).await? {
        menu.error = shown_in_place(show(ui, context, archive, topic).await)?.err();
    }
    Ok(())
}

async fn show(ui: &mut Ui, context: &ClientContext, archive: Archive, topic: Topic) -> Result<()> {
    if topic == Topic::Stats {
        let statistics = Statistics::open(context, archive).await?;
        let shown = coach::statistics(ui, &statistics, context).await;
        statistics.close().await;
        return shown;
    }
    let archive = archive.open(context).await?;
    let shown = match topic {
        Topic::Scores => scores(ui, context, &archive.client).await,
        _ => replays(ui, context, &archive.client).await,
    };
    archive.close().await;
    shown
}

async fn scores(ui: &mut Ui, context: &ClientContext, client: &Client) -> Result<()> {
    let mut tables = Menu::new("High scores");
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
    while let Some((table, week)) = ui.ask(&mut tables).await? {
        let title = format!(
            "{}, {}",
            printable(&table),
            if week { "this week" } else { "all time" }
        );
        let entries = ui
            .wait_for(client.address(), lists::scores(client, &table, week, 0))
            .await?
            .scores;
        Browser::new(client, context)
            .browse(ui, &mut Row::table(title, &entries))
            .await?;
    }
    Ok(())
}

async fn replays(ui: &mut Ui, context: &ClientContext, client: &Client) -> Result<()> {
    let replays = ui
        .wait_for(client.address(), lists::replays(client, "", String::new()))
        .await?
        .replays;
    let mut menu = Row::table("Your replays", &replays);
    if replays.is_empty() {
        menu.heading
            .push(Line::from("None yet. Every stage that you play gets one."));
    }
    Browser::new(client, context)
        .browse(ui, &mut menu)
        .await
        .map(drop)
}
