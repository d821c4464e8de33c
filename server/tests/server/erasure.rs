//! Forgetting a player.

use sweepers_api::{Client, pb};
use sweepers_game::{Options, Phase, Preset, RoomName};
use tonic::Code;

use crate::support::*;

on_every_database!(
    a_forgotten_player_is_in_no_row_and_shared_games_stay,
    games_from_before_the_upgrade_are_erased_too
);

const NAME: &str = "Quillon";

/// Plays alone, in a team, and in the lobby. Returns the player, and the partner in the team's room.
async fn live_a_little(client: &Client) -> (Client, Client) {
    let (player, beginner) = (
        client.newcomer(),
        Options {
            no_guess: true,
            starting_area: true,
            ..coop()
        }
        .on(Preset::INTERMEDIATE),
    );
    let mut lobby = player.clone();
    lobby.join(NAME, false).await.unwrap();
    lobby.say("Quillon is in the lobby").await.unwrap();
    let mut rooms = Vec::new();
    for _ in 0..2 {
        let mut room = player.clone();
        room.create(pb::CreateRoomRequest {
            settings: Some(beginner.into()),
            ..Default::default()
        })
        .await
        .unwrap();
        room.join(NAME, false).await.unwrap();
        rooms.push(room);
    }
    let bob = rooms[1].guest("bob").await;
    let view = bob.view().await;
    let (x, y) = view.size().xy(view
        .size()
        .cells()
        .find(|&cell| view.tile(cell).can_open())
        .unwrap());
    bob.call(pb::FlagRequest {
        x,
        y,
        mark: pb::Mark::Question.into(),
        ..Default::default()
    })
    .await
    .unwrap();
    rooms[1].say("Quillon was here").await.unwrap();
    for room in &rooms {
        room.solve().await;
    }
    // The next stage's checkpoint has their name in its log alone.
    rooms[1].leave().await;
    bob.restart().await;
    (player, bob)
}

async fn assert_is_forgotten(db: &Database, player: &Client, bob: &Client) {
    let tag = player.profile().await.tag;
    assert!(db.holds(NAME) && db.holds(&tag));
    player.call(pb::ForgetRequest {}).await.unwrap();
    eventually(async || (db.count("erasures") == 0).then_some(())).await;
    assert!(!db.holds(NAME) && !db.holds(&tag));

    let replays = bob.replays().await;
    let names = Vec::from_iter(
        replays[0]
            .members
            .iter()
            .map(|it| (it.name.as_str(), it.tag.len())),
    );
    assert_eq!(
        (names, db.count("replays")),
        (vec![("former player", 0), ("bob", 8)], 1)
    );
    assert_eq!(
        bob.replay(&replays[0].id)
            .await
            .unwrap()
            .pop()
            .unwrap()
            .phase(),
        Phase::Cleared
    );
    let tables = bob
        .call(pb::ListHighScoresRequest::default())
        .await
        .unwrap()
        .tables;
    assert_eq!(tables, ["team-intermediate-no-guess-starting-area"]);
    assert!(!format!("{:?}{:?}", bob.look().await, player.look().await).contains(NAME));
    assert_eq!(
        (
            player.profile().await.name.as_str(),
            player.replays().await.len()
        ),
        ("", 0)
    );
}

async fn a_forgotten_player_is_in_no_row_and_shared_games_stay(db: Database) {
    let (_server, client) = start(&db.location).await;
    let (player, bob) = live_a_little(&client).await;
    let daily = player.join_daily(NAME).await;
    daily.solve().await;
    assert_is_forgotten(&db, &player, &bob).await;
    assert_refused(daily.look().await, Code::NotFound, "NO_SUCH_ROOM");
    assert!(
        !player
            .call(pb::GetDailyRequest::default())
            .await
            .unwrap()
            .started
    );
}

async fn games_from_before_the_upgrade_are_erased_too(db: Database) {
    let (server, client) = start(&db.location).await;
    let (player, bob) = live_a_little(&client).await;
    server.stop().await;
    db.go_back_to_format_3();
    let (_server, client) = start(&db.location).await;
    assert_is_forgotten(
        &db,
        &client.with_token(player.token().map(str::to_owned)),
        &bob.through(&client),
    )
    .await;
}

#[tokio::test]
async fn erasing_a_racer_gives_the_race_to_the_other_and_spares_a_room_that_they_only_visited() {
    let (_server, client) = start(":memory:").await;
    let mut room = client.newcomer();
    room.create(pb::CreateRoomRequest {
        room: "empty".into(),
        ..Default::default()
    })
    .await
    .unwrap();
    let [ann, bob] = client.newcomer().pair_with(&client.newcomer()).await;
    ann.in_room(RoomName::new("empty").unwrap())
        .join("ann", false)
        .await
        .unwrap();
    soon(bob.follow().until(|view| view.phase() == Phase::Playing))
        .await
        .unwrap();
    client
        .operator()
        .call(pb::ErasePlayerRequest {
            tag: ann.profile().await.tag,
        })
        .await
        .unwrap();
    eventually(async || (bob.profile().await.rated_wins == 1).then_some(())).await;
    eventually(async || room.look().await.unwrap().players.is_empty().then_some(())).await;
    assert_eq!(ann.profile().await.rated_games, 0);
}

#[tokio::test]
async fn after_an_erasure_neither_the_file_nor_its_log_holds_the_player() {
    let db = Database::sqlite();
    let (server, client) = start(&db.location).await;
    let (player, _) = live_a_little(&client).await;
    server.stop().await;
    let (_server, client) = start(&db.location).await;
    assert!(db.files_hold(NAME));
    client
        .with_token(player.token().map(str::to_owned))
        .call(pb::ForgetRequest {})
        .await
        .unwrap();
    eventually(async || (!db.files_hold(NAME)).then_some(())).await;
}

#[tokio::test]
async fn an_erasure_ends_a_search() {
    let (_server, client) = start(":memory:").await;
    let player = client.newcomer();
    let mut search = player.search(NAME).await.unwrap();
    player.call(pb::ForgetRequest {}).await.unwrap();
    let end = eventually(async || search.message().await.err()).await;
    assert_refused(Err::<(), _>(end), Code::Aborted, "ERASED");
    assert!(
        client
            .newcomer()
            .search("bob")
            .await
            .unwrap()
            .message()
            .await
            .unwrap()
            .unwrap()
            .others
            .is_empty()
    );
}
