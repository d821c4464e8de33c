//! Erasing a player, at their own request or the operator's, removes them from the database.

use sweepers_api::{Client, pb};
use sweepers_game::{Phase, Preset};
use tonic::Code;

use crate::support::*;

on_every_database!(
    a_forgotten_player_is_in_no_row_and_shared_games_stay,
    games_from_before_the_upgrade_are_erased_too
);

/// A name that cannot occur in the database by chance.
const NAME: &str = "Quillon";

/// Makes a player called [`NAME`], who chats in the lobby and wins one game alone and one with Bob.
/// Returns that player, and Bob in the room where they played together.
async fn play_some_games(client: &Client) -> (Client, Client) {
    let player = client.with_new_token();
    // On the other presets, a random board is now and then too easy to be ranked.
    let board = no_guess_coop(Preset::ARENA);
    let mut lobby = player.clone();
    lobby.join(NAME, false).await.unwrap();
    lobby.say("Quillon is in the lobby").await.unwrap();

    let mut rooms = Vec::new();
    for _ in 0..2 {
        let mut room = player.clone();
        let request = pb::CreateRoomRequest {
            settings: Some(board.into()),
            ..Default::default()
        };
        room.create(request).await.unwrap();
        room.join(NAME, false).await.unwrap();
        rooms.push(room);
    }

    // Bob makes one move in the second room, so that its game counts as a team game.
    let bob = rooms[1].add_player("bob").await;
    let (x, y) = first_openable_cell(&bob.view().await);
    let request = pb::FlagRequest {
        x,
        y,
        mark: pb::Mark::Question.into(),
        ..Default::default()
    };
    bob.call(request).await.unwrap();
    rooms[1].say("Quillon was here").await.unwrap();
    for room in &rooms {
        room.solve().await;
        let progress = room.look().await.unwrap().progress.unwrap();
        assert_eq!(progress.unranked(), pb::Unranked::Unspecified);
    }

    // The player leaves before the next stage, so its checkpoint has their name only in the room's
    // log.
    rooms[1].leave().await;
    bob.restart().await;
    (player, bob)
}

/// Erases the player from `play_some_games`. Checks that no trace is left, and that Bob keeps their
/// shared game.
async fn assert_is_forgotten(db: &Database, player: &Client, bob: &Client) {
    let tag = player.profile().await.tag;
    assert!(db.contains_text(NAME));
    assert!(db.contains_text(&tag));
    player.forget().await;
    poll_until(async || db.count("erasures") == 0).await;
    assert!(!db.contains_text(NAME));
    assert!(!db.contains_text(&tag));

    let replays = bob.replays().await;
    let names_and_tag_lengths: Vec<_> = replays[0]
        .members
        .iter()
        .map(|member| (member.name.as_str(), member.tag.len()))
        .collect();
    assert_eq!(
        names_and_tag_lengths,
        vec![("former player", 0), ("bob", 8)]
    );
    assert_eq!(db.count("replays"), 1);
    assert_eq!(bob.replay_end(&replays[0].id).await.phase(), Phase::Cleared);
    let tables = bob
        .call(pb::ListHighScoresRequest::default())
        .await
        .unwrap()
        .tables;
    assert_eq!(tables, ["team-arena-no-guess-starting-area"]);
    assert!(!format!("{:?}{:?}", bob.look().await, player.look().await).contains(NAME));
    assert_eq!(player.profile().await.name, "");
    assert_eq!(player.replays().await.len(), 0);
}

async fn a_forgotten_player_is_in_no_row_and_shared_games_stay(db: Database) {
    let (_server, client) = start(&db.location).await;
    let (player, bob) = play_some_games(&client).await;
    let daily = player.join_daily(NAME).await;
    daily.solve().await;
    assert_is_forgotten(&db, &player, &bob).await;
    assert_refused(daily.look().await, Code::NotFound, "NO_SUCH_ROOM");
    assert!(!player.daily().await.started);
}

async fn games_from_before_the_upgrade_are_erased_too(db: Database) {
    let (server, client) = start(&db.location).await;
    let (player, bob) = play_some_games(&client).await;
    server.stop().await;
    db.downgrade_to_format_3();
    let (_server, client) = start(&db.location).await;
    assert_is_forgotten(
        &db,
        &client.with_token_of(&player),
        &bob.connected_via(&client),
    )
    .await;
}

#[tokio::test]
async fn erasing_a_racer_gives_the_race_to_the_other_and_spares_a_room_that_they_only_visited() {
    let (_server, client) = start(":memory:").await;
    let mut room = client.with_new_token();
    let request = pb::CreateRoomRequest {
        room: "empty".into(),
        ..Default::default()
    };
    room.create(request).await.unwrap();
    let [ann, bob] = client
        .with_new_token()
        .pair_with(&client.with_new_token())
        .await;
    ann.in_room(room_name("empty"))
        .join("ann", false)
        .await
        .unwrap();
    with_timeout(bob.follow().until(|view| view.phase() == Phase::Playing))
        .await
        .unwrap();

    let request = pb::ErasePlayerRequest {
        tag: ann.profile().await.tag,
    };
    client.as_admin().call(request).await.unwrap();
    poll_until(async || bob.profile().await.rated_wins == 1).await;
    poll_until(async || room.look().await.unwrap().players.is_empty()).await;
    assert_eq!(ann.profile().await.rated_games, 0);
}

#[tokio::test]
async fn after_an_erasure_neither_the_file_nor_its_log_holds_the_player() {
    let db = Database::sqlite();
    let (server, client) = start(&db.location).await;
    let (player, _) = play_some_games(&client).await;
    server.stop().await;
    let (_server, client) = start(&db.location).await;
    assert!(db.files_contain_text(NAME));
    client.with_token_of(&player).forget().await;
    poll_until(async || !db.files_contain_text(NAME)).await;
}

#[tokio::test]
async fn an_erasure_ends_a_search() {
    let (_server, client) = start(":memory:").await;
    let player = client.with_new_token();
    let mut search = player.search(NAME).await.unwrap();
    player.forget().await;
    let end = eventually(async || search.message().await.err()).await;
    assert_status(&end, Code::Aborted, "ERASED");
    let mut later_search = client.with_new_token().search("bob").await.unwrap();
    assert!(next_message(&mut later_search).await.others.is_empty());
}
