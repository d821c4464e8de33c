//! The dialogs that the world's screen opens: going to a cell or a player, the chat, the high
//! scores, and closing a hosted world.

use anyhow::Result;
use ratatui::text::Line;
use sweepers_api::{Client, pb};
use sweepers_core::context::ClientContext;
use sweepers_core::records::lists;
use sweepers_core::room::chat::REPORTED;
use sweepers_core::world::{NearbyPlayers, WorldSession};
use sweepers_game::world::WorldCell;

use crate::players::{ArchiveBrowser, RowLinks, TableExit};
use crate::ui::Ui;
use crate::widgets::{
    ChatChoice, ChatEntry, Menu, Prompt, TableScreen, Tabs, chat_menu, line_menu,
};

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
        menu.heading.push(Line::from(
            "Nobody else has been here in the last two minutes.",
        ));
    }
    for other in others {
        let cell = other.cell();
        let kind = if other.bot { "a bot, " } else { "" };
        menu.add(
            &other.name,
            format!("{kind}{} cells away", cell.distance(from)),
            cell,
        );
    }
    ui.ask(&mut menu).await
}

/// Lets the player hide somebody's chat or report a line. Returns a message for them, if there is one.
pub async fn hide_or_report(
    ui: &mut Ui,
    session: &mut WorldSession,
) -> Result<Option<&'static str>> {
    let chat = &mut session.chat;
    let by_others = chat
        .lines()
        .rev()
        .filter(|line| line.digger_id != session.you.id);
    let lines = by_others.map(|line| ChatEntry {
        line_id: line.id,
        author: line.digger_id,
        name: line.name.clone(),
        text: line.text.clone(),
    });
    let mut menu = chat_menu(lines, chat.filter.hides_somebody());
    loop {
        match ui.ask(&mut menu).await? {
            Some(ChatChoice::Line(line)) => {
                menu = line_menu(line);
                continue;
            }
            Some(ChatChoice::Report(line_id)) => {
                chat.report(line_id);
                return Ok(Some(REPORTED));
            }
            Some(ChatChoice::Hide(author)) => chat.filter.hide(author),
            Some(ChatChoice::ShowEverybody) => chat.filter.show_everybody(),
            None => {}
        }
        return Ok(None);
    }
}

/// Shows the world's high scores, for this week and for all time.
pub async fn show_high_scores(ui: &mut Ui, client: &Client, context: &ClientContext) -> Result<()> {
    let mut tab = 0;
    loop {
        let fetch = lists::scores(client, pb::WORLD_TABLE, tab == 0, 0);
        let scores = ui.wait_for(client.address(), fetch).await?.scores;
        // The world has no replays, so choosing a row opens a profile.
        let mut table = TableScreen::of("High scores in the world", &scores, |score| {
            Some(RowLinks {
                replay_id: None,
                ..RowLinks::of(score)
            })
        });
        table.page.tabs = Tabs::new(["This week", "All time"], tab);
        table.enter_label = "profile";
        table.empty_text = "No scores yet. A score takes a few seconds to get here.";
        match ArchiveBrowser::new(client, context)
            .browse(ui, &mut table)
            .await?
        {
            TableExit::Tab(index) => tab = index,
            TableExit::Back | TableExit::OwnItem | TableExit::OwnKey => return Ok(()),
        }
    }
}

/// Asks a host whether to quit although guests are digging.
pub async fn confirm_closing(ui: &mut Ui) -> Result<bool> {
    let mut menu = Menu::new("Others are still playing");
    menu.add("Stay", "", false);
    menu.add("Quit", "their world stops until you host again", true);
    Ok(ui.ask(&mut menu).await? == Some(true))
}
