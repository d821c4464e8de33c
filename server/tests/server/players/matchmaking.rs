//! Quick matches: finding an opponent, the penalty for walking out, ratings and the ladder.

use sweepers_api::{Client, pb, retry_delay};
use sweepers_game::{Day, Phase};
use tonic::Code;

use crate::support::*;

on_every_database!(
    a_race_changes_both_ratings_and_shows_in_both_profiles,
    walking_out_again_and_again_costs_a_growing_wait,
    the_ladder_lists_established_active_players_page_by_page,
);

/// The profile with this tag, as anybody may see it.
async fn profile_of(client: &Client, tag: &str) -> pb::GetProfileResponse {
    let request = pb::GetProfileRequest {
        tag: tag.to_owned(),
        ..Default::default()
    };
    client.without_token().call(request).await.unwrap()
}

async fn a_race_changes_both_ratings_and_shows_in_both_profiles(db: Database) {
    let (_server, client) = start(&db.location).await;
    let ann = client.with_new_token();
    let bob = client.with_new_token();
    let [winner, loser] = ann.pair_with(&bob).await;

    // Searching during a race leads back to that race.
    let search = ann.search("").await.unwrap();
    assert_eq!(ann.wait_for_match(search).await.address(), winner.address());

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

    let tag = bob.profile().await.tag;
    let seat = winner.view().await.me().unwrap().id;
    let shown = profile_of(&client, &format!("#{}", tag.to_uppercase())).await;
    let player = shown.profile.unwrap();
    let ratings = shown.ratings;
    assert_eq!(player.name, "bob");
    assert_eq!(player.rated_games, 1);
    assert_eq!(player.rated_wins, 0);
    assert_eq!(ratings, vec![player.rating]);
    assert_eq!((player.rating * 10.0).round(), 13_377.0);
    assert_eq!((player.deviation * 10.0).round(), 2_903.0);

    let by_seat = pb::GetProfileRequest {
        room: winner.current_room(),
        player_id: seat,
        ..Default::default()
    };
    let winner_profile = client.call(by_seat).await.unwrap().profile.unwrap();
    assert_eq!(winner_profile.rated_wins, 1);

    let request = pb::ListReplaysRequest {
        player_tag: tag,
        ..Default::default()
    };
    let games = client.call(request).await.unwrap().replays;
    assert_eq!(
        Vec::from_iter(games[0].results.iter().map(|result| result.rating_change)),
        [Some(162), Some(-162)]
    );
    assert_eq!(games[0].room, "");
}

async fn walking_out_again_and_again_costs_a_growing_wait(db: Database) {
    let (_server, client) = start(&db.location).await;
    let ann = client.with_new_token();
    let bob = client.with_new_token();

    // Walking out is leaving a race without a move. The first time is free.
    for _ in 0..2 {
        ann.pair_with(&bob).await[0].leave().await;
    }
    let wait_seconds = async || {
        let refusal = assert_refused(ann.search("").await, Code::FailedPrecondition, "TOO_SOON");
        retry_delay(&refusal).unwrap().as_secs()
    };
    assert!((1..=30).contains(&wait_seconds().await));

    // Skip the wait.
    db.run("UPDATE players SET walked_out_at = walked_out_at - 30000 WHERE walkouts > 0");
    ann.pair_with(&bob).await[0].leave().await;
    assert!((31..=60).contains(&wait_seconds().await));
    assert_eq!(ann.profile().await.rated_games, 0);
    assert!(bob.search("").await.is_ok());
}

#[tokio::test]
async fn searchers_see_each_other_and_nobody_meets_themselves_a_bot_or_one_who_has_gone() {
    let db = Database::sqlite();
    let (_server, client) = start(&db.location).await;
    let [ann, bob, cat, mut bot] = std::array::from_fn(|_| client.with_new_token());
    bot.join("bot", true).await.unwrap();
    assert_refused(bot.search("").await, Code::PermissionDenied, "BOT");
    ann.clone().join("ann", false).await.unwrap();

    // Ratings are stored in millionths. At 3000, Ann's is too high for her to be matched with Bob.
    db.run("UPDATE players SET rating = 3000000000");

    // Ann's second search replaces her first.
    let mut first = ann.search("").await.unwrap();
    let second = ann.search("").await.unwrap();
    let end = eventually(async || first.message().await.err()).await;
    assert_status(&end, Code::Aborted, "SEARCHING_ELSEWHERE");

    let mut search = bob.search("bob").await.unwrap();
    let update = search.message().await.unwrap().unwrap();
    assert_eq!(update.searching, 2);
    assert_eq!(update.others[0].name, "ann");
    assert_eq!(update.others[0].rating, 3_000);

    drop(second);
    while next_message(&mut search).await.searching > 1 {}
    let overview = client.call(pb::GetOverviewRequest {}).await.unwrap();
    assert_eq!(overview.searching, 1);

    let other = cat.search("cat").await.unwrap();
    assert_eq!(
        bob.wait_for_match(search).await.address(),
        cat.wait_for_match(other).await.address()
    );
}

#[tokio::test]
async fn a_race_that_a_kill_or_the_operator_cuts_short_is_unrated_and_frees_its_racers() {
    let db = Database::sqlite();
    let (server, client) = start(&db.location).await;
    let [ann, bob] = client
        .with_new_token()
        .pair_with(&client.with_new_token())
        .await;
    with_timeout(ann.follow().until(|view| view.phase() == Phase::Playing))
        .await
        .unwrap();
    server.stop().await;

    let (_server, client) = start(&db.location).await;
    let [ann, bob] = [ann, bob].map(|player| player.connected_via(&client));
    let second = ann.pair_with(&bob).await;
    assert_eq!(ann.view().await.phase(), Phase::Lost);
    assert_eq!(ann.profile().await.rated_games, 0);

    second[0]
        .as_admin()
        .call(pb::CloseRoomRequest::default())
        .await
        .unwrap();
    assert_ne!(ann.pair_with(&bob).await[0].address(), second[0].address());
}

async fn the_ladder_lists_established_active_players_page_by_page(db: Database) {
    let (_server, client) = start(&db.location).await;
    let now = now_ms();

    // A player is on the ladder until `ladder_until`, which has passed for b and is unset for d.
    for (key, rating, ladder_until) in [
        ('a', 1_400, now + Day::MS),
        ('b', 1_900, now - 1),
        ('c', 1_600, now + Day::MS),
        ('d', 2_000, 0),
        ('e', 1_600, now + Day::MS),
    ] {
        let key = key.to_string().repeat(32);
        db.run(&format!(
            "INSERT INTO players (player, name, bot, rating, deviation, rated_at, ladder_until)
             VALUES ('{key}', '{rating}', 0, {rating}000000, 60000000, {}, {ladder_until})",
            now - 10 * Day::MS
        ));
    }

    let mut listed = Vec::new();
    let mut page_token = String::new();
    for _ in 0..2 {
        let request = pb::ListLadderRequest {
            page_size: 2,
            page_token,
        };
        let page = client.call(request).await.unwrap();
        listed.extend(
            page.players
                .into_iter()
                .map(|player| (player.rank, player.tag, player.deviation.round())),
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

    // Rank 0 means that the player is not on the ladder.
    for (tag, rank) in [("a", 3), ("b", 0), ("d", 0), ("e", 1)] {
        let shown = profile_of(&client, &tag.repeat(8)).await;
        assert_eq!(shown.profile.unwrap().rank, rank);
    }
    let nobody = pb::GetProfileRequest {
        tag: "0".repeat(8),
        ..Default::default()
    };
    assert_refused(client.call(nobody).await, Code::NotFound, "NO_SUCH_PLAYER");
}

#[tokio::test]
async fn a_clock_that_is_set_back_bars_nobody_from_searching() {
    let db = Database::sqlite();
    let (_server, client) = start(&db.location).await;
    let ann = client.with_new_token();
    ann.call(pb::SetNameRequest { name: "ann".into() })
        .await
        .unwrap();
    db.run(&format!(
        "UPDATE players SET walkouts = 1, walked_out_at = {}",
        now_ms() + 30 * 60 * 1_000
    ));
    assert!(ann.search("").await.is_ok());
}
