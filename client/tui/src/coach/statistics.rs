//! A player's figures, from the kinds of board down to the review of one game.

use anyhow::Result;
use ratatui::text::Line;
use sweepers_api::pb;
use sweepers_core::coach::{Figures, GameReview, Statistics};
use sweepers_core::context::ClientContext;
use sweepers_core::text::words;

use super::review;
use crate::dialog::shown_in_place;
use crate::theme::Theme;
use crate::ui::Ui;
use crate::widgets::{Menu, chart};

const CHART: (usize, usize) = (66, 3);

pub async fn statistics(
    ui: &mut Ui,
    statistics: &Statistics,
    context: &ClientContext,
) -> Result<()> {
    let server = statistics.client().address();
    let tallies = ui.wait_for(server, statistics.tallies()).await?;
    let mut boards = Menu::of("Your solo games", &tallies, |tally| *tally);
    boards
        .heading
        .extend(tallies.is_empty().then(|| Line::from(Figures::NONE_YET)));
    while let Some(tally) = ui.ask(&mut boards).await? {
        let figures = ui.wait_for(server, statistics.figures(tally)).await?;
        let mut menu = overview(&figures, &ui.look.theme);
        while let Some((title, games)) = ui.ask(&mut menu).await? {
            let mut table = Menu::of(format!("{title}: Enter reviews one"), games, |game| {
                game.replay_id.clone()
            });
            while let Some(id) = ui.ask(&mut table).await? {
                let shown = async {
                    let replay = ui
                        .wait_for(server, statistics.replay(&*context.platform, &id))
                        .await?;
                    review(
                        ui,
                        &GameReview::make(&*context.platform, replay).await?,
                        context,
                    )
                    .await
                };
                table.error = shown_in_place(shown.await)?.err();
            }
        }
    }
    Ok(())
}

fn overview<'a>(figures: &'a Figures, theme: &Theme) -> Menu<(&'static str, &'a [pb::Game])> {
    let mut menu = Menu::new(figures.title());
    menu.heading
        .extend(figures.describe().into_iter().map(Line::from));
    for (title, values) in ["Seconds, win by win", "3BV/s"]
        .into_iter()
        .zip(figures.curves())
    {
        let rows = chart(theme, &values, CHART, |value| format!("{value:6.2}"));
        menu.heading.extend(
            (!rows.is_empty())
                .then(|| Line::styled(title, theme.dim()))
                .into_iter()
                .chain(rows),
        );
    }
    menu.heading.push(Line::default());
    if let Some(best) = figures.best.first() {
        menu.add(
            "The ten best",
            format!("from {}", words::final_time(best.elapsed_ms)),
            ("The ten best", &figures.best[..]),
        );
    }
    menu.add(
        "Recent games",
        words::count(figures.recent.len() as u64, "game"),
        ("Recent games", &figures.recent[..]),
    );
    menu
}
