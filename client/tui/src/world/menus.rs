//! The dialogs of the world.

use anyhow::Result;
use ratatui::text::Line;
use sweepers_api::{Client, pb};
use sweepers_core::context::ClientContext;
use sweepers_core::records::lists;
use sweepers_core::world::NearbyPlayers;
use sweepers_game::world::WorldCell;

use crate::players::{Browser, Row};
use crate::ui::Ui;
use crate::widgets::{Menu, Prompt};

pub async fn ask_for_cell(ui: &mut Ui) -> Result<Option<WorldCell>> {
    // The whole line that a friend passes on may be pasted.
    let check = |text: &str| Ok(text.rsplit("--at").next().unwrap_or(text).parse()?);
    ui.ask(&mut Prompt::new(
        "Go to",
        "A cell's column and row, such as 40,-12.",
        "",
        check,
    ))
    .await
}

pub async fn ask_for_player(
    ui: &mut Ui,
    nearby: &NearbyPlayers,
    from: WorldCell,
) -> Result<Option<WorldCell>> {
    let (mut menu, others) = (Menu::new("Go to a player"), nearby.around(from));
    if others.is_empty() {
        menu.heading
            .push(Line::from("Nobody else has dug in the last two minutes."));
    }
    for other in others {
        let (spot, kind) = (other.spot(), if other.bot { "a bot, " } else { "" });
        menu.add(&other.name, format!("{kind}at {spot}"), spot);
    }
    ui.ask(&mut menu).await
}

pub async fn show_tables(ui: &mut Ui, client: &Client, context: &ClientContext) -> Result<()> {
    let mut week = true;
    loop {
        let scores = ui
            .wait_for(
                client.address(),
                lists::scores(client, pb::WORLD_TABLE, week, 0),
            )
            .await?
            .scores;
        let (title, other) = if week {
            ("this week", "Show all time")
        } else {
            ("all time", "Show this week")
        };
        let mut menu = Menu::of(format!("The world, {title}"), &scores, |it| {
            Some(Row {
                replay_id: None,
                ..Row::of(it)
            })
        });
        menu.prepend(other, None);
        if scores.is_empty() {
            menu.heading.push(Line::from(
                "Nobody yet. A score takes a few seconds to get here.",
            ));
        }
        if !Browser::new(client, context).browse(ui, &mut menu).await? {
            return Ok(());
        }
        week = !week;
    }
}

pub async fn confirm_closing(ui: &mut Ui) -> Result<bool> {
    let mut menu = Menu::new("Others are digging");
    menu.add("Stay", "", false);
    menu.add("Quit", "their world stops until you host again", true);
    Ok(ui.ask(&mut menu).await? == Some(true))
}
