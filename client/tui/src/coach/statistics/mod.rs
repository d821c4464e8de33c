//! The statistics of a player's solo games, for one kind of board at a time.

mod game_table;
mod screen;

use anyhow::Result;
use ratatui::text::Line;
use sweepers_core::coach::figures::board_name;
use sweepers_core::coach::{Figures, GameReview, Statistics};
use sweepers_core::context::ClientContext;

use self::screen::StatisticsChoice;
pub use self::screen::StatisticsScreen;
use super::review;
use crate::dialog::error_as_message;
use crate::glossary;
use crate::players::ArchiveBrowser;
use crate::ui::Ui;
use crate::widgets::{HelpPage, Menu, Tabs};

/// Shows the statistics until the player leaves them.
pub async fn statistics(
    ui: &mut Ui,
    statistics: &Statistics,
    context: &ClientContext,
) -> Result<()> {
    let server = statistics.client().address();
    let tallies = ui.wait_for(server, statistics.tallies()).await?;
    if tallies.is_empty() {
        let mut notice = Menu::<()>::new("Statistics");
        notice.heading.push(Line::from(Figures::NONE_YET));
        return ui.ask(&mut notice).await.map(drop);
    }
    let mut board_index = 0;
    loop {
        let fetch = async {
            let figures = statistics.figures(tallies[board_index]).await?;
            let latest = statistics.latest_games(&figures).await?;
            Ok((figures, latest))
        };
        let (figures, latest) = ui.wait_for(server, fetch).await?;
        let boards = Tabs::new(tallies.iter().map(board_name), board_index);
        let mut screen = StatisticsScreen::new(boards, figures, latest);
        match show_board(ui, &mut screen, statistics, context).await? {
            Some(index) => board_index = index,
            None => return Ok(()),
        }
    }
}

/// Runs `screen`. Returns the index of another kind of board, or `None` if the player leaves.
async fn show_board(
    ui: &mut Ui,
    screen: &mut StatisticsScreen,
    statistics: &Statistics,
    context: &ClientContext,
) -> Result<Option<usize>> {
    let browser = ArchiveBrowser::new(statistics.client(), context);
    while let Some(choice) = ui.ask(screen).await? {
        let result = match choice {
            StatisticsChoice::Board(index) => return Ok(Some(index)),
            StatisticsChoice::Review(id) => review_replay(ui, statistics, context, &id).await,
            StatisticsChoice::Replay(id) => browser.watch(ui, &id).await,
            StatisticsChoice::Help => ui.ask(&mut help()).await.map(drop),
        };
        screen.page.error = error_as_message(result)?.err();
    }
    Ok(None)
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

fn help() -> HelpPage {
    let keys = [
        ("Up, Down", "choose a game"),
        ("Enter", "review it"),
        ("v", "watch its replay"),
        ("o", "sort by the next column; or click a heading"),
        ("r", "reverse the order"),
        ("Tab", "switch between the latest games and the bests"),
        ("Left, Right", "switch to another kind of board"),
    ];
    let terms = [
        glossary::BBBV,
        glossary::SPEED,
        glossary::EFFICIENCY,
        glossary::AVOIDABLE,
        glossary::FORCED,
        (
            "unranked",
            "A game with a hint, the odds or a pause. It counts for no best, average or chart.",
        ),
    ];
    HelpPage::new("Help")
        .with_list("Keys", keys)
        .with_list("Words", terms)
}
