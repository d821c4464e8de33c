//! Tests of what a party needs: the table, the projector, order in the chat, rematches and challenges.

use sweepers_api::{Address, Client, pb};
use sweepers_core::frontend::Frontend;
use sweepers_core::games::challenge;
use sweepers_core::replay::Replay;
use sweepers_game::{Mode, Options, Preset, RoomName};
use sweepers_server::Server;

use crate::client::{TestClient, with_timeout};
use crate::platform::{MemoryPlatform, start_server};
use crate::players::{at_home, solve};

/// Creates a room that waits for its host, whose screen has 80 columns and 24 rows.
async fn host(server: &Server, options: Options) -> (TestClient, Client) {
    let context = MemoryPlatform::new("ann", server).context();
    let mut room = context
        .client(&Address::from(server.address()).into())
        .unwrap();
    let request = pb::CreateRoomRequest {
        room: "friday".to_owned(),
        settings: Some(
            Options {
                wait_for_host: true,
                ..options
            }
            .into(),
        ),
        ..Default::default()
    };
    room.create(request).await.unwrap();
    let entry = context.join_remote(room.address()).await.unwrap();
    let screen = TestClient::open(80, 24, async |mut ui| ui.play(entry).await);
    (screen, room)
}

async fn guest(room: &Client, name: &str) -> Client {
    let mut guest = room.with_token(None);
    guest.join(name, false).await.unwrap();
    guest
}

async fn say(player: &Client, text: &str) {
    let request = pb::SayRequest {
        text: text.to_owned(),
        ..Default::default()
    };
    player.call(request).await.unwrap();
}

fn race() -> Options {
    Options {
        finish_ms: 5_000,
        ..Options::suggested(Mode::Race)
    }
    .on(Preset::BEGINNER)
}

#[tokio::test(flavor = "multi_thread")]
async fn twelve_race_before_a_projector_and_all_are_in_the_results_the_table_and_the_replay() {
    let server = start_server().await;
    let (mut ann, room) = host(&server, race()).await;
    let mut guests = Vec::new();
    for number in 1..12 {
        guests.push(guest(&room, &format!("guest-{number}")).await);
    }
    let platform = MemoryPlatform::new("wall", &server);
    let entry = platform.context().watch(room.address()).await.unwrap();
    let mut projector = TestClient::open(120, 35, async |mut ui| ui.show_projector(entry).await);
    projector
        .shows("/room/friday")
        .await
        .shows("guest-11")
        .await;

    ann.shows("12 players")
        .await
        .type_in("c")
        .choose("Show the racers' boards")
        .await;
    ann.type_in("\n").shows("Space open").await.type_in("p");
    projector.shows("Paused by ann").await;
    ann.shows("Paused by ann").await.type_in("p");
    // Only the wall has a name and a percentage side by side.
    projector.shows("guest-11 0%").await;
    solve(&guests[10]).await;
    solve(&guests[2]).await;
    projector
        .shows("After 1 game")
        .await
        .shows(" 1 guest-11")
        .await;
    ann.shows("1 guest-11").await.shows("3 guest-10").await;
    ann.type_in("T")
        .shows("The table, after 1 game")
        .await
        .shows("+12")
        .await
        .type_in("q");

    let replays = room.call(pb::ListReplaysRequest {
        room: "friday".into(),
        ..Default::default()
    });
    let id = replays.await.unwrap().replays.remove(0).id;
    let replay = Replay::fetch(&*platform, &room, &id, None).await.unwrap();
    let context = platform.context();
    let mut viewer = TestClient::open(120, 35, async move |mut ui| {
        ui.show_replay(replay, &context).await
    });
    viewer
        .shows("guest-11 1st")
        .await
        .shows("guest-3 2nd")
        .await;

    // The whole party can go on to Flags, which has two seats by default.
    ann.shows("Results")
        .await
        .type_in("c")
        .choose("Change the rules")
        .await;
    ann.shows("Enter apply")
        .await
        .type_in(" ")
        .shows("flags")
        .await
        .type_in("\n");
    projector.shows("flags").await;
    ann.type_in("c")
        .choose("Reset the table")
        .await
        .choose("Reset it")
        .await;
    let mut feed = room.follow();
    let is_reset = feed.until(|view| view.table().is_none_or(|table| table.games == 0));
    with_timeout(is_reset).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn chat_outlasts_joins_and_its_author_can_be_reported_and_muted() {
    let server = start_server().await;
    let (mut ann, room) = host(&server, race()).await;
    let bob = guest(&room, "bob").await;
    say(&bob, "rubbish").await;
    for number in 0..16 {
        let passer_by = guest(&room, &format!("guest-{number}")).await;
        passer_by.call(pb::LeaveRequest::default()).await.unwrap();
    }
    ann.shows("bob: rubbish")
        .await
        .type_in("!")
        .shows("which line")
        .await
        .type_in("\n");
    ann.choose("Report this line")
        .await
        .shows("is reported")
        .await;
    ann.type_in("c")
        .choose("Mute a player")
        .await
        .shows("whom")
        .await
        .type_in("\n");
    let mut feed = bob.follow();
    let is_muted = feed.until(|view| view.me().is_some_and(|me| me.muted));
    with_timeout(is_muted).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rematch_is_offered_seen_and_played_unrated() {
    let server = start_server().await;
    let (mut ann, ann_client) = at_home("ann", &server);
    let (mut bob, _) = at_home("bob", &server);
    ann.choose("Quick match").await;
    bob.choose("Quick match").await.shows("Space open").await;
    let profile = ann_client.call(pb::FindMatchRequest::default());
    let room = profile
        .await
        .unwrap()
        .message()
        .await
        .unwrap()
        .unwrap()
        .room;
    solve(&ann_client.in_room(RoomName::new(&room).unwrap())).await;

    bob.shows("Enter rematch").await.type_in("\n");
    ann.shows("bob offers a rematch").await.type_in("\n");
    bob.shows("Get ready").await.shows("unranked").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_solo_win_on_a_server_becomes_a_challenge_that_a_friend_plays() {
    let server = start_server().await;
    let options = Options {
        no_guess: true,
        starting_area: true,
        ..Options::solo()
    };
    let (mut ann, room) = host(&server, options.on(Preset::BEGINNER)).await;
    ann.shows("Waiting").await.type_in("\n");
    solve(&room).await;
    ann.shows("u challenge")
        .await
        .type_in("u")
        .shows("sweepers challenge")
        .await;

    let id = room
        .call(pb::ListReplaysRequest::default())
        .await
        .unwrap()
        .replays
        .remove(0)
        .id;
    let context = MemoryPlatform::new("bob", &server).context();
    let client = context
        .client(&Address::from(server.address()).into())
        .unwrap();
    let entry = challenge::accept(&context, &client, &id).await.unwrap();
    let own_room = entry.client.clone();
    let mut bob = TestClient::open(80, 24, async |mut ui| ui.play(entry).await);
    bob.shows("The time to beat is").await;
    solve(&own_room).await;
    bob.shows("Cleared in").await.shows("challenge's").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn people_in_the_world_see_each_other_before_they_dig_and_can_talk() {
    let server = start_server().await;
    let mut players = [at_home("ann", &server).0, at_home("bob", &server).0];
    for player in &mut players {
        player
            .choose("World")
            .await
            .shows("You get 1 point")
            .await
            .type_in(" ");
    }
    let [ann, bob] = &mut players;
    ann.shows("Enter chat").await.type_in("\nhello\n");
    // Her own line would replace the ping on the status line, if both reached her together.
    ann.shows("> ann: hello").await;
    bob.shows("> ann: hello").await.type_in("x");
    ann.shows("bob points at").await;
}
