//! The statistics of a player's solo games.

use futures_util::future::join_all;
use sweepers_api::pb::GameEnd;
use sweepers_api::{Client, pb};
use sweepers_game::{Options, Preset};

use crate::storage::formats::FORMAT_1;
use crate::support::*;

on_every_database!(each_solo_game_is_counted_once_with_its_end_and_its_clicks);

/// Opens safe cells until the solver can prove a mine, and returns that mine. At least one safe
/// cell is still hidden afterwards.
async fn find_mine(player: &Client) -> (u32, u32) {
    loop {
        let view = player.view().await;
        let odds = view.position().odds().unwrap();
        let with_risk = |wanted| {
            odds.iter()
                .find(|(_, risk)| *risk == wanted)
                .map(|(cell, _)| view.size().xy(cell))
        };
        let (x, y) = with_risk(0.0).unwrap();
        if let Some(mine) = with_risk(1.0) {
            return mine;
        }
        player.open(x, y).await;
    }
}

async fn each_solo_game_is_counted_once_with_its_end_and_its_clicks(db: Database) {
    let (_server, client) = start(&db.location).await;
    let board = no_guess_coop(Preset::EXPERT);
    let ann = client.host_random(board).await;

    // Two wins.
    for _ in 0..2 {
        ann.solve().await;
        ann.restart().await;
    }

    // A board that was never touched is not a game.
    ann.restart().await;

    // A loss on a cell that was certainly a mine.
    let (x, y) = find_mine(&ann).await;
    ann.open(x, y).await;
    ann.restart().await;

    // A win with a hint, and with two clicks that change nothing.
    ann.call(pb::UseHintRequest::default()).await.unwrap();
    ann.open_safe_cell().await;
    let (x, y) = find_mine(&ann).await;
    for _ in 0..3 {
        ann.flag(x, y).await;
    }
    ann.solve().await;
    ann.restart().await;

    // A game that is given up.
    ann.open_safe_cell().await;
    ann.restart().await;

    // A game on a prepared layout, which does not count.
    ann.host(coop(), SMALL).await.clear(SMALL).await;

    // Several calls at once must not count a game twice.
    let mut replies = join_all((0..4).map(|_| ann.statistics(board))).await;
    let statistics = replies.remove(0);
    let ends: Vec<_> = statistics.recent.iter().rev().map(pb::Game::end).collect();
    assert_eq!(
        ends,
        [
            GameEnd::Won,
            GameEnd::Won,
            GameEnd::AvoidableLoss,
            GameEnd::Won,
            GameEnd::GivenUp
        ]
    );

    assert_eq!(statistics.tallies.len(), 1, "{statistics:?}");
    let tally = &statistics.tallies[0];
    assert_eq!(tally.games, 5);
    assert_eq!(tally.wins, 3);
    assert_eq!(tally.avoidable_losses, 1);
    assert_eq!(tally.streak, 0);
    assert_eq!(tally.best_streak, 2);

    let win_with_hint = &statistics.recent[1];
    assert!(win_with_hint.unranked);
    assert_eq!(win_with_hint.clicks, Some(win_with_hint.moves + 2));
    assert_eq!(win_with_hint.bbbv_solved, win_with_hint.bbbv);
    assert!(!statistics.recent_wins.contains(win_with_hint));
    assert!(statistics.best.is_sorted_by_key(|game| game.elapsed_ms));
    assert!(statistics.best.iter().all(|game| !game.unranked));

    let speed = |game: &pb::Game| f64::from(game.bbbv) / game.elapsed_ms as f64;
    assert_eq!(statistics.best_by_speed.len(), 2);
    assert!(
        statistics
            .best_by_speed
            .is_sorted_by(|a, b| speed(a) >= speed(b))
    );
    assert_eq!(win_with_hint.used_flags, Some(true));
    assert_eq!(statistics.best_without_flags, statistics.best);

    let request = pb::ListGamesRequest {
        board: Some(board.into()),
        skip: 3,
    };
    let listed = ann.call(request).await.unwrap().games;
    assert_eq!(
        Vec::from_iter(listed.iter().rev()),
        Vec::from_iter(&statistics.recent[..2])
    );
}

#[tokio::test]
async fn a_game_of_an_old_format_counts_without_its_clicks() {
    let db = Database::sqlite_from(FORMAT_1);
    let (_server, client) = start(&db.location).await;
    let board = Options {
        lives: 10,
        ..coop()
    }
    .on(Preset::BEGINNER);
    let best = client
        .with_fixed_token('a')
        .statistics(board)
        .await
        .best
        .remove(0);
    assert!(best.bbbv > 0, "{best:?}");
    assert!(best.moves > 0, "{best:?}");
    assert!(best.clicks.is_none(), "{best:?}");
    assert!(best.name == "ann", "{best:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_damaged_game_does_not_hold_up_those_after_it() {
    let db = Database::sqlite();
    let (_server, client) = start(&db.location).await;
    let board = no_guess_coop(Preset::EXPERT);
    let ann = client.host_random(board).await;
    ann.solve().await;
    db.run("UPDATE log SET steps = x'ff'");
    ann.restart().await;
    ann.solve().await;
    assert_eq!(ann.statistics(board).await.recent.len(), 1);
}

#[tokio::test]
async fn wins_that_an_older_server_counted_reach_the_new_bests() {
    let db = Database::sqlite();
    let board = no_guess_coop(Preset::EXPERT);
    let (server, client) = start(&db.location).await;
    let ann = client.host_random(board).await;
    ann.solve().await;
    let best = ann.statistics(board).await.best;
    server.stop().await;

    // This is how the migration to format 5 leaves a win.
    db.run("UPDATE games SET to_judge = 1, speed = NULL, flagless = 0");
    let (_server, client) = start(&db.location).await;
    let statistics = ann.connected_via(&client).statistics(board).await;
    assert_eq!(best.len(), 1);
    assert_eq!(statistics.best_by_speed, best);
    assert_eq!(statistics.best_without_flags, best);
}
