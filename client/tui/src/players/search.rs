//! The dialog that is shown while a quick match searches for an opponent.

use std::time::Duration;

use anyhow::Result;
use ratatui::text::Line;
use sweepers_core::frontend::SearchWait;
use sweepers_core::games::search::{OFFER_AFTER, Search};
use sweepers_core::text::words;
use sweepers_game::Skill;
use tokio::time::timeout;

use crate::dialog::DialogOutcome;
use crate::theme::Theme;
use crate::ui::Ui;
use crate::widgets::Menu;

/// Shows the search until it ends, the player gives up, or they choose to race `bot` meanwhile.
pub async fn wait_for_opponent(ui: &mut Ui, search: &mut Search, bot: Skill) -> Result<SearchWait> {
    while search.outcome().is_none() {
        let mut menu = search_menu(search, bot, &ui.look.theme);
        // Redraw when the search changes, or when the clock reaches its next second.
        let until_next_second =
            Duration::from_millis(1_000 - u64::from(search.waited().subsec_millis()));
        let next_change = timeout(until_next_second, search.changed());
        if let DialogOutcome::Answered(answer) = ui.ask_until(&mut menu, next_change).await? {
            return Ok(answer.unwrap_or(SearchWait::GaveUp));
        }
    }
    Ok(SearchWait::ToTheEnd)
}

fn search_menu(search: &Search, bot: Skill, theme: &Theme) -> Menu<SearchWait> {
    let mut menu = Menu::new("Quick match");
    let clock = words::clock(search.waited().as_millis() as u64);
    menu.heading.push(Line::styled(
        format!("Searching for an opponent   {clock}"),
        theme.strong(),
    ));
    menu.heading.push(Line::styled(
        "You both get the same board. The first to clear it gains rating.",
        theme.dim(),
    ));
    menu.heading.push(Line::default());
    menu.heading
        .extend(search.describe().into_iter().map(Line::from));
    if search.waited() >= OFFER_AFTER {
        menu.heading.push(Line::default());
        menu.add(
            "Race a bot while you wait",
            format!("unrated, at your speed ({} 3BV/s)", bot.pace()),
            SearchWait::Practises,
        );
    }
    menu
}
