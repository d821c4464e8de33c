//! The statistics screens. The player picks a kind of board, sees its figures and charts, and can
//! go on to the review of a single game.

use anyhow::Result;
use ratatui::text::Line;
use sweepers_api::pb;
use sweepers_core::coach::{Figures, GameReview, Statistics};
use sweepers_core::context::ClientContext;
use sweepers_core::text::words;

use super::review;
use crate::dialog::error_as_message;
use crate::theme::Theme;
use crate::ui::Ui;
use crate::widgets::{Menu, chart};

const CHART_WIDTH: usize = 66;
const CHART_HEIGHT: usize = 3;

/// Shows the statistics until the player leaves them.
pub async fn statistics(
    ui: &mut Ui,
    statistics: &Statistics,
    context: &ClientContext,
) -> Result<()> {
    let server = statistics.client().address();
    let tallies = ui.wait_for(server, statistics.tallies()).await?;
    let mut boards = Menu::of("Your solo games", &tallies, |tally| *tally);
    if tallies.is_empty() {
        boards.heading.push(Line::from(Figures::NONE_YET));
    }
    while let Some(tally) = ui.ask(&mut boards).await? {
        let figures = ui.wait_for(server, statistics.figures(tally)).await?;
        let mut menu = overview(&figures, &ui.look.theme);
        while let Some((title, games)) = ui.ask(&mut menu).await? {
            browse_games(ui, statistics, context, title, games).await?;
        }
    }
    Ok(())
}

/// Lists `games`, and reviews each one that the player chooses.
async fn browse_games(
    ui: &mut Ui,
    statistics: &Statistics,
    context: &ClientContext,
    title: &str,
    games: &[pb::Game],
) -> Result<()> {
    let title = format!("{title}: Enter reviews one");
    let mut menu = Menu::of(title, games, |game| game.replay_id.clone());
    while let Some(replay_id) = ui.ask(&mut menu).await? {
        let result = review_replay(ui, statistics, context, &replay_id).await;
        menu.error = error_as_message(result)?.err();
    }
    Ok(())
}

async fn review_replay(
    ui: &mut Ui,
    statistics: &Statistics,
    context: &ClientContext,
    replay_id: &str,
) -> Result<()> {
    let fetch = GameReview::fetch(statistics.client(), replay_id, None);
    let game = ui.wait_for(statistics.client().address(), fetch).await?;
    review(ui, &game, context).await
}

/// The figures and charts for one kind of board. Each item answers with a titled list of games.
fn overview<'a>(figures: &'a Figures, theme: &Theme) -> Menu<(&'static str, &'a [pb::Game])> {
    let mut menu = Menu::new(figures.title());
    menu.heading
        .extend(figures.describe().into_iter().map(Line::from));
    let titles = ["Seconds, win by win", "3BV/s"];
    for (title, values) in titles.into_iter().zip(figures.chart_series()) {
        let label = |value| format!("{value:6.2}");
        let rows = chart(theme, &values, CHART_WIDTH, CHART_HEIGHT, label);
        if !rows.is_empty() {
            menu.heading.push(Line::styled(title, theme.dim()));
            menu.heading.extend(rows);
        }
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
