//! The menu that shows the daily board's scores, and offers to play it.

use anyhow::Result;
use ratatui::text::Line;
use sweepers_core::context::ClientContext;
use sweepers_core::games::daily::Daily;

use super::browser::ArchiveBrowser;
use super::row_links::RowLinks;
use crate::ui::Ui;

/// Shows today's scores. Returns whether the player chose to play the board, which is offered only
/// while they have no result to share.
pub async fn offer_daily(ui: &mut Ui, daily: &Daily, context: &ClientContext) -> Result<bool> {
    let theme = ui.look.theme;
    let title = format!("The daily board of {}", daily.today.day);
    let mut menu = RowLinks::table(title, &daily.scores);
    menu.heading
        .extend(daily.describe().into_iter().map(Line::from));
    match daily.share() {
        Some(share) => menu.heading.extend([
            Line::default(),
            Line::styled("To share:", theme.dim()),
            Line::styled(share, theme.strong()),
        ]),
        None if daily.today.started => menu.prepend("Go on", None),
        None => menu.prepend("Play it", None),
    }
    menu.heading.push(Line::default());
    if daily.scores.is_empty() {
        menu.heading
            .push(Line::styled("Nobody has cleared it yet.", theme.dim()));
    }
    ArchiveBrowser::new(&daily.client, context)
        .browse(ui, &mut menu)
        .await
}
