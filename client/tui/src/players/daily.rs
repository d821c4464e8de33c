//! The table that shows the daily board's scores, and offers to play it.

use anyhow::Result;
use sweepers_core::context::ClientContext;
use sweepers_core::games::daily::Daily;

use super::browser::{ArchiveBrowser, TableExit};
use super::row_links::RowLinks;
use crate::ui::Ui;

/// Shows today's scores. Returns whether the player chose to play the board, which is offered only
/// while they have no result to share.
pub async fn offer_daily(ui: &mut Ui, daily: &Daily, context: &ClientContext) -> Result<bool> {
    let title = format!("The daily board of {}", daily.today.day);
    let mut table = RowLinks::table(title, &daily.scores);
    table.notes = daily.describe();
    table.empty_text = "Nobody has cleared it yet.";
    match daily.share() {
        Some(share) => table
            .notes
            .extend([String::new(), "To share:".to_owned(), share]),
        None if daily.today.started => table.prepend("Continue your game", None),
        None => table.prepend("Play today's board", None),
    }
    let browser = ArchiveBrowser::new(&daily.client, context);
    Ok(browser.browse(ui, &mut table).await? == TableExit::OwnItem)
}
