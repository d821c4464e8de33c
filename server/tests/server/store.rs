//! What every database must do. Each test here runs once for each kind.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use pb::watch_response::Event;
use sweepers_api::{Client, FeedEvent, pb};
use sweepers_game::{Options, Preset, RoomName};
use tonic::Code;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::support::*;

on_every_database!(
    a_room_comes_back_as_it_was,
    a_long_stage_comes_back_from_its_checkpoint,
    no_move_that_was_told_is_lost_to_a_kill_under_load,
    a_failing_store_shows_nothing_and_play_resumes,
    a_commit_is_refused_unless_the_log_ends_where_it_expects,
    a_room_whose_whole_log_was_deleted_plays_on,
    a_replay_equals_the_live_feed_at_every_move,
    replays_keep_their_secrets,
    each_player_s_best_is_kept_and_can_be_removed,
    occupied_rooms_are_listed_first_and_stale_ones_not_at_all,
    retention_deletes_history_but_not_scores_or_the_game_in_play,
    a_closed_room_ends_its_feeds_and_frees_its_name,
    a_ban_outlasts_a_restart,
    a_repeated_request_gets_its_first_reply_even_after_a_crash_or_the_stage_s_end,
    a_list_counts_nobody_from_before_a_restart,
    retention_frees_stages_that_left_no_replay,
    a_tag_lists_to_each_caller_only_what_they_may_see,
    pauses_and_locks_add_no_snapshots_to_a_long_replay,
);

/// Cannot be lost, and can be ranked.
fn forgiving() -> Options {
    Options {
        lives: 999,
        ..coop()
    }
    .on(Preset::ARENA)
}

async fn a_room_comes_back_as_it_was(db: Database) {
    let (server, client) = start(&db.location).await;
    let ann = client
        .host(
            Options {
                intermission_ms: Some(3_000),
                ..Options::default()
            },
            SMALL,
        )
        .await;
    let bob = ann.guest("bob").await;
    ann.flag(0, 3).await;
    bob.open(3, 0).await;
    ann.clear(SMALL).await;
    let before = [ann.look().await.unwrap(), bob.look().await.unwrap()];
    server.stop().await;

    let (_server, client) = start(&db.location).await;
    let (ann, bob) = (ann.through(&client), bob.through(&client));
    assert_eq!(
        [ann.look().await.unwrap(), bob.look().await.unwrap()].map(essence),
        before.map(essence)
    );
    soon(ann.follow().until(|view| view.progress().stage == 2))
        .await
        .unwrap();
}

async fn a_long_stage_comes_back_from_its_checkpoint(db: Database) {
    let (server, client) = start(&db.location).await;
    let ann = client.host(coop(), &stripes(100, 200)).await;
    for y in 0..90 {
        let moves = (0..100)
            .map(|x| pb::Move::new(pb::MoveKind::Open, x, 2 * y))
            .collect();
        ann.call(pb::PlayRequest {
            moves,
            ..Default::default()
        })
        .await
        .unwrap();
    }
    let before = ann.rows().await;
    server.stop().await;

    let (_server, client) = start(&db.location).await;
    assert_eq!(ann.through(&client).rows().await, before);
    assert_eq!(
        db.count("checkpoints WHERE stage = 0"),
        1,
        "only the latest within a stage is kept"
    );
}

async fn no_move_that_was_told_is_lost_to_a_kill_under_load(db: Database) {
    let mut server = Process::start(&db.location);
    let ann = connect(server.address)
        .host(Options::default(), &stripes(200, 200))
        .await;
    let players = [
        ann.clone(),
        ann.guest("b").await,
        ann.guest("c").await,
        ann.guest("d").await,
    ];
    let mut told = BTreeSet::new();
    for round in 0..2 {
        let client = connect(server.address);
        let sweeps = (0..).zip(&players).map(|(seat, player)| {
            let player = player.through(&client);
            tokio::spawn(async move {
                let mut opened = Vec::new();
                for (x, y) in (0..10)
                    .flat_map(|row| (0..200).map(move |x| (x, 2 * (round * 40 + seat * 10 + row))))
                {
                    let Ok(_) = player.try_open(x, y).await else {
                        break;
                    };
                    opened.push((x, y));
                }
                opened
            })
        });
        let sweeps: Vec<_> = sweeps.collect();
        let (mut feed, goal) = (
            ann.through(&client).follow(),
            20_000 - told.len() as u32 - 300,
        );
        let view = soon(feed.until(|view| view.progress().safe_left < goal))
            .await
            .unwrap();
        drop(server);
        told.extend(
            view.size()
                .cells()
                .filter(|&cell| view.tile(cell).is_open())
                .map(|cell| view.size().xy(cell)),
        );
        told.extend(join_all(sweeps).await.into_iter().flat_map(Result::unwrap));

        server = Process::start(&db.location);
        let ann = ann.through(&connect(server.address));
        eventually(async || ann.look().await.ok()).await;
        let view = ann.view().await;
        assert!(
            told.iter()
                .all(|&(x, y)| view.tile(view.size().cell(x, y).unwrap()).is_open())
        );
        let open = u64::from(20_000 - view.progress().safe_left);
        assert_eq!(
            view.players().map(|player| player.score).sum::<u64>(),
            open * (open + 1) / 2
        );
    }
}

async fn a_failing_store_shows_nothing_and_play_resumes(db: Database) {
    let (server, client) = start(&db.location).await;
    let channel = tonic::transport::Endpoint::from_shared(format!("http://{}", server.address()))
        .unwrap()
        .connect_lazy();
    let health_is = async |wanted| {
        let check = async || {
            HealthClient::new(channel.clone())
                .check(HealthCheckRequest::default())
                .await
                .unwrap()
        };
        eventually(async || (check().await.into_inner().status() == wanted).then_some(())).await;
    };
    let ann = client.host(coop(), SMALL).await;
    let mut stream = ann.call(pb::WatchRequest::default()).await.unwrap();

    db.set_failing(true);
    for _ in 0..2 {
        assert_refused(ann.try_open(0, 0).await, Code::Unavailable, "STORE_DOWN");
    }
    health_is(ServingStatus::NotServing).await;
    assert_eq!(ann.rows().await, ["#####"; 4]);

    db.set_failing(false);
    health_is(ServingStatus::Serving).await;
    let version = ann.open(4, 0).await.version;
    let mut view = sweepers_api::View::default();
    while view.version() < version {
        view.apply(soon(stream.message()).await.unwrap().unwrap(), 0)
            .unwrap();
        assert!(
            !view.rows().concat().contains('0'),
            "the move that failed was shown"
        );
    }
    assert_eq!(view.rows()[0], "####1");
}

async fn a_commit_is_refused_unless_the_log_ends_where_it_expects(db: Database) {
    let (_server, client) = start(&db.location).await;
    let ann = client.host(coop(), &stripes(3, 2)).await;
    let version = ann.open(0, 0).await.version;
    // As if the database had gone back to an older copy.
    db.run(&format!("DELETE FROM log WHERE version = {version}"));
    assert_refused(ann.try_open(1, 0).await, Code::Unavailable, "STORE_DOWN");
    eventually(async || ann.try_open(2, 0).await.ok()).await;
    assert_eq!(ann.rows().await[0], "##2");
}

async fn a_room_whose_whole_log_was_deleted_plays_on(db: Database) {
    let (server, client) = start(&db.location).await;
    let ann = client.host(coop(), &stripes(3, 2)).await;
    ann.open(0, 0).await;
    ann.restart().await;
    let before = ann.look().await.unwrap().version;
    server.stop().await;
    // Retention does this to a room whose last step is its stage's checkpoint.
    db.run("DELETE FROM log");

    let (_server, client) = start(&db.location).await;
    let ann = ann.through(&client);
    assert!(ann.open(2, 0).await.version > before);
    assert_eq!(ann.rows().await[0], "##2");
}

async fn a_replay_equals_the_live_feed_at_every_move(db: Database) {
    let (_server, client) = start(&db.location).await;
    let ann = client
        .host(
            Options {
                intermission_ms: Some(60_000),
                ..Options::default()
            },
            SMALL,
        )
        .await;
    let mut bob = ann.guest("bob").await;
    ann.restart().await;
    let (mut feed, mut live) = (ann.follow(), Vec::new());
    let mut record = async || {
        assert_settles(&mut feed, &ann).await;
        live.push(essence(feed.view().snapshot()));
    };
    record().await;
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
            .map(|view| essence(view.snapshot()))
            .collect::<Vec<_>>(),
        live
    );
    assert_eq!(
        replayed.last().unwrap().progress().elapsed_ms,
        ann.view().await.progress().elapsed_ms
    );
}

async fn replays_keep_their_secrets(db: Database) {
    let (_server, client) = start(&db.location).await;
    let ann = client.host(coop(), SMALL).await;
    let bob = ann.guest("bob").await;
    bob.open(3, 0).await;
    assert_eq!(bob.replays().await, [], "the layout will be played again");
    assert_refused(
        bob.replay(&ann.replays().await[0].id).await,
        Code::NotFound,
        "NO_SUCH_REPLAY",
    );

    let cat = client
        .host_random(Options {
            unlisted: true,
            ..coop()
        })
        .await;
    cat.call(pb::SayRequest {
        text: "between us".into(),
        ..Default::default()
    })
    .await
    .unwrap();
    cat.plough().await;
    let summary = cat.replays().await.remove(0);
    let told = format!("{summary:?}{:?}", client.replay(&summary.id).await.unwrap());
    assert!(!told.contains(cat.address().room().unwrap().as_str()) && !told.contains("between us"));
    let by_tag = pb::ListReplaysRequest {
        player_tag: summary.members[0].tag.clone(),
        ..Default::default()
    };
    assert_eq!(client.call(by_tag).await.unwrap().replays, []);
    assert_eq!(
        cat.call(pb::ListReplaysRequest::default())
            .await
            .unwrap()
            .replays,
        [summary]
    );
}

async fn each_player_s_best_is_kept_and_can_be_removed(db: Database) {
    const TABLE: &str = "solo-arena-999-lives";
    let (_server, client) = start(&db.location).await;
    let (ann, impostor) = (
        client.host_random(forgiving()).await,
        client.host_random(forgiving()).await,
    );
    let mut feed = ann.follow();
    let record = tokio::spawn(async move {
        loop {
            if let FeedEvent::Message(pb::WatchResponse {
                event: Some(Event::Record(record)),
            }) = feed.next().await.unwrap()
            {
                return record;
            }
        }
    });
    let mut times = Vec::new();
    for player in [&ann, &ann, &impostor] {
        player.restart().await;
        sweep(player).await;
        times.push(player.view().await.progress().elapsed_ms);
    }
    let record = soon(record).await.unwrap();
    assert_eq!(
        (record.table.as_str(), record.rank, record.time_ms),
        (TABLE, 1, Some(times[0]))
    );

    let best = client.scores(TABLE, pb::Period::AllTime).await;
    let mut expected = [times[0].min(times[1]), times[2]];
    expected.sort_unstable();
    assert_eq!(
        best.iter()
            .map(|entry| entry.time_ms.unwrap())
            .collect::<Vec<_>>(),
        expected
    );
    assert!(
        best[0].members[0].name == best[1].members[0].name
            && best[0].members[0].tag != best[1].members[0].tag
    );
    assert!(client.replay(&best[0].replay_id).await.is_ok());
    assert_eq!(client.scores(TABLE, pb::Period::ThisWeek).await, best);
    db.run("UPDATE scores SET week = week - 1 WHERE week > 0");
    assert_eq!(client.scores(TABLE, pb::Period::ThisWeek).await, []);

    let remove = pb::RemoveScoreRequest {
        table: TABLE.into(),
        holder: best[0].holder.clone(),
    };
    client
        .with_token(Some(ADMIN.into()))
        .call(remove)
        .await
        .unwrap();
    assert_eq!(
        client.scores(TABLE, pb::Period::AllTime).await,
        [pb::HighScore {
            rank: 1,
            ..best[1].clone()
        }]
    );
}

/// Opens every cell in batches, going on after each mine, until the stage is over.
async fn sweep(player: &Client) {
    let size = player.view().await.size();
    let mut moves: Vec<_> = size
        .cells()
        .map(|cell| pb::Move::new(pb::MoveKind::Open, size.xy(cell).0, size.xy(cell).1))
        .collect();
    while let Ok(reply) = player
        .call(pb::PlayRequest {
            moves: moves.iter().take(100).copied().collect(),
            ..Default::default()
        })
        .await
    {
        moves.drain(..reply.outcomes.len());
    }
}

async fn occupied_rooms_are_listed_first_and_stale_ones_not_at_all(db: Database) {
    let (_server, client) = start(&db.location).await;
    for (room, unlisted) in [
        ("a", false),
        ("b", false),
        ("stale", false),
        ("secret", true),
        ("z", false),
    ] {
        let settings = Some(Options { unlisted, ..coop() }.into());
        client
            .call(pb::CreateRoomRequest {
                room: room.into(),
                settings,
                ..Default::default()
            })
            .await
            .unwrap();
    }
    client
        .in_room(RoomName::new("z").unwrap())
        .guest("ann")
        .await;
    db.run("UPDATE rooms SET active_at = active_at - 86400001 WHERE name = 'stale'");
    let (mut rooms, mut page_token) = (Vec::new(), String::new());
    while rooms.is_empty() || !page_token.is_empty() {
        let page = client
            .call(pb::ListRoomsRequest {
                page_size: 1,
                page_token,
            })
            .await
            .unwrap();
        rooms.extend(
            page.rooms
                .into_iter()
                .map(|room| format!("{} {}", room.room, room.players)),
        );
        page_token = page.next_page_token;
    }
    assert_eq!(rooms, ["z 1", "a 0", "b 0", "lobby 0"]);
}

async fn retention_deletes_history_but_not_scores_or_the_game_in_play(db: Database) {
    let (server, client) = start(&db.location).await;
    let (ann, unused) = (
        client.host_random(forgiving()).await,
        client.host_random(coop()).await,
    );
    for _ in 0..2 {
        sweep(&ann).await;
        ann.restart().await;
    }
    ann.open(0, 0).await;
    let (rows, replays) = (ann.rows().await, ann.replays().await);
    server.stop().await;
    db.run("UPDATE replays SET finished_at = 0 WHERE stage = 1");
    db.run(&format!(
        "UPDATE rooms SET active_at = 0 WHERE name = '{}'",
        unused.address().room().unwrap()
    ));
    let log = db.count("log");

    let (_server, client) =
        start_with(&db.location, |config| config.retention_days = Some(1)).await;
    eventually(async || (db.count("rooms") == 2).then_some(())).await;
    let ann = ann.through(&client);
    assert_refused(
        unused.through(&client).look().await,
        Code::NotFound,
        "NO_SUCH_ROOM",
    );
    assert_eq!(
        (ann.rows().await, &ann.replays().await[..]),
        (rows, &replays[..1])
    );
    assert!(
        ann.replay(&replays[0].id)
            .await
            .unwrap()
            .last()
            .unwrap()
            .phase()
            .is_over()
    );
    assert!(db.count("log") < log - 100);
    assert_eq!(
        client
            .scores("solo-arena-999-lives", pb::Period::AllTime)
            .await
            .len(),
        1
    );
}

async fn a_closed_room_ends_its_feeds_and_frees_its_name(db: Database) {
    let (_server, client) = start(&db.location).await;
    let ann = client.host(coop(), SMALL).await;
    let mut feed = ann.follow();
    soon(feed.changed()).await.unwrap();
    assert_refused(
        ann.call(pb::CloseRoomRequest::default()).await,
        Code::PermissionDenied,
        "NOT_ADMIN",
    );
    ann.with_token(Some(ADMIN.into()))
        .call(pb::CloseRoomRequest::default())
        .await
        .unwrap();
    assert_refused(
        soon(feed.until(|_| false)).await,
        Code::NotFound,
        "NO_SUCH_ROOM",
    );
    ann.call(pb::CreateRoomRequest {
        room: ann.address().room().unwrap().to_string(),
        ..Default::default()
    })
    .await
    .unwrap();
    assert_eq!(ann.view().await.players().len(), 0);
}

async fn a_ban_outlasts_a_restart(db: Database) {
    let ban = |lift| pb::BanRequest {
        address: "::ffff:127.0.0.1".into(),
        lift,
        ..Default::default()
    };
    let (server, client) = start(&db.location).await;
    assert_eq!(
        client
            .with_token(Some(ADMIN.into()))
            .call(ban(false))
            .await
            .unwrap()
            .addresses,
        ["127.0.0.1"]
    );
    server.stop().await;
    let (_server, client) = start(&db.location).await;
    assert_refused(client.look().await, Code::PermissionDenied, "BANNED");
    client
        .with_token(Some(ADMIN.into()))
        .call(ban(true))
        .await
        .unwrap();
    assert!(client.look().await.is_ok());
}

async fn a_repeated_request_gets_its_first_reply_even_after_a_crash_or_the_stage_s_end(
    db: Database,
) {
    let server = Process::start(&db.location);
    let ann = connect(server.address)
        .host(Options { lives: 2, ..coop() }, &["*.*."])
        .await;
    let batch = |request_id: &str, columns: [u32; 2]| pb::PlayRequest {
        moves: columns
            .map(|x| pb::Move::new(pb::MoveKind::Open, x, 0))
            .into(),
        request_id: request_id.to_owned(),
        ..Default::default()
    };
    let first = ann.call(batch("a", [0, 2])).await.unwrap();
    assert_eq!(ann.call(batch("a", [0, 2])).await.unwrap(), first);
    drop(server);

    let (_server, client) = start(&db.location).await;
    let ann = ann.through(&client);
    assert_eq!(
        eventually(async || ann.call(batch("a", [0, 2])).await.ok()).await,
        first
    );
    assert_eq!(ann.rows().await, ["X###"]);
    let bob = ann.guest("bob").await;
    let won = bob.call(batch("a", [1, 3])).await.unwrap();
    assert_eq!(
        won.outcomes().next_back(),
        Some(pb::Outcome::Cleared),
        "an id is its own seat's"
    );
    ann.restart().await;
    assert_eq!(bob.call(batch("a", [1, 3])).await.unwrap(), won);
    assert_eq!(bob.rows().await, ["####"]);
    assert_refused(
        bob.call(batch(&"é".repeat(65), [1, 3])).await,
        Code::InvalidArgument,
        "BAD_REQUEST",
    );
}

async fn a_list_counts_nobody_from_before_a_restart(db: Database) {
    let listed = async |client: &Client| -> u32 {
        client
            .call(pb::ListRoomsRequest::default())
            .await
            .unwrap()
            .rooms
            .iter()
            .map(|it| it.players)
            .sum()
    };
    let (server, client) = start(&db.location).await;
    let ann = client.host(coop(), SMALL).await;
    ann.guest("bob").await;
    assert_eq!(listed(&client).await, 2);
    server.stop().await;

    let (_server, client) = start(&db.location).await;
    let ann = ann.through(&client);
    assert_eq!(listed(&client).await, 0);
    assert_eq!(
        (
            ann.stranger().view().await.players().len(),
            listed(&client).await
        ),
        (2, 0)
    );
    ann.flag(0, 0).await;
    assert_eq!(listed(&client).await, 1);
}

async fn retention_frees_stages_that_left_no_replay(db: Database) {
    let (server, client) = start(&db.location).await;
    let ann = client.host_random(Options::default()).await;
    for _ in 0..5 {
        ann.restart().await;
    }
    let rows = ann.rows().await;
    server.stop().await;

    let (_server, client) =
        start_with(&db.location, |config| config.retention_days = Some(1)).await;
    eventually(async || (db.count("checkpoints") == db.count("rooms")).then_some(())).await;
    assert_eq!(
        (db.count("log"), ann.through(&client).rows().await),
        (0, rows)
    );
}

async fn a_tag_lists_to_each_caller_only_what_they_may_see(db: Database) {
    let (_server, client) = start(&db.location).await;
    let (ann, bob) = (client.guest("ann").await, client.guest("bob").await);
    // Bob plays in each of Ann's rooms, which their lives tell apart.
    for (lives, unlisted, seed) in [
        (1, false, None),
        (2, true, None),
        (3, false, Some(1)),
        (4, true, Some(1)),
    ] {
        let (mut ann, settings) = (
            ann.clone(),
            Some(
                Options {
                    lives,
                    unlisted,
                    ..coop()
                }
                .into(),
            ),
        );
        ann.create(pb::CreateRoomRequest {
            settings,
            seed,
            ..Default::default()
        })
        .await
        .unwrap();
        let mut bob = ann.with_token(bob.token().map(str::to_owned));
        bob.join("bob", false).await.unwrap();
        bob.plough().await;
    }
    let own = bob
        .call(pb::ListReplaysRequest::default())
        .await
        .unwrap()
        .replays;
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
                .map(|it| it.settings.unwrap().lives)
                .collect();
            assert_eq!(Vec::from_iter(lives), expected);
        }
    };
    check(&client).await;

    // The same, once they have come from format 3.
    _server.stop().await;
    db.go_back_to_format_3();
    let (_server, client) = start(&db.location).await;
    check(&client).await;
}

async fn pauses_and_locks_add_no_snapshots_to_a_long_replay(db: Database) {
    let (_server, client) = start(&db.location).await;
    let ann = client.host(coop(), &stripes(100, 100)).await;
    for y in 0..45 {
        let moves = (0..100)
            .map(|x| pb::Move::new(pb::MoveKind::Open, x, 2 * y))
            .collect();
        ann.call(pb::PlayRequest {
            moves,
            ..Default::default()
        })
        .await
        .unwrap();
        for undo in [false, true] {
            ann.call(pb::PauseRequest {
                resume: undo,
                ..Default::default()
            })
            .await
            .unwrap();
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
    let (mut stream, mut view, mut snapshots) = (
        ann.call(request).await.unwrap(),
        sweepers_api::View::default(),
        0,
    );
    while let Some(piece) = stream.message().await.unwrap() {
        for message in piece.frames.into_iter().filter_map(|frame| frame.event) {
            snapshots += u32::from(matches!(message.event, Some(Event::Snapshot(_))));
            view.apply(message, 0).unwrap();
        }
    }
    assert_eq!((snapshots, view.rows()), (1, rows));
}
