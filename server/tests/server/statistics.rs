//! A player's solo games in figures.

use futures_util::future::join_all;
use sweepers_api::pb::GameEnd;
use sweepers_api::{Client, pb};
use sweepers_game::{Options, Preset};

use crate::support::*;

on_every_database!(each_solo_game_is_counted_once_with_its_end_and_its_clicks);

pub async fn statistics(player: &Client, board: Options) -> pb::GetStatisticsResponse {
    let request = pb::GetStatisticsRequest {
        board: Some(board.into()),
    };
    eventually(async || {
        player
            .call(request)
            .await
            .ok()
            .filter(|it| !it.more_to_count)
    })
    .await
}

/// A hidden cell that is certainly a mine, opening safe ones until there is one and another is left.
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
        match with_risk(1.0) {
            Some(mine) => return mine,
            None => player.open(x, y).await,
        };
    }
}

async fn each_solo_game_is_counted_once_with_its_end_and_its_clicks(db: Database) {
    let (_server, client) = start(&db.location).await;
    let board = Options {
        no_guess: true,
        starting_area: true,
        ..coop()
    }
    .on(Preset::EXPERT);
    let ann = client.host_random(board).await;
    for _ in 0..2 {
        ann.solve().await;
        ann.restart().await;
    }
    ann.restart().await;
    let (x, y) = find_mine(&ann).await;
    ann.open(x, y).await;
    ann.restart().await;
    ann.call(pb::UseHintRequest::default()).await.unwrap();
    ann.step().await;
    let (x, y) = find_mine(&ann).await;
    for _ in 0..3 {
        ann.flag(x, y).await;
    }
    ann.solve().await;
    ann.restart().await;
    ann.step().await;
    ann.restart().await;
    ann.host(coop(), SMALL).await.clear(SMALL).await;

    let told = join_all([(); 4].map(|()| statistics(&ann, board)))
        .await
        .remove(0);
    let ends = Vec::from_iter(told.recent.iter().rev().map(pb::Game::end));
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
    let [
        pb::Tally {
            games,
            wins,
            avoidable_losses,
            streak,
            best_streak,
            ..
        },
    ] = told.tallies[..]
    else {
        panic!("{told:?}")
    };
    assert_eq!(
        [games, wins, avoidable_losses, streak, best_streak],
        [5, 3, 1, 0, 2]
    );
    let helped = &told.recent_wins[0];
    assert_eq!(
        (helped.unranked, helped.clicks, helped.bbbv_solved),
        (true, Some(helped.moves + 2), helped.bbbv)
    );
    assert!(
        told.best.is_sorted_by_key(|game| game.elapsed_ms)
            && told.best.iter().all(|game| !game.unranked)
    );
    let listed = ann
        .call(pb::ListGamesRequest {
            board: Some(board.into()),
            skip: 3,
        })
        .await
        .unwrap()
        .games;
    assert_eq!(
        Vec::from_iter(listed.iter().rev()),
        Vec::from_iter(&told.recent[..2])
    );
}

#[tokio::test]
async fn a_game_of_an_old_format_counts_without_its_clicks() {
    let db = Database::sqlite();
    std::fs::write(&db.location, crate::formats::FORMAT_1).unwrap();
    let (_server, client) = start(&db.location).await;
    let board = Options {
        lives: 10,
        ..coop()
    }
    .on(Preset::BEGINNER);
    let best = statistics(&client.with_token(Some("a".repeat(64))), board)
        .await
        .best
        .remove(0);
    assert!(
        best.bbbv > 0 && best.moves > 0 && best.clicks.is_none() && best.name == "ann",
        "{best:?}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_damaged_game_does_not_hold_up_those_after_it() {
    let db = Database::sqlite();
    let (_server, client) = start(&db.location).await;
    let board = Options {
        no_guess: true,
        starting_area: true,
        ..coop()
    }
    .on(Preset::EXPERT);
    let ann = client.host_random(board).await;
    ann.solve().await;
    db.run("UPDATE log SET steps = x'ff'");
    ann.restart().await;
    ann.solve().await;
    assert_eq!(statistics(&ann, board).await.recent.len(), 1);
}
