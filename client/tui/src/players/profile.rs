//! The first page of a player's profile, and the question that precedes erasing one.

use anyhow::Result;
use ratatui::text::Line;
use sweepers_core::records::profile::{ERASING, Profile};
use sweepers_core::text::words;

use crate::theme::Theme;
use crate::ui::Ui;
use crate::widgets::{Menu, chart, wrap};

const WIDTH: u16 = 68;
const CHART_ROWS: usize = 6;

/// Where the first page leads.
#[derive(Clone, Copy)]
pub enum ProfilePage {
    Games,
    Bests,
    Erase,
}

/// The profile's description and rating chart, above a menu of its other pages. Only the player's
/// own profile offers to erase them.
pub fn overview(profile: &Profile, is_own: bool, theme: &Theme) -> Menu<ProfilePage> {
    let mut menu = Menu::new(profile.title());
    menu.heading.extend(
        profile
            .describe()
            .iter()
            .flat_map(|text| wrap(text, WIDTH))
            .map(Line::from),
    );
    let ratings = chart(
        theme,
        &profile.ratings,
        WIDTH.into(),
        CHART_ROWS,
        |rating| format!("{rating:.0}"),
    );
    if !ratings.is_empty() {
        menu.heading.push(Line::default());
        menu.heading.extend(ratings);
    }
    menu.heading.push(Line::default());
    if !profile.games.is_empty() {
        menu.add(
            "Recent games",
            words::count(profile.games.len() as u64, "replay"),
            ProfilePage::Games,
        );
    }
    if !profile.bests.is_empty() {
        menu.add(
            "Bests",
            words::count(profile.bests.len() as u64, "table"),
            ProfilePage::Bests,
        );
    }
    if is_own {
        menu.add(
            "Forget me",
            "erases you from this server",
            ProfilePage::Erase,
        );
    }
    menu
}

/// Asks whether the player really wants to be erased from the server.
pub async fn confirm_erasing(ui: &mut Ui) -> Result<bool> {
    let mut menu = Menu::new("Forget you?");
    menu.heading
        .extend(wrap(ERASING, WIDTH).into_iter().map(Line::from));
    menu.heading.push(Line::default());
    menu.add("Go back", "", false);
    menu.add("Erase me", "it cannot be undone", true);
    Ok(ui.ask(&mut menu).await? == Some(true))
}
