//! The day's table, and the way to its board.

use anyhow::Result;
use ratatui::text::Line;
use sweepers_core::context::ClientContext;
use sweepers_core::games::daily::Daily;

use super::row::Row;
use super::table::Browser;
use crate::ui::Ui;

/// Returns whether to play.
pub async fn offer_daily(ui: &mut Ui, daily: &Daily, context: &ClientContext) -> Result<bool> {
    let (mut menu, theme) = (
        Row::table(
            format!("The daily board of {}", daily.today.day),
            &daily.scores,
        ),
        ui.look.theme,
    );
    menu.heading
        .extend(daily.describe().into_iter().map(Line::from));
    match daily.share() {
        Some(share) => menu.heading.extend([
            Line::default(),
            Line::styled("To share:", theme.dim()),
            Line::styled(share, theme.strong()),
        ]),
        None => menu.prepend(
            if daily.today.started {
                "Go on"
            } else {
                "Play it"
            },
            None,
        ),
    }
    menu.heading.push(Line::default());
    if daily.scores.is_empty() {
        menu.heading
            .push(Line::styled("Nobody has cleared it yet.", theme.dim()));
    }
    Browser::new(&daily.client, context)
        .browse(ui, &mut menu)
        .await
}
