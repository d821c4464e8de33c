//! Browsing statistics, high scores and replays.

use anyhow::Result;
use ratatui::text::Line;
use sweepers_api::{Client, printable};
use sweepers_core::archive::Archive;
use sweepers_core::coach::Statistics;
use sweepers_core::lists;
use sweepers_core::person::Person;
use sweepers_core::platform::Hosting;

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
pub async fn browse(ui: &mut Ui, person: &Person, topic: Topic) -> Result<()> {
    if let Some(visitor) = person.platform.confinement() {
        return show(ui, person, Archive::Server(visitor.server.clone()), topic).await;
    }
    let (servers, has_hosted) = (
        person.known_servers(),
        person.platform.hosting() == Hosting::DoneBefore,
    );
    if servers.is_empty() && !has_hosted {
        return show(ui, person, Archive::PrivateGames, topic).await;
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
        menu.error = shown_in_place(show(ui, person, archive, topic).await)?.err();
    }
    Ok(())
}

async fn show(ui: &mut Ui, person: &Person, archive: Archive, topic: Topic) -> Result<()> {
    if topic == Topic::Stats {
        let statistics = Statistics::open(person, archive).await?;
        let shown = coach::statistics(ui, &statistics, person).await;
        statistics.close().await;
        return shown;
    }
    let archive = archive.open(person).await?;
    let shown = match topic {
        Topic::Scores => scores(ui, person, &archive.client).await,
        _ => replays(ui, person, &archive.client).await,
    };
    archive.close().await;
    shown
}

async fn scores(ui: &mut Ui, person: &Person, client: &Client) -> Result<()> {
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
        Browser::new(client, person)
            .browse(ui, &mut Row::table(title, &entries))
            .await?;
    }
    Ok(())
}

async fn replays(ui: &mut Ui, person: &Person, client: &Client) -> Result<()> {
    let replays = ui
        .wait_for(client.address(), lists::replays(client, "", String::new()))
        .await?
        .replays;
    let mut menu = Row::table("Your replays", &replays);
    if replays.is_empty() {
        menu.heading
            .push(Line::from("None yet. Every stage that you play gets one."));
    }
    Browser::new(client, person)
        .browse(ui, &mut menu)
        .await
        .map(drop)
}
