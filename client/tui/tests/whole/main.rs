//! Tests of whole clients, which draw on test backends and talk to a real server in the same
//! process. This file covers rooms, hosting, the archive and line mode.
#![allow(clippy::unwrap_used)]

mod client;
mod coach;
mod evening;
mod platform;
mod players;
mod world;

use std::time::Duration;

use sweepers_api::{Client, View, pb};
use sweepers_core::context::ServerRef;
use sweepers_core::frontend::Frontend;
use sweepers_core::games::hosting::HostedGame;
use sweepers_core::line::{Console, Streams};
use sweepers_core::platform::{LocalServer, Platform};
use sweepers_core::room::invitation::ListenAddrs;
use sweepers_core::room::plan::RoomPlan;
use sweepers_game::{Options, Phase, Preset, RoomName};
use tokio::io::AsyncReadExt;

use client::{TestClient, skip_time, with_timeout};
use platform::{MemoryPlatform, start_server};

/// A board with three mines and 17 safe cells.
const SMALL_BOARD: [&str; 4] = ["...*.", ".....", ".....", "*..*."];

/// Creates the room "friday" on [`SMALL_BOARD`], and returns its host's connection.
async fn small_room(server: &sweepers_server::Server, options: Options) -> Client {
    let mut client = Client::new(&server.address().into(), None).unwrap();
    client
        .create(pb::CreateRoomRequest {
            room: "friday".to_owned(),
            layout: SMALL_BOARD.map(str::to_owned).to_vec(),
            settings: Some(options.into()),
            ..Default::default()
        })
        .await
        .unwrap();
    client
}

/// Opens the mine in the top row of [`SMALL_BOARD`].
async fn hit_mine(player: &Client) {
    let request = pb::OpenCellRequest {
        x: 3,
        y: 0,
        ..Default::default()
    };
    let reply = player.call(request).await.unwrap();
    assert_eq!(reply.outcome(), pb::Outcome::Mine);
}

#[tokio::test(flavor = "multi_thread")]
async fn two_screens_with_their_own_identities_and_sizes_play_each_other() {
    let server = start_server().await;
    let room = small_room(
        &server,
        Options {
            stages: 1,
            ..Options::default()
        },
    )
    .await;
    let mut ann = TestClient::start_screen(80, 24, MemoryPlatform::new("ann", &server).context());
    let mut bob = TestClient::start_screen(200, 50, MemoryPlatform::new("bob", &server).context());
    for player in [&mut ann, &mut bob] {
        player.choose("Join").await.shows("Type or paste").await;
        player
            .type_in(&format!("sweepers join {}\n", room.address()))
            .shows("safe 17")
            .await;
    }
    // H, J, K and L jump to the edges of this board, h, j, k and l step, and Space opens a cell.
    ann.type_in("HK ");
    bob.shows("safe 8").await.type_in("tnice\nLK j j j Hl l ");
    ann.shows("bob: nice")
        .await
        .shows("safe 2")
        .await
        .type_in("jlll ");
    bob.shows("safe 1 ").await.type_in("kl ");
    for (player, name, size) in [
        (&mut ann, "2 ann", (80, 24)),
        (&mut bob, "1 bob", (200, 50)),
    ] {
        player.shows("bob wins").await.shows(name).await;
        assert_eq!(player.size(), size);
    }
    bob.type_in("r").shows("Waiting for ann").await;
    ann.type_in("r")
        .shows("safe 17")
        .await
        .type_in("qq")
        .ends()
        .await;
    bob.shows("safe 17").await;
}

#[tokio::test]
async fn the_join_menu_lists_makes_and_remembers_rooms_and_shows_errors_in_place() {
    let server = start_server().await;
    small_room(&server, Options::default()).await;
    let mut ann = TestClient::start_screen(80, 24, MemoryPlatform::new("ann", &server).context());
    ann.choose("Join")
        .await
        .type_in("two words\n")
        .shows("is no host name")
        .await;
    ann.type_in(&format!("\x15{}/nowhere\n", server.address()))
        .shows("There is no room called")
        .await;
    ann.type_in(&format!("\x15{}\n", server.address()))
        .shows("0/64")
        .await;

    ann.choose("Make a room")
        .await
        .type_in("friday\n")
        .shows("There is already a room")
        .await;
    ann.type_in("-2\n")
        .shows("Press Enter to start")
        .await
        .shows("/friday-2")
        .await;
    ann.type_in("q").shows("1/64").await;
    ann.type_in("q")
        .choose("a friend, or")
        .await
        .choose(&server.address().to_string())
        .await;
    ann.choose("friday ").await.shows("safe 17").await;
}

#[tokio::test]
async fn the_archive_leads_from_a_score_to_its_replay_which_can_be_saved() {
    let server = start_server().await;
    let platform = MemoryPlatform::new("ann", &server);
    let mut ann = TestClient::start_screen(100, 30, platform.context());
    ann.choose("High scores")
        .await
        .shows("No scores yet")
        .await
        .type_in("q");
    ann.choose("Replays")
        .await
        .shows("No replays yet")
        .await
        .type_in("q");

    // Score in one stage through the API, and restart so that the stage is recorded.
    let context = platform.context();
    let options = Options {
        no_guess: true,
        ..Options::default()
    }
    .on(Preset::EXPERT);
    let server_ref = context
        .create(
            &ServerRef::local(&platform.server),
            "",
            &RoomPlan::random(options),
        )
        .await
        .unwrap();
    let mut client = context.client(&server_ref).unwrap();
    let mut view = View::default();
    view.apply(client.join("ann", false).await.unwrap(), 0)
        .unwrap();
    let safe = view
        .position()
        .advise(view.size().cell(0, 0).unwrap())
        .unwrap()
        .unwrap()
        .cell();
    let (x, y) = view.size().xy(safe);
    let score = client
        .call(pb::OpenCellRequest {
            x,
            y,
            ..Default::default()
        })
        .await
        .unwrap()
        .score;
    client.call(pb::RestartRequest::default()).await.unwrap();

    ann.choose("High scores")
        .await
        .shows("versus-expert-no-guess")
        .await;
    ann.choose(&format!("{score} points"))
        .await
        .shows("Space pause")
        .await;
    ann.type_in("qq")
        .choose("Replays")
        .await
        .choose("abandoned")
        .await;
    ann.shows("Space pause")
        .await
        .type_in("S")
        .shows("Saved as sweepers-")
        .await;
    let saved = platform
        .files
        .lock()
        .unwrap()
        .keys()
        .next()
        .unwrap()
        .clone();
    assert!(sweepers_core::replay::Replay::read(&*platform, &saved).is_ok());
    ann.type_in("S").shows("Cannot write").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn equal_results_share_a_place() {
    let server = start_server().await;
    let room = small_room(
        &server,
        Options {
            stages: 1,
            ..Options::default()
        },
    )
    .await;
    let mut ann = TestClient::start_screen(120, 35, MemoryPlatform::new("ann", &server).context());
    let mut bob = room.clone();
    bob.join("bob", false).await.unwrap();
    ann.choose("Join").await.shows("Type or paste").await;
    ann.type_in(&format!("sweepers join {}\n", room.address()))
        .shows("safe 17")
        .await;
    // Both hit a mine before they have scored, which ends the match.
    hit_mine(&bob).await;
    ann.type_in("HKlll ").shows("Nobody wins").await;
    ann.shows(" 1 ann").await.shows(" 1 bob").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_first_game_is_offered_until_it_has_begun() {
    let server = start_server().await;
    let mut ann = TestClient::start_screen(80, 24, MemoryPlatform::new("ann", &server).context());
    ann.choose("against bots")
        .await
        .shows("How to play")
        .await
        .type_in("q");
    ann.choose("against bots")
        .await
        .shows("How to play")
        .await
        .shows("2 players")
        .await
        .type_in("\n");
    ann.shows("Space open")
        .await
        .type_in("q")
        .choose("against bots")
        .await
        .shows("intermediate")
        .await;
}

#[tokio::test]
async fn a_hosts_bot_plays_on_when_the_room_is_hosted_again() {
    let server = start_server().await;
    let platform = MemoryPlatform::new("ann", &server);
    let host = || {
        let party = HostedGame {
            room: None,
            listen_addrs: ListenAddrs::at(server.address()),
            plan: RoomPlan::random(Options {
                wait_for_host: true,
                no_guess: true,
                ..Options::default()
            }),
            changes_rules: false,
        };
        let context = platform.context();
        TestClient::open(80, 24, |mut ui| async move {
            party.host(&mut ui, &context).await
        })
    };
    // A stranger's bot will take the name "hard", so that the host's own is called "hard-2".
    let mut room = platform
        .connect(&server.address().into())
        .unwrap()
        .in_room(RoomName::new("party").unwrap());
    let mut ann = host();
    ann.shows("Waiting").await;
    room.join("hard", true).await.unwrap();
    ann.type_in("c")
        .choose("Add a bot")
        .await
        .choose("an expert")
        .await
        .shows("3 players")
        .await;
    ann.kill().await;
    host()
        .shows("Your room is back")
        .await
        .type_in("q")
        .ends()
        .await;

    let mut ann = host();
    let mut feed = room.follow();
    ann.shows("Your room is back").await.type_in("\n");
    with_timeout(feed.until(|view| {
        view.players()
            .any(|player| player.name == "hard-2" && player.opened > 0)
    }))
    .await
    .unwrap();
    ann.type_in("q").ends().await;
    let seats = room
        .look()
        .await
        .unwrap()
        .players
        .into_iter()
        .map(|player| (player.name, player.best > 0));
    assert_eq!(
        Vec::from_iter(seats),
        [
            ("ann".into(), false),
            ("hard".into(), false),
            ("hard-2".into(), true)
        ]
    );
}

#[tokio::test]
async fn a_join_waits_for_as_long_as_the_server_asks_and_says_so() {
    // This is longer than a test waits for anything, so only skipping time can end it.
    const REJOIN_WAIT: Duration = Duration::from_secs(40);

    let server = start_server().await;
    let room = small_room(
        &server,
        Options {
            rejoin_ms: REJOIN_WAIT.as_millis() as u32,
            ..Options::default()
        },
    )
    .await;
    let context = MemoryPlatform::new("ann", &server).context();
    let client = context.join_remote(room.address()).await.unwrap().client;
    let mut ann = TestClient::start_screen(80, 24, context);
    ann.choose("Join")
        .await
        .choose("Another address")
        .await
        .shows("Type or paste")
        .await;
    // A watcher keeps the room loaded. A reload would go by the wall clock, which is not skipped.
    let mut watcher = room.follow();
    with_timeout(watcher.until(|_| true)).await.unwrap();
    hit_mine(&client).await;
    client.call(pb::LeaveRequest::default()).await.unwrap();
    ann.type_in(&format!("{}\n", room.address()))
        .shows("Waiting for the server")
        .await;
    skip_time(REJOIN_WAIT).await;
    ann.shows("safe 17").await;
}

#[tokio::test]
async fn somebody_alone_in_the_lobby_is_pointed_to_a_room_that_can_take_them() {
    let server = start_server().await;
    let client = Client::new(&server.address().into(), None).unwrap();
    for (room, max_players, is_locked) in [
        ("a-full", 1, false),
        ("b-locked", 2, true),
        ("c-open", 2, false),
    ] {
        let mut host = client.clone();
        let options = Options {
            max_players,
            ..Options::default()
        };
        host.create(pb::CreateRoomRequest {
            room: room.into(),
            settings: Some(options.into()),
            ..Default::default()
        })
        .await
        .unwrap();
        host.join("bob", false).await.unwrap();
        host.call(pb::LockRoomRequest {
            unlock: !is_locked,
            ..Default::default()
        })
        .await
        .unwrap();
    }
    let entry = MemoryPlatform::new("ann", &server)
        .context()
        .join_remote(client.address())
        .await
        .unwrap();
    assert!(entry.notice.unwrap().ends_with("/c-open"));
}

#[tokio::test]
async fn a_solo_game_is_paused_while_the_offer_to_resume_is_shown() {
    let server = start_server().await;
    let platform = MemoryPlatform::new("ann", &server);
    let mut ann = TestClient::start_screen(80, 24, platform.context());
    ann.choose("Solo")
        .await
        .shows("Enter play")
        .await
        .type_in("\n")
        .shows("safe 71")
        .await;
    let server_ref =
        ServerRef::local(&platform.server).in_room(platform.server.solo_rooms().remove(0));
    let mut feed = platform.context().client(&server_ref).unwrap().follow();
    let mut wait_for_phase = async |phase| {
        _ = with_timeout(feed.until(|view| view.phase() == phase))
            .await
            .unwrap()
    };
    ann.type_in(" ");
    wait_for_phase(Phase::Playing).await;
    ann.type_in("q")
        .choose("Solo")
        .await
        .shows("You have an unfinished game")
        .await;
    wait_for_phase(Phase::Paused).await;
    ann.choose("Continue it").await;
    wait_for_phase(Phase::Playing).await;
}

#[tokio::test]
async fn line_mode_runs_on_any_reader_and_writer() {
    let server = start_server().await;
    let room = small_room(&server, Options::default()).await;
    let entry = MemoryPlatform::new("ann", &server)
        .context()
        .join_remote(room.address())
        .await
        .unwrap();
    let (output, mut printed) = tokio::io::duplex(8);
    let typed = format!("open 0 0{}4 4\r\n\ncell 2 0", " ".repeat(10_000));
    let streams = Streams {
        input: Box::new(std::io::Cursor::new(typed)),
        output: Box::new(output),
        errors: Box::new(tokio::io::sink()),
        is_typed: false,
        listen_for_interruption: Box::new(|| Ok(Box::pin(std::future::pending()))),
    };
    let played = tokio::spawn(async move { Console::new(streams, false).play(entry).await });
    let mut text = String::new();
    with_timeout(printed.read_to_string(&mut text))
        .await
        .unwrap();
    played.await.unwrap().unwrap();
    assert!(
        text.contains("Opened 9 cells.") && text.contains("2 0 is 1.") && !text.contains("Error"),
        "{text}"
    );
}
