//! Each feed folds to the truth, and tells no secret.

use futures_util::future::join_all;
use pb::watch_response::Event;
use rand::{RngExt, SeedableRng};
use sweepers_api::{Client, Feed, FeedEvent, View, pb};
use sweepers_game::{Mode, Options};
use tonic::Code;

use crate::support::*;

/// With `upsets`, it also leaves and restarts, which in a race or a duel leads to a countdown.
async fn play_at_random(mut player: Client, seed: u64, upsets: bool) {
    let mut rng = rand::rngs::StdRng::seed_from_u64(seed);
    for _ in 0..60 {
        let play = pb::Move {
            kind: rng.random_range(0..7),
            x: rng.random_range(0..5),
            y: rng.random_range(0..4),
        };
        let result = match rng.random_range(0..30) {
            0 if upsets => player.call(pb::LeaveRequest::default()).await.map(drop),
            1 if upsets => player.call(pb::RestartRequest::default()).await.map(drop),
            2 => player
                .call(pb::PauseRequest {
                    resume: rng.random_bool(0.7),
                    ..Default::default()
                })
                .await
                .map(drop),
            3 => player
                .call(pb::SayRequest {
                    text: format!("hi {seed}"),
                    ..Default::default()
                })
                .await
                .map(drop),
            4..9 => player
                .join(&format!("p{seed}-{}", play.x), false)
                .await
                .map(drop),
            _ => player
                .call(pb::PlayRequest {
                    moves: vec![play],
                    ..Default::default()
                })
                .await
                .map(drop),
        };
        let code = result.err().map_or(Code::Ok, |status| status.code());
        assert!(
            matches!(
                code,
                Code::Ok | Code::FailedPrecondition | Code::PermissionDenied
            ),
            "{code}"
        );
    }
}

async fn assert_feeds_converge(client: Client, options: Options) {
    let ann = client.host(options, SMALL).await;
    let mut players = vec![ann.clone(), ann.guest("bob").await];
    if ann.view().await.settings().max_players > 2 {
        players.push(ann.guest("cat").await);
    }
    // Enough watchers for their deltas to be merged on a tick, shared, and sent in slices.
    let viewers: Vec<_> = players
        .iter()
        .cloned()
        .chain(vec![ann.stranger(); 70])
        .collect();
    let mut feeds: Vec<_> = viewers.iter().map(Client::follow).collect();
    soon(feeds[0].until(|view| view.phase().takes_moves()))
        .await
        .unwrap();
    for round in 0..4 {
        let seeded = (round * 3..).zip(players.clone());
        join_all(seeded.map(|(seed, player)| play_at_random(player, seed, round > 1))).await;
        for (feed, viewer) in feeds.iter_mut().zip(&viewers) {
            assert_settles(feed, viewer).await;
        }
        let has_played = |feed: &Feed| {
            feed.view().version() > 0 && feed.view().rows().concat() != "#".repeat(20)
        };
        assert!(round != 1 || feeds.iter().any(has_played) || feeds[0].view().progress().stage > 1);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn feeds_converge_under_random_concurrent_play_in_every_mode() {
    let (server, _) = start(":memory:").await;
    let versus = Options {
        intermission_ms: Some(0),
        ..Options::default()
    };
    let usual = Mode::ALL.iter().map(|&mode| Options {
        mode,
        ..Options::default()
    });
    let race = Options {
        mode: Mode::Race,
        freeze_ms: 100,
        ..Options::default()
    };
    let others = [
        versus,
        Options {
            stages: 2,
            ..versus
        },
        Options { lives: 2, ..coop() },
        race,
    ];
    // h2 drops a connection on which some ten thousand small messages lie unread.
    join_all(
        usual
            .chain(others)
            .map(|options| assert_feeds_converge(connect(server.address()), options)),
    )
    .await;
}

#[tokio::test]
async fn a_rival_is_sent_nothing_about_marks_or_mines() {
    let (_server, client) = start(":memory:").await;
    let ann = client.host(Options::default(), SMALL).await;
    let bob = ann.guest("bob").await;
    let mut stream = bob.call(pb::WatchRequest::default()).await.unwrap();
    ann.flag(0, 3).await;
    let version = ann.open(3, 0).await.version;
    soon(stream.message()).await.unwrap();
    let Some(Event::Delta(delta)) = soon(stream.message()).await.unwrap().unwrap().event else {
        panic!()
    };
    assert_eq!(
        (delta.version, delta.cells, delta.players[0].out),
        (version, vec![], true)
    );
}

#[tokio::test]
async fn a_delta_with_marks_is_shared_with_nobody_whoever_reads_first() {
    let (_server, client) = start(":memory:").await;
    let ann = client.host(Options::default(), &stripes(9, 2)).await;
    let viewers = [
        ann.stranger(),
        ann.clone(),
        ann.stranger(),
        ann.guest("bob").await,
        ann.stranger(),
    ];
    let mut feeds: Vec<_> = viewers.iter().map(Client::follow).collect();
    for (x, mover) in (0..).zip([&viewers[1], &viewers[3], &viewers[1]]) {
        let moves = vec![
            pb::Move::new(pb::MoveKind::Flag, x, 1),
            pb::Move::new(pb::MoveKind::Open, x, 0),
        ];
        mover
            .call(pb::PlayRequest {
                moves,
                ..Default::default()
            })
            .await
            .unwrap();
        for (feed, viewer) in feeds.iter_mut().zip(&viewers) {
            assert_settles(feed, viewer).await;
        }
    }
    let marks: Vec<_> = feeds
        .iter()
        .map(|feed| feed.view().rows()[1][..3].to_owned())
        .collect();
    assert_eq!(marks, ["###", "F#F", "###", "#F#", "###"]);
}

#[tokio::test]
async fn a_stage_s_last_move_is_sent_before_the_next_stage() {
    let (_server, client) = start(":memory:").await;
    let ann = client
        .host(
            Options {
                intermission_ms: Some(0),
                ..Options::default()
            },
            &[".*"],
        )
        .await;
    let mut stream = ann.call(pb::WatchRequest::default()).await.unwrap();
    ann.open(0, 0).await;
    let (mut view, mut seen) = (View::default(), Vec::new());
    for _ in 0..3 {
        view.apply(soon(stream.message()).await.unwrap().unwrap(), 0)
            .unwrap();
        seen.push(view.rows().concat());
    }
    assert_eq!(seen, ["##", "1*", "##"]);
}

#[tokio::test]
async fn a_watcher_that_stalls_holds_nobody_up_and_catches_up() {
    let (server, client) = start(":memory:").await;
    let mut layout = vec![".".repeat(300); 300];
    layout[0].replace_range(..1, "*");
    let ann = client.host(coop(), &layout).await;
    let watcher = ann.through(&connect(server.address()));
    let mut unread = watcher.follow();
    soon(unread.changed()).await.unwrap();
    for _ in 0..40 {
        ann.open(299, 299).await;
        ann.restart().await;
    }
    ann.flag(7, 7).await;
    assert_settles(&mut unread, &watcher).await;
}

#[tokio::test]
async fn an_end_that_shows_too_many_mines_for_a_delta_comes_as_a_snapshot() {
    let (_server, client) = start(":memory:").await;
    let ann = client.host(coop(), &vec!["*.".repeat(256); 512]).await;
    let mut stream = ann.call(pb::WatchRequest::default()).await.unwrap();
    ann.open(0, 0).await;
    soon(stream.message()).await.unwrap();
    let Some(Event::Snapshot(snapshot)) = soon(stream.message()).await.unwrap().unwrap().event
    else {
        panic!()
    };
    assert!(snapshot.rows[0].starts_with("X#*#"));
}

#[tokio::test]
async fn partners_see_cursors_and_newcomers_the_last_chat() {
    let (_server, client) = start(":memory:").await;
    let ann = client.host(coop(), SMALL).await;
    for line in 0..40 {
        ann.call(pb::SayRequest {
            text: format!(" <b>{line} "),
            ..Default::default()
        })
        .await
        .unwrap();
    }
    let bob = ann.guest("bob").await;
    let mut feed = bob.follow();
    let view = soon(feed.changed()).await.unwrap();
    assert_eq!(
        (view.log().len(), view.log()[28].text.as_str()),
        (30, "<b>39")
    );

    let version = view.version();
    ann.call(pb::PointRequest {
        x: 2,
        y: 3,
        ping: true,
        ..Default::default()
    })
    .await
    .unwrap();
    let FeedEvent::Message(message) = soon(feed.next()).await.unwrap() else {
        panic!()
    };
    let cursors = vec![pb::Cursor {
        player_id: 1,
        x: 2,
        y: 3,
        ping: true,
    }];
    assert_eq!(
        (message.event, bob.view().await.version()),
        (Some(Event::Cursors(pb::Cursors { cursors })), version)
    );
}
