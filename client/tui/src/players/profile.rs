//! The screen of a player's profile, and the question that precedes erasing one.

use anyhow::Result;
use ratatui::text::Line;
use sweepers_core::records::profile::{ERASING, Profile};

use super::row_links::RowLinks;
use crate::ui::Ui;
use crate::widgets::{Chart, Menu, TableScreen, Tabs, wrap};

const WIDTH: u16 = 68;
const TABS: [&str; 2] = ["Recent games", "Personal bests"];

/// The profile's description and rating chart, above the table of one of [`TABS`]. Only the player's
/// own profile offers to erase them.
pub fn profile_table(profile: &Profile, tab: usize, is_own: bool) -> TableScreen<Option<RowLinks>> {
    let mut table = match tab {
        0 => RowLinks::table(profile.title(), &profile.games),
        _ => RowLinks::table(profile.title(), &profile.bests),
    };
    table.page.tabs = Tabs::new(TABS, tab);
    table.empty_text = "None yet.";
    table.notes = profile.describe();
    table.chart = Some(Chart {
        title: "Rating",
        values: profile.ratings.clone(),
        unit: "rated races",
        decimals: 0,
    });
    if is_own {
        table.own_key = Some(('x', "erase me"));
    }
    table
}

/// Asks whether the player really wants to be erased from the server.
pub async fn confirm_erasing(ui: &mut Ui) -> Result<bool> {
    let mut menu = Menu::new("Erase you from this server?");
    menu.heading
        .extend(wrap(ERASING, WIDTH).into_iter().map(Line::from));
    menu.heading.push(Line::default());
    menu.add("Go back", "", false);
    menu.add("Erase me", "it cannot be undone", true);
    Ok(ui.ask(&mut menu).await? == Some(true))
}
