//! A room's feed sends a snapshot and then deltas. Applying them gives the room's true state, and
//! shows nothing that the viewer may not see.

use futures_util::future::join_all;
use pb::watch_response::Event;
use rand::{RngExt, SeedableRng};
use sweepers_api::{Client, Feed, FeedEvent, View, pb};
use sweepers_game::{Mode, Options};
use tonic::Code;

use crate::support::*;

/// What a random player may do.
#[derive(Clone, Copy, PartialEq)]
enum Actions {
    WithinStage,
    /// Also leaving and restarting, which in a race or a duel lead to a countdown.
    AlsoLeaveAndRestart,
}

/// Makes random calls in a room on [`SMALL`]. The rules may refuse them, but nothing else may fail.
async fn play_at_random(mut player: Client, seed: u64, actions: Actions) {
    let may_end_stage = actions == Actions::AlsoLeaveAndRestart;
    let mut rng = rand::rngs::StdRng::seed_from_u64(seed);
    for _ in 0..60 {
        let random_move = pb::Move {
            kind: rng.random_range(0..7),
            x: rng.random_range(0..5),
            y: rng.random_range(0..4),
        };
        let error = match rng.random_range(0..30) {
            0 if may_end_stage => player.call(pb::LeaveRequest::default()).await.err(),
            1 if may_end_stage => player.call(pb::RestartRequest::default()).await.err(),
            2 => {
                let request = pb::PauseRequest {
                    resume: rng.random_bool(0.7),
                    ..Default::default()
                };
                player.call(request).await.err()
            }
            3 => player.say(&format!("hi {seed}")).await.err(),
            4..9 => {
                let name = format!("p{seed}-{}", random_move.x);
                player.join(&name, false).await.err()
            }
            _ => player.play_batch(vec![random_move]).await.err(),
        };
        if let Some(status) = error {
            assert!(
                matches!(
                    status.code(),
                    Code::FailedPrecondition | Code::PermissionDenied
                ),
                "{status:?}"
            );
        }
    }
}

/// Plays rounds of random moves in a new room, and checks every viewer's feed after each round.
async fn assert_feeds_converge(client: Client, options: Options) {
    let ann = client.host(options, SMALL).await;
    let mut players = vec![ann.clone(), ann.add_player("bob").await];
    if ann.view().await.settings().max_players > 2 {
        players.push(ann.add_player("cat").await);
    }
    // With this many spectators, the server merges deltas on a timer, shares them between feeds,
    // and sends them to one slice of the feeds at a time.
    let mut viewers = players.clone();
    viewers.extend(vec![ann.without_token(); 70]);
    let mut feeds: Vec<_> = viewers.iter().map(Client::follow).collect();
    with_timeout(feeds[0].until(|view| view.phase().takes_moves()))
        .await
        .unwrap();
    for round in 0..4 {
        let actions = if round < 2 {
            Actions::WithinStage
        } else {
            Actions::AlsoLeaveAndRestart
        };
        let seeded_players = (round * 3..).zip(players.clone());
        join_all(seeded_players.map(|(seed, player)| play_at_random(player, seed, actions))).await;
        for (feed, viewer) in feeds.iter_mut().zip(&viewers) {
            assert_feed_catches_up(feed, viewer).await;
        }

        // The test would prove nothing if every random move had been refused.
        if round == 1 {
            let shows_moves =
                |feed: &Feed| feed.view().version() > 0 && feed.view().rows() != ["#####"; 4];
            assert!(feeds.iter().any(shows_moves) || feeds[0].view().progress().stage > 1);
        }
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
    // Each room gets its own connection, because h2 drops a connection on which about ten thousand
    // small messages are unread.
    let rooms = usual
        .chain(others)
        .map(|options| assert_feeds_converge(connect(server.address()), options));
    join_all(rooms).await;
}

#[tokio::test]
async fn a_rival_is_sent_nothing_about_marks_or_mines() {
    let (_server, client) = start(":memory:").await;
    let ann = client.host(Options::default(), SMALL).await;
    let bob = ann.add_player("bob").await;
    let mut stream = bob.call(pb::WatchRequest::default()).await.unwrap();
    ann.flag(0, 3).await;
    // Ann has flagged a cell, and now hits a mine. Bob learns only that she is out.
    let version = ann.open(3, 0).await.version;
    let _first_snapshot = next_message(&mut stream).await;
    let Some(Event::Delta(delta)) = next_message(&mut stream).await.event else {
        panic!("expected a delta")
    };
    assert_eq!(delta.version, version);
    assert_eq!(delta.cells, vec![]);
    assert!(delta.players[0].out);
}

#[tokio::test]
async fn a_delta_with_marks_is_shared_with_nobody_whoever_reads_first() {
    let (_server, client) = start(":memory:").await;
    let ann = client.host(Options::default(), &striped_layout(9, 2)).await;
    let bob = ann.add_player("bob").await;
    // Spectators read their feeds before, between and after the two players.
    let viewers = [
        ann.without_token(),
        ann.clone(),
        ann.without_token(),
        bob.clone(),
        ann.without_token(),
    ];
    let mut feeds: Vec<_> = viewers.iter().map(Client::follow).collect();
    for (x, mover) in [(0, &ann), (1, &bob), (2, &ann)] {
        let moves = vec![
            pb::Move::new(pb::MoveKind::Flag, x, 1),
            pb::Move::new(pb::MoveKind::Open, x, 0),
        ];
        mover.play_batch(moves).await.unwrap();
        for (feed, viewer) in feeds.iter_mut().zip(&viewers) {
            assert_feed_catches_up(feed, viewer).await;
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
    let options = Options {
        intermission_ms: Some(0),
        ..Options::default()
    };
    let ann = client.host(options, &[".*"]).await;
    let mut stream = ann.call(pb::WatchRequest::default()).await.unwrap();
    ann.open(0, 0).await;
    let mut view = View::default();
    let mut seen = Vec::new();
    for _ in 0..3 {
        view.apply(next_message(&mut stream).await, 0).unwrap();
        seen.push(view.rows().concat());
    }
    assert_eq!(seen, ["##", "1*", "##"]);
}

#[tokio::test]
async fn a_watcher_that_stalls_holds_nobody_up_and_catches_up() {
    let (server, client) = start(":memory:").await;
    let ann = client.host(coop(), &one_mine_layout(300)).await;
    let watcher = ann.connected_via(&connect(server.address()));
    let mut unread = watcher.follow();
    with_timeout(unread.changed()).await.unwrap();

    // Each round changes the whole board twice, while the feed is not read.
    for _ in 0..40 {
        ann.open(299, 299).await;
        ann.restart().await;
    }
    ann.flag(7, 7).await;
    assert_feed_catches_up(&mut unread, &watcher).await;
}

#[tokio::test]
async fn an_end_that_shows_too_many_mines_for_a_delta_comes_as_a_snapshot() {
    let (_server, client) = start(":memory:").await;
    let ann = client.host(coop(), &vec!["*.".repeat(256); 512]).await;
    let mut stream = ann.call(pb::WatchRequest::default()).await.unwrap();
    ann.open(0, 0).await;
    let _first_snapshot = next_message(&mut stream).await;
    let Some(Event::Snapshot(snapshot)) = next_message(&mut stream).await.event else {
        panic!("expected a snapshot")
    };
    assert!(snapshot.rows[0].starts_with("X#*#"));
}

#[tokio::test]
async fn partners_see_cursors_and_newcomers_the_last_chat() {
    let (_server, client) = start(":memory:").await;
    let ann = client.host(coop(), SMALL).await;
    for line in 0..40 {
        ann.say(&format!(" <b>{line} ")).await.unwrap();
    }
    let bob = ann.add_player("bob").await;
    let mut feed = bob.follow();
    let view = with_timeout(feed.changed()).await.unwrap();
    assert_eq!(view.log().len(), 30);
    assert_eq!(view.log()[28].text, "<b>39");

    let version = view.version();
    let request = pb::PointRequest {
        x: 2,
        y: 3,
        ping: true,
        ..Default::default()
    };
    ann.call(request).await.unwrap();
    let FeedEvent::Message(message) = with_timeout(feed.next()).await.unwrap() else {
        panic!("expected a message")
    };
    let cursors = vec![pb::Cursor {
        player_id: 1,
        x: 2,
        y: 3,
        ping: true,
    }];
    assert_eq!(message.event, Some(Event::Cursors(pb::Cursors { cursors })));
    assert_eq!(bob.view().await.version(), version);
}
