//! The daily board, at which each player has one attempt a day.

use sweepers_api::pb;
use sweepers_game::{Day, Phase};
use tonic::Code;

use crate::support::*;

on_every_database!(the_daily_board_counts_once_and_builds_a_streak);

async fn the_daily_board_counts_once_and_builds_a_streak(db: Database) {
    let (_server, client) = start(&db.location).await;

    let ann = client.with_new_token();
    let bob = client.with_new_token();
    assert!(!ann.daily().await.started);
    let ann = ann.join_daily("ann").await;
    let bob = bob.join_daily("bob").await;
    assert_ne!(ann.rows().await, bob.rows().await);
    assert_eq!(ann.view().await.phase(), Phase::Playing);
    let day = Day::at(now_ms()).number();

    // Both played on the four days before, except that Bob missed yesterday. Both also have an
    // attempt 40 days in the future, from when the server's clock was wrong.
    for days_ago in [-40, 1, 2, 3, 4] {
        db.run(&format!(
            "INSERT INTO dailies SELECT player, {day} - ({days_ago}), '' FROM players WHERE name = 'ann' OR {days_ago} <> 1"
        ));
    }
    db.run(&format!(
        "UPDATE players SET streak = 1, streak_day = {day} + 40"
    ));

    ann.solve().await;
    ann.leave().await;
    assert_eq!(ann.join_daily("").await.address(), ann.address());

    let table = format!("daily-{}", ann.daily().await.day);
    let replay = client
        .scores(&table, pb::Period::AllTime)
        .await
        .remove(0)
        .replay_id;
    let solution = bob.replay_end(&replay).await.solution().unwrap().figures();
    let figures = bob.daily().await;
    assert_eq!(solution.bbbv, figures.bbbv);
    assert_eq!(solution.openings, figures.openings);

    bob.play_to_end().await;
    for (player, cleared, streak) in [(&ann, true, 5), (&bob, false, 1)] {
        let daily = player.daily().await;
        assert_eq!(daily.result.unwrap().cleared, cleared);
        assert_eq!(daily.streak, streak);
    }

    // The daily tables are not listed among the others.
    let listed = client.call(pb::ListHighScoresRequest::default()).await;
    assert!(listed.unwrap().tables.is_empty());
}

#[tokio::test]
async fn an_attempt_stays_ranked_through_a_restart_and_ends_when_its_player_leaves() {
    let db = Database::sqlite();
    let (server, client) = start(&db.location).await;
    let ann = client.with_new_token().join_daily("ann").await;

    // The attempt's clock keeps running while the server is down.
    let before_stop = now_ms();
    server.stop().await;
    poll_until(async || now_ms() > before_stop + 500).await;

    let (_server, client) = start(&db.location).await;
    let ann = ann.connected_via(&client);
    let progress = ann.view().await.progress().clone();
    assert_eq!(progress.unranked(), pb::Unranked::Unspecified);
    assert!(progress.elapsed_ms >= 400, "{progress:?}");

    ann.leave().await;
    let result = ann.daily().await.result;
    assert_eq!(result.map(|result| result.cleared), Some(false));
}

#[tokio::test]
async fn an_attempt_at_another_day_than_today_is_refused() {
    let (_server, client) = start(":memory:").await;
    let ann = client.with_new_token();
    let day = Day::at(now_ms() - Day::MS).to_string();
    let request = pb::JoinDailyRequest {
        day: day.clone(),
        ..Default::default()
    };
    let late = ann.call(request).await;
    assert_refused(late, Code::FailedPrecondition, "WRONG_DAY");
    assert!(!ann.daily().await.started);
    let yesterday = ann
        .call(pb::GetDailyRequest { day: day.clone() })
        .await
        .unwrap();
    assert_eq!(yesterday.day, day);
    assert_eq!(yesterday.ends_in_ms, 0);
    assert_refused(
        ann.call(pb::GetDailyRequest { day: "soon".into() }).await,
        Code::InvalidArgument,
        "BAD_REQUEST",
    );
}
