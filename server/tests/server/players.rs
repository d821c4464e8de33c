//! Quick matches, ratings, the ladder and the daily board.

use sweepers_api::{Client, pb, retry_delay};
use sweepers_game::{Day, Phase};
use tonic::Code;

use crate::support::*;

on_every_database!(
    a_race_changes_both_ratings_and_shows_in_both_profiles,
    walking_out_again_and_again_costs_a_growing_wait,
    the_ladder_has_the_settled_and_active_page_by_page,
    the_daily_board_counts_once_and_builds_a_streak,
);

fn now_ms() -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64
}

async fn profile_of(client: &Client, tag: &str) -> pb::GetProfileResponse {
    client
        .stranger()
        .call(pb::GetProfileRequest {
            tag: tag.to_owned(),
            ..Default::default()
        })
        .await
        .unwrap()
}

async fn a_race_changes_both_ratings_and_shows_in_both_profiles(db: Database) {
    let (_server, client) = start(&db.location).await;
    let (ann, bob) = (client.newcomer(), client.newcomer());
    let [winner, loser] = ann.pair_with(&bob).await;
    assert_eq!(
        ann.found(ann.search("").await.unwrap()).await.address(),
        winner.address()
    );
    winner.solve().await;
    assert_eq!(
        loser.view().await.me().unwrap().rating,
        Some(pb::RaceRating {
            before: 1_500,
            change: Some(-162),
            provisional: true
        })
    );
    loser.leave().await;

    let (tag, seat) = (
        bob.profile().await.tag,
        winner.view().await.me().unwrap().id,
    );
    let shown = profile_of(&client, &format!("#{}", tag.to_uppercase())).await;
    let (player, ratings) = (shown.profile.unwrap(), shown.ratings);
    assert_eq!(
        (
            player.name.as_str(),
            player.rated_games,
            player.rated_wins,
            ratings
        ),
        ("bob", 1, 0, vec![player.rating])
    );
    assert_eq!(
        (
            (player.rating * 10.0).round(),
            (player.deviation * 10.0).round()
        ),
        (13_377.0, 2_903.0)
    );
    let by_seat = pb::GetProfileRequest {
        room: winner.address().room().unwrap().to_string(),
        player_id: seat,
        ..Default::default()
    };
    assert_eq!(
        client
            .call(by_seat)
            .await
            .unwrap()
            .profile
            .unwrap()
            .rated_wins,
        1
    );
    let games = client
        .call(pb::ListReplaysRequest {
            player_tag: tag,
            ..Default::default()
        })
        .await
        .unwrap()
        .replays;
    assert_eq!(
        Vec::from_iter(games[0].results.iter().map(|it| it.rating_change)),
        [Some(162), Some(-162)]
    );
    assert_eq!(games[0].room, "");
}

async fn walking_out_again_and_again_costs_a_growing_wait(db: Database) {
    let (_server, client) = start(&db.location).await;
    let (ann, bob) = (client.newcomer(), client.newcomer());
    for _ in 0..2 {
        ann.pair_with(&bob).await[0].leave().await;
    }
    let wait = async || {
        retry_delay(&assert_refused(
            ann.search("").await,
            Code::FailedPrecondition,
            "TOO_SOON",
        ))
        .unwrap()
        .as_secs()
    };
    assert!((1..=30).contains(&wait().await));
    db.run("UPDATE players SET walked_out_at = walked_out_at - 30000 WHERE walkouts > 0");
    ann.pair_with(&bob).await[0].leave().await;
    assert!((31..=60).contains(&wait().await));
    assert_eq!(
        (
            ann.profile().await.rated_games,
            bob.search("").await.is_ok()
        ),
        (0, true)
    );
}

#[tokio::test]
async fn searchers_see_each_other_and_nobody_meets_themselves_a_bot_or_one_who_has_gone() {
    let db = Database::sqlite();
    let (_server, client) = start(&db.location).await;
    let [ann, bob, cy, mut bot] = [(); 4].map(|()| client.newcomer());
    bot.join("bot", true).await.unwrap();
    assert_refused(bot.search("").await, Code::PermissionDenied, "BOT");
    ann.clone().join("ann", false).await.unwrap();
    db.run("UPDATE players SET rating = 3000000000");

    let (mut first, second) = (ann.search("").await.unwrap(), ann.search("").await.unwrap());
    let ended = async {
        loop {
            first.message().await?;
        }
    };
    assert_refused::<()>(soon(ended).await, Code::Aborted, "SEARCHING_ELSEWHERE");
    let mut search = bob.search("bob").await.unwrap();
    let told = search.message().await.unwrap().unwrap();
    assert_eq!(
        (
            told.searching,
            told.others[0].name.as_str(),
            told.others[0].rating
        ),
        (2, "ann", 3_000)
    );
    drop(second);
    while soon(search.message()).await.unwrap().unwrap().searching > 1 {}
    assert_eq!(
        client
            .call(pb::GetOverviewRequest {})
            .await
            .unwrap()
            .searching,
        1
    );
    let other = cy.search("cy").await.unwrap();
    assert_eq!(
        bob.found(search).await.address(),
        cy.found(other).await.address()
    );
}

#[tokio::test]
async fn a_race_that_a_kill_or_the_operator_cuts_short_is_unrated_and_frees_its_racers() {
    let db = Database::sqlite();
    let (server, client) = start(&db.location).await;
    let [ann, bob] = client.newcomer().pair_with(&client.newcomer()).await;
    soon(ann.follow().until(|view| view.phase() == Phase::Playing))
        .await
        .unwrap();
    server.stop().await;

    let (_server, client) = start(&db.location).await;
    let [ann, bob] = [ann, bob].map(|it| it.through(&client));
    let second = ann.pair_with(&bob).await;
    assert_eq!(
        (ann.view().await.phase(), ann.profile().await.rated_games),
        (Phase::Lost, 0)
    );
    second[0]
        .operator()
        .call(pb::CloseRoomRequest::default())
        .await
        .unwrap();
    assert_ne!(ann.pair_with(&bob).await[0].address(), second[0].address());
}

async fn the_ladder_has_the_settled_and_active_page_by_page(db: Database) {
    let (_server, client) = start(&db.location).await;
    let now = now_ms();
    for (key, rating, until) in [
        ('a', 1_400, now + Day::MS),
        ('b', 1_900, now - 1),
        ('c', 1_600, now + Day::MS),
        ('d', 2_000, 0),
        ('e', 1_600, now + Day::MS),
    ] {
        let key = key.to_string().repeat(32);
        db.run(&format!(
            "INSERT INTO players (player, name, bot, rating, deviation, rated_at, ladder_until)
             VALUES ('{key}', '{rating}', 0, {rating}000000, 60000000, {}, {until})",
            now - 10 * Day::MS
        ));
    }
    let (mut listed, mut page_token) = (Vec::new(), String::new());
    for _ in 0..2 {
        let page = client
            .call(pb::ListLadderRequest {
                page_size: 2,
                page_token,
            })
            .await
            .unwrap();
        listed.extend(
            page.players
                .into_iter()
                .map(|it| (it.rank, it.tag, it.deviation.round())),
        );
        page_token = page.next_page_token;
    }
    assert_eq!(
        listed,
        [
            (1, "e".repeat(8), 68.0),
            (2, "c".repeat(8), 68.0),
            (3, "a".repeat(8), 68.0)
        ]
    );
    assert_eq!(page_token, "");
    for (tag, rank) in [("a", 3), ("b", 0), ("d", 0), ("e", 1)] {
        assert_eq!(
            profile_of(&client, &tag.repeat(8))
                .await
                .profile
                .unwrap()
                .rank,
            rank
        );
    }
    let nobody = pb::GetProfileRequest {
        tag: "0".repeat(8),
        ..Default::default()
    };
    assert_refused(client.call(nobody).await, Code::NotFound, "NO_SUCH_PLAYER");
}

async fn the_daily_board_counts_once_and_builds_a_streak(db: Database) {
    let (_server, client) = start(&db.location).await;
    let today = async |player: &Client| player.call(pb::GetDailyRequest::default()).await.unwrap();
    let (ann, bob) = (client.newcomer(), client.newcomer());
    assert!(!today(&ann).await.started);
    let (ann, bob) = (ann.join_daily("ann").await, bob.join_daily("bob").await);
    assert_ne!(ann.rows().await, bob.rows().await);
    assert_eq!(ann.view().await.phase(), Phase::Playing);
    let day = Day::at(now_ms()).number();
    // Bob has missed yesterday. Both have a try from a day when the server's clock was far ahead.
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
    let table = format!("daily-{}", today(&ann).await.day);
    let replay = client
        .scores(&table, pb::Period::AllTime)
        .await
        .remove(0)
        .replay_id;
    let solution = bob
        .replay(&replay)
        .await
        .unwrap()
        .pop()
        .unwrap()
        .solution()
        .unwrap()
        .figures();
    let figures = today(&bob).await;
    assert_eq!(
        (solution.bbbv, solution.openings),
        (figures.bbbv, figures.openings)
    );
    bob.plough().await;
    for (player, expected) in [(&ann, (true, 5)), (&bob, (false, 1))] {
        let today = today(player).await;
        assert_eq!((today.result.unwrap().cleared, today.streak), expected);
    }
    assert!(
        client
            .call(pb::ListHighScoresRequest::default())
            .await
            .unwrap()
            .tables
            .is_empty()
    );
}

#[tokio::test]
async fn a_try_stays_ranked_through_a_stop_of_the_server_and_ends_when_its_player_leaves() {
    let db = Database::sqlite();
    let (server, client) = start(&db.location).await;
    let ann = client.newcomer().join_daily("ann").await;
    let before_stop = now_ms();
    server.stop().await;
    eventually(async || (now_ms() > before_stop + 500).then_some(())).await;

    let (_server, client) = start(&db.location).await;
    let ann = ann.through(&client);
    let progress = ann.view().await.progress().clone();
    assert_eq!(progress.unranked(), pb::Unranked::Unspecified);
    assert!(progress.elapsed_ms >= 400, "{progress:?}");

    ann.leave().await;
    let result = ann
        .call(pb::GetDailyRequest::default())
        .await
        .unwrap()
        .result;
    assert_eq!(result.map(|result| result.cleared), Some(false));
}

#[tokio::test]
async fn a_try_is_never_begun_on_another_day_than_the_one_that_was_meant() {
    let (_server, client) = start(":memory:").await;
    let ann = client.newcomer();
    let day = Day::at(now_ms() - Day::MS).to_string();
    let late = ann
        .call(pb::JoinDailyRequest {
            day: day.clone(),
            ..Default::default()
        })
        .await;
    assert_refused(late, Code::FailedPrecondition, "WRONG_DAY");
    assert!(
        !ann.call(pb::GetDailyRequest::default())
            .await
            .unwrap()
            .started
    );
    let yesterday = ann
        .call(pb::GetDailyRequest { day: day.clone() })
        .await
        .unwrap();
    assert_eq!((yesterday.day, yesterday.ends_in_ms), (day, 0));
    assert_refused(
        ann.call(pb::GetDailyRequest { day: "soon".into() }).await,
        Code::InvalidArgument,
        "BAD_REQUEST",
    );
}

#[tokio::test]
async fn a_clock_that_is_set_back_bars_nobody_from_searching() {
    let db = Database::sqlite();
    let (_server, client) = start(&db.location).await;
    let ann = client.newcomer();
    ann.call(pb::SetNameRequest { name: "ann".into() })
        .await
        .unwrap();
    db.run(&format!(
        "UPDATE players SET walkouts = 1, walked_out_at = {}",
        now_ms() + 30 * 60 * 1_000
    ));
    assert!(ann.search("").await.is_ok());
}
