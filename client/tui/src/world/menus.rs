//! The dialogs that the world's screen opens: going to a cell or a player, the high scores, and
//! closing a hosted world.

use anyhow::Result;
use ratatui::text::Line;
use sweepers_api::{Client, pb};
use sweepers_core::context::ClientContext;
use sweepers_core::records::lists;
use sweepers_core::world::NearbyPlayers;
use sweepers_game::world::WorldCell;

use crate::players::{ArchiveBrowser, RowLinks};
use crate::ui::Ui;
use crate::widgets::{Menu, Prompt};

pub async fn ask_for_cell(ui: &mut Ui) -> Result<Option<WorldCell>> {
    // Also accept the whole command that a friend passes on, which ends in `--at X,Y`.
    let parse = |text: &str| Ok(text.rsplit("--at").next().unwrap_or(text).parse()?);
    let hint = "A cell's column and row, such as 40,-12.";
    ui.ask(&mut Prompt::new("Go to", hint, "", parse)).await
}

/// Lists the other players around `from`, and returns the cell of the chosen one.
pub async fn ask_for_player(
    ui: &mut Ui,
    nearby: &NearbyPlayers,
    from: WorldCell,
) -> Result<Option<WorldCell>> {
    let mut menu = Menu::new("Go to a player");
    let others = nearby.around(from);
    if others.is_empty() {
        menu.heading
            .push(Line::from("Nobody else has dug in the last two minutes."));
    }
    for other in others {
        let cell = other.cell();
        let kind = if other.bot { "a bot, " } else { "" };
        menu.add(&other.name, format!("{kind}at {cell}"), cell);
    }
    ui.ask(&mut menu).await
}

/// Shows the world's high scores. The first item switches between this week and all time.
pub async fn show_high_scores(ui: &mut Ui, client: &Client, context: &ClientContext) -> Result<()> {
    let mut this_week = true;
    loop {
        let scores = ui
            .wait_for(
                client.address(),
                lists::scores(client, pb::WORLD_TABLE, this_week, 0),
            )
            .await?
            .scores;
        let (period, switch_label) = if this_week {
            ("this week", "Show all time")
        } else {
            ("all time", "Show this week")
        };
        // The world has no replays, so choosing a row opens a profile.
        let mut menu = Menu::of(format!("The world, {period}"), &scores, |score| {
            Some(RowLinks {
                replay_id: None,
                ..RowLinks::of(score)
            })
        });
        menu.prepend(switch_label, None);
        if scores.is_empty() {
            menu.heading.push(Line::from(
                "Nobody yet. A score takes a few seconds to get here.",
            ));
        }
        if !ArchiveBrowser::new(client, context)
            .browse(ui, &mut menu)
            .await?
        {
            return Ok(());
        }
        this_week = !this_week;
    }
}

/// Asks a host whether to quit although guests are digging.
pub async fn confirm_closing(ui: &mut Ui) -> Result<bool> {
    let mut menu = Menu::new("Others are digging");
    menu.add("Stay", "", false);
    menu.add("Quit", "their world stops until you host again", true);
    Ok(ui.ask(&mut menu).await? == Some(true))
}
