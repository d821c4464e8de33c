//! Browsing high scores and replays.

use anyhow::Result;
use ratatui::text::Line;
use sweepers_api::{Address, Client, printable};

use super::{Menu, ask, shown_in_place, wait_for};
use crate::app::App;
use crate::lists::{self, Row};
use crate::local::{HOSTED_DATABASE, LOCAL_DATABASE};
use crate::replay::Replay;
use crate::tui::{Ui, watch_replay};

#[derive(Clone)]
enum Archive {
    File(&'static str),
    Server(Address),
}

/// Asks whose scores or replays, if there is a choice, and shows them.
pub async fn browse(
    app: &mut App,
    title: &str,
    show: impl AsyncFn(&mut App, &Client) -> Result<()>,
) -> Result<()> {
    let (servers, has_hosted) = (app.player.known_servers(), app.player.has_hosted());
    if servers.is_empty() && !has_hosted {
        return app.browse(None, show).await;
    }
    let mut menu = Menu::new(title);
    menu.add("My local games", "", Archive::File(LOCAL_DATABASE));
    if has_hosted {
        menu.add("Games that I hosted", "", Archive::File(HOSTED_DATABASE));
    }
    servers.into_iter().for_each(|server| menu.add(server.server(), "", Archive::Server(server)));
    while let Some(archive) = ask(app.ui()?, &mut menu).await? {
        let shown = match archive {
            Archive::File(name) => app.browse_file(name, &show).await,
            Archive::Server(server) => app.browse(Some(server), &show).await,
        };
        menu.error = shown_in_place(shown)?.err();
    }
    Ok(())
}

pub async fn scores(app: &mut App, client: &Client) -> Result<()> {
    let (ui, address) = (app.ui()?, client.address());
    let mut tables = Menu::new("High scores");
    let names = wait_for(ui, address, lists::scores(client, "", false, 1)).await?.tables;
    if names.is_empty() {
        tables.heading.push(Line::from("None yet. Clear a preset without hints."));
    }
    for name in names {
        tables.add(printable(&name), "all time", (name.clone(), false));
        tables.add("", "this week", (name, true));
    }
    while let Some((table, week)) = ask(ui, &mut tables).await? {
        let mut menu =
            Menu::new(format!("{}, {}", printable(&table), if week { "this week" } else { "all time" }));
        let entries = wait_for(ui, address, lists::scores(client, &table, week, 0)).await?.scores;
        entries.iter().for_each(|entry| menu.add(entry.text(), "", entry.replay_id.clone()));
        choose_replays(ui, client, menu).await?;
    }
    Ok(())
}

pub async fn replays(app: &mut App, client: &Client) -> Result<()> {
    let (ui, mut menu) = (app.ui()?, Menu::new("Your replays"));
    let replays = wait_for(ui, client.address(), lists::replays(client, None)).await?;
    if replays.is_empty() {
        menu.heading.push(Line::from("None yet. Every stage that you play gets one."));
    }
    replays.iter().for_each(|replay| menu.add(replay.text(), "", replay.id.clone()));
    choose_replays(ui, client, menu).await
}

async fn choose_replays(ui: &mut Ui, client: &Client, mut menu: Menu<String>) -> Result<()> {
    while let Some(id) = ask(ui, &mut menu).await? {
        let watched = async {
            anyhow::ensure!(!id.is_empty(), "that one has no replay");
            let replay = wait_for(ui, client.address(), Replay::fetch(client, &id, None)).await?;
            watch_replay(ui, replay).await
        };
        menu.error = shown_in_place(watched.await)?.err();
    }
    Ok(())
}
