//! What a replay shows, and who may see it.

use std::collections::BTreeSet;

use sweepers_api::pb::watch_response::Event;
use sweepers_api::{Client, View, pb};
use sweepers_game::Options;
use tonic::Code;

use crate::support::*;

on_every_database!(
    a_replay_equals_the_live_feed_at_every_move,
    replays_hide_prepared_layouts_unlisted_rooms_and_chat,
    a_tag_lists_to_each_caller_only_what_they_may_see,
    pauses_and_locks_add_no_snapshots_to_a_long_replay,
);

async fn a_replay_equals_the_live_feed_at_every_move(db: Database) {
    let (_server, client) = start(&db.location).await;
    let options = Options {
        intermission_ms: Some(60_000),
        ..Options::default()
    };
    let ann = client.host(options, SMALL).await;
    let mut bob = ann.add_player("bob").await;
    ann.restart().await;
    let mut feed = ann.follow();
    let mut live = Vec::new();
    let mut record = async || {
        assert_feed_catches_up(&mut feed, &ann).await;
        live.push(without_clocks(feed.view().snapshot()));
    };
    record().await;

    // Bob opens every safe cell, and the mine at (3, 0). The feed is recorded after each change.
    for (x, y) in [
        (0, 0),
        (3, 0),
        (4, 0),
        (3, 1),
        (4, 1),
        (3, 2),
        (4, 2),
        (1, 3),
        (2, 3),
        (4, 3),
    ] {
        assert_eq!(ann.replays().await, [], "a running stage has no replay");
        if bob.open(x, y).await.outcome() == pb::Outcome::Mine {
            record().await;
            ann.flag(0, 3).await;
            record().await;
            bob.join("Bobby", false).await.unwrap();
        }
        record().await;
    }

    let replayed = ann.replay(&ann.replays().await[0].id).await.unwrap();
    assert_eq!(
        replayed
            .iter()
            .map(|view| without_clocks(view.snapshot()))
            .collect::<Vec<_>>(),
        live
    );
    assert_eq!(
        replayed.last().unwrap().progress().elapsed_ms,
        ann.view().await.progress().elapsed_ms
    );
}

async fn replays_hide_prepared_layouts_unlisted_rooms_and_chat(db: Database) {
    let (_server, client) = start(&db.location).await;
    let ann = client.host(coop(), SMALL).await;
    let bob = ann.add_player("bob").await;
    bob.open(3, 0).await;
    // Only the creator may see a replay of a prepared layout, because it will be played again.
    assert_eq!(bob.replays().await, []);
    assert_refused(
        bob.replay(&ann.replays().await[0].id).await,
        Code::NotFound,
        "NO_SUCH_REPLAY",
    );

    // A replay of an unlisted room shows neither the room's name nor its chat, and is not listed by
    // tag.
    let options = Options {
        unlisted: true,
        ..coop()
    };
    let cat = client.host_random(options).await;
    cat.say("between us").await.unwrap();
    cat.play_to_end().await;
    let summary = cat.replays().await.remove(0);
    let frames = client.replay(&summary.id).await.unwrap();
    let shown = format!("{summary:?}{frames:?}");
    assert!(!shown.contains(&cat.current_room()));
    assert!(!shown.contains("between us"));
    let by_tag = pb::ListReplaysRequest {
        player_tag: summary.members[0].tag.clone(),
        ..Default::default()
    };
    assert_eq!(client.call(by_tag).await.unwrap().replays, []);
    assert_eq!(cat.own_replays().await, [summary]);
}

async fn a_tag_lists_to_each_caller_only_what_they_may_see(db: Database) {
    let (server, client) = start(&db.location).await;
    let ann = client.add_player("ann").await;
    let bob = client.add_player("bob").await;
    // Ann creates four rooms and Bob plays in each. The number of lives identifies the room.
    // Replays of an unlisted room are for its players, and those of a seeded room for its creator.
    for (lives, unlisted, seed) in [
        (1, false, None),
        (2, true, None),
        (3, false, Some(1)),
        (4, true, Some(1)),
    ] {
        let mut ann = ann.clone();
        let options = Options {
            lives,
            unlisted,
            ..coop()
        };
        let settings = Some(options.into());
        let request = pb::CreateRoomRequest {
            settings,
            seed,
            ..Default::default()
        };
        ann.create(request).await.unwrap();
        let mut bob = ann.with_token_of(&bob);
        bob.join("bob", false).await.unwrap();
        bob.play_to_end().await;
    }

    let own = bob.own_replays().await;
    let by_tag = pb::ListReplaysRequest {
        player_tag: own[0].members[0].tag.clone(),
        ..Default::default()
    };
    let check = async |client: &Client| {
        for (caller, expected) in [
            (None, &[1][..]),
            (ann.token(), &[1, 3]),
            (bob.token(), &[1, 2]),
        ] {
            let replays = client
                .with_token(caller.map(str::to_owned))
                .call(by_tag.clone())
                .await
                .unwrap()
                .replays;
            let lives: BTreeSet<_> = replays
                .iter()
                .map(|replay| replay.settings.unwrap().lives)
                .collect();
            assert_eq!(Vec::from_iter(lives), expected);
        }
    };
    check(&client).await;

    // The same holds for replays that were migrated from format 3.
    server.stop().await;
    db.downgrade_to_format_3();
    let (_server, client) = start(&db.location).await;
    check(&client).await;
}

async fn pauses_and_locks_add_no_snapshots_to_a_long_replay(db: Database) {
    let (_server, client) = start(&db.location).await;
    let ann = client.host(coop(), &striped_layout(100, 100)).await;
    for y in 0..45 {
        ann.open_row(2 * y, 100).await;
        for undo in [false, true] {
            let request = pb::PauseRequest {
                resume: undo,
                ..Default::default()
            };
            ann.call(request).await.unwrap();
            ann.call(pb::LockRoomRequest {
                unlock: undo,
                ..Default::default()
            })
            .await
            .unwrap();
        }
    }

    let rows = ann.rows().await;
    ann.restart().await;
    let request = pb::GetReplayRequest {
        id: ann.replays().await.remove(0).id,
        player_id: Some(0),
    };
    let mut stream = ann.call(request).await.unwrap();
    let mut view = View::default();
    let mut snapshots = 0;
    while let Some(chunk) = stream.message().await.unwrap() {
        for message in chunk.frames.into_iter().filter_map(|frame| frame.event) {
            if matches!(message.event, Some(Event::Snapshot(_))) {
                snapshots += 1;
            }
            view.apply(message, 0).unwrap();
        }
    }
    assert_eq!(snapshots, 1);
    assert_eq!(view.rows(), rows);
}

#[tokio::test]
async fn a_replay_names_only_the_moves_that_its_view_may_know() {
    let (_server, client) = start(":memory:").await;
    let options = Options {
        freeze_ms: 100,
        stages: 1,
        idle_ms: 1_500,
        ..Options::default()
    };
    let ann = client.host(options, SMALL).await;
    let bob = ann.add_player("bob").await;
    ann.open(4, 0).await;
    let moves = [
        (pb::MoveKind::Flag, 3, 0),
        (pb::MoveKind::Chord, 4, 0),
        (pb::MoveKind::Open, 0, 3),
    ];
    let moves = moves.map(|(kind, x, y)| pb::Move::new(kind, x, y)).into();
    bob.play_batch(moves).await.unwrap();

    let id = eventually(async || ann.replays().await.pop()).await.id;
    let seen_by = async |player_id| {
        let request = pb::GetReplayRequest {
            id: id.clone(),
            player_id,
        };
        let mut stream = ann.call(request).await.unwrap();
        let mut moves = Vec::new();
        while let Some(chunk) = stream.message().await.unwrap() {
            moves.extend(chunk.frames.into_iter().flat_map(|frame| frame.moves));
        }
        let describe = |played: &pb::ReplayMove| {
            format!(
                "{} {:?} {},{}",
                played.player_id,
                played.kind(),
                played.x,
                played.y
            )
        };
        moves.iter().map(describe).collect::<Vec<_>>()
    };

    // Player 0 is a spectator, who sees neither Bob's flag nor the mine that he hit.
    assert_eq!(seen_by(Some(0)).await, ["1 Open 4,0", "2 Chord 4,0"]);
    assert_eq!(
        seen_by(Some(2)).await,
        ["1 Open 4,0", "2 Flag 3,0", "2 Chord 4,0", "2 Open 0,3"]
    );
}
