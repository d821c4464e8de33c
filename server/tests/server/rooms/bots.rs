//! The bots that the server runs.

use std::time::Duration;

use sweepers_api::{Client, Status, View, pb};
use sweepers_game::{Mode, Options, Phase, Preset};
use tonic::Code;

use crate::support::*;

on_every_database!(a_bot_rests_after_a_restart_until_somebody_is_there_and_then_plays_on);

async fn add_bot(client: &Client) -> Result<u32, Status> {
    let request = pb::AddBotRequest {
        pace: 10.0,
        ..Default::default()
    };
    Ok(client.call(request).await?.player_id)
}

/// Follows the room until `condition` holds.
async fn view_when(client: &Client, condition: impl Fn(&View) -> bool) -> View {
    let mut feed = client.follow();
    with_timeout(feed.until(condition)).await.unwrap().clone()
}

fn opened_by(view: &View, player: u32) -> u32 {
    view.player(player).map_or(0, |player| player.opened)
}

fn one_stage(preset: Preset) -> Options {
    Options {
        stages: 1,
        no_guess: true,
        ..Options::default().on(preset)
    }
}

async fn a_bot_rests_after_a_restart_until_somebody_is_there_and_then_plays_on(db: Database) {
    let (server, client) = start(&db.location).await;
    let ann = client.host_random(one_stage(Preset::EXPERT)).await;
    let bot = add_bot(&ann).await.unwrap();
    view_when(&ann, |view| opened_by(view, bot) > 0).await;
    server.stop().await;

    let (_server, client) = start(&db.location).await;
    let ann = ann.connected_via(&client);
    let spectator = ann.with_token(None);
    let before = eventually(async || spectator.look().await.ok()).await;
    // At its pace, the bot would make several moves in this time.
    tokio::time::sleep(Duration::from_millis(400)).await;
    assert_eq!(spectator.look().await.unwrap().rows, before.rows);

    let opened_before = opened_by(&spectator.view().await, bot);
    let view = view_when(&ann, |view| opened_by(view, bot) > opened_before).await;
    assert_eq!(view.player(bot).unwrap().added_by, Some(1));
}

#[tokio::test]
async fn a_bot_wins_a_game_of_each_mode_that_is_left_to_it() {
    let (_server, client) = start(":memory:").await;
    for &mode in Mode::ALL {
        let options = Options {
            mode,
            countdown_ms: Some(0),
            wait_for_host: true,
            refereed: true,
            stages: u32::from(mode == Mode::Versus),
            no_guess: mode != Mode::Flags,
            ..Options::default().on(Preset::BEGINNER)
        };
        let mines = 11;
        let request = pb::CreateRoomRequest {
            settings: Some(Options { mines, ..options }.into()),
            ..Default::default()
        };
        let created = client.call(request).await.unwrap();
        let referee = client
            .with_token(Some(created.token))
            .in_room(room_name(&created.room));
        for _ in 0..2 {
            add_bot(&referee).await.unwrap();
        }
        referee.call(pb::StartRequest::default()).await.unwrap();
        // In Flags the bots are slow enough to be followed, so only a skipped game ends in time.
        if mode == Mode::Flags {
            view_when(&referee, |view| view.phase() == Phase::Playing).await;
            referee.call(pb::SkipStageRequest::default()).await.unwrap();
        }
        let view = view_when(&referee, |view| !view.results().is_empty()).await;
        assert!(view.results()[0].won, "{mode:?}");
    }
}

#[tokio::test]
async fn bots_are_limited_for_a_room_and_for_an_address_and_leaving_frees_them() {
    let (_server, client) = start_with(":memory:", |config| {
        config.limits.rate_limit = true;
        config.limits.max_bots_per_room = 2;
        config.limits.max_bots_per_address = 3;
    })
    .await;
    let assert_limited_by = |result: Result<u32, Status>, flag: &str| {
        let status = assert_refused(result, Code::ResourceExhausted, "AT_CAPACITY");
        assert!(status.message().contains(flag), "{status}");
    };
    let first_room = client.host_random(one_stage(Preset::EXPERT)).await;
    let second_room = client.host_random(one_stage(Preset::EXPERT)).await;
    for room in [&first_room, &first_room, &second_room] {
        add_bot(room).await.unwrap();
    }
    assert_limited_by(add_bot(&first_room).await, "--max-bots-per-room");
    assert_limited_by(add_bot(&second_room).await, "--max-bots-per-address");

    first_room.leave().await;
    assert_eq!(first_room.look().await.unwrap().players, []);
    add_bot(&second_room).await.unwrap();
}

#[tokio::test]
async fn bots_count_for_their_address_again_after_a_restart() {
    let db = Database::sqlite();
    let start_limited = || {
        start_with(&db.location, |config| {
            config.limits.rate_limit = true;
            config.limits.max_bots_per_address = 1;
        })
    };
    let (server, client) = start_limited().await;
    let ann = client.host_random(one_stage(Preset::EXPERT)).await;
    add_bot(&ann).await.unwrap();
    server.stop().await;

    let (_server, client) = start_limited().await;
    let ann = ann.connected_via(&client);
    eventually(async || ann.look().await.ok()).await;
    assert_refused(add_bot(&ann).await, Code::ResourceExhausted, "AT_CAPACITY");
}

#[tokio::test]
async fn bots_slow_down_at_their_own_limit_and_leave_their_owner_free_to_move() {
    let (_server, client) = start_with(":memory:", |config| {
        config.limits.rate_limit = true;
        config.limits.bot_move_rate = burst_only(1);
    })
    .await;
    let ann = client.host_random(no_guess_coop(Preset::EXPERT)).await;
    let bot = add_bot(&ann).await.unwrap();
    view_when(&ann, |view| opened_by(view, bot) > 0).await;
    tokio::time::sleep(Duration::from_millis(600)).await;
    ann.restart().await;
    tokio::time::sleep(Duration::from_millis(400)).await;
    assert_eq!(opened_by(&ann.view().await, bot), 0);
    ann.open_safe_cell().await;
}

#[tokio::test]
async fn a_pace_that_no_bot_has_is_refused() {
    let (_server, client) = start(":memory:").await;
    let ann = client.host_random(Options::default()).await;
    for pace in [-1.0, 0.01, 11.0, f64::NAN, f64::INFINITY] {
        let request = pb::AddBotRequest {
            pace,
            ..Default::default()
        };
        assert_refused(
            ann.call(request).await,
            Code::InvalidArgument,
            "BAD_REQUEST",
        );
    }
}
