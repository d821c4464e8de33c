//! A profile's first page.

use anyhow::Result;
use ratatui::text::Line;
use sweepers_core::records::profile::{ERASING, Profile};
use sweepers_core::text::words;

use crate::theme::Theme;
use crate::ui::Ui;
use crate::widgets::{Menu, chart, wrap};

const WIDTH: u16 = 68;
const CHART_ROWS: usize = 6;

#[derive(Clone, Copy)]
pub enum Page {
    Games,
    Bests,
    Erase,
}

pub fn overview(profile: &Profile, is_own: bool, theme: &Theme) -> Menu<Page> {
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
        (WIDTH.into(), CHART_ROWS),
        |rating| format!("{rating:.0}"),
    );
    if !ratings.is_empty() {
        menu.heading
            .extend([Line::default()].into_iter().chain(ratings));
    }
    menu.heading.push(Line::default());
    if !profile.games.is_empty() {
        menu.add(
            "Recent games",
            words::count(profile.games.len() as u64, "replay"),
            Page::Games,
        );
    }
    if !profile.bests.is_empty() {
        menu.add(
            "Bests",
            words::count(profile.bests.len() as u64, "table"),
            Page::Bests,
        );
    }
    if is_own {
        menu.add("Forget me", "erases you from this server", Page::Erase);
    }
    menu
}

pub async fn confirm_erasing(ui: &mut Ui) -> Result<bool> {
    let mut menu = Menu::new("Forget you?");
    menu.heading.extend(
        wrap(ERASING, WIDTH)
            .into_iter()
            .map(Line::from)
            .chain([Line::default()]),
    );
    menu.add("Go back", "", false);
    menu.add("Erase me", "it cannot be undone", true);
    Ok(ui.ask(&mut menu).await? == Some(true))
}
