//! Rooms survive a restart, a crash and a failing database, with every move that was acknowledged.

use std::collections::BTreeSet;
use std::ops::Range;

use sweepers_api::{Client, View, pb};
use sweepers_game::Options;
use tonic::Code;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::support::*;

on_every_database!(
    a_room_comes_back_as_it_was,
    a_long_stage_comes_back_from_its_checkpoint,
    no_acknowledged_move_is_lost_to_a_kill_under_load,
    a_move_that_cannot_be_stored_is_never_shown_and_play_resumes,
    a_commit_is_refused_unless_the_log_ends_where_it_expects,
    a_room_whose_whole_log_was_deleted_plays_on,
    a_repeated_request_gets_its_first_reply_even_after_a_crash_or_the_stage_s_end,
);

/// Opens these safe rows of a striped layout cell by cell, until a call fails. Returns the cells
/// whose moves were answered.
async fn open_until_failure(player: Client, safe_rows: Range<u32>, width: u32) -> Vec<(u32, u32)> {
    let mut opened = Vec::new();
    for y in safe_rows.map(|row| 2 * row) {
        for x in 0..width {
            if player.try_open(x, y).await.is_err() {
                return opened;
            }
            opened.push((x, y));
        }
    }
    opened
}

async fn a_room_comes_back_as_it_was(db: Database) {
    let (server, client) = start(&db.location).await;
    let options = Options {
        intermission_ms: Some(3_000),
        ..Options::default()
    };
    let ann = client.host(options, SMALL).await;
    let bob = ann.add_player("bob").await;
    ann.flag(0, 3).await;
    bob.open(3, 0).await;
    ann.clear(SMALL).await;
    let before = [ann.look().await.unwrap(), bob.look().await.unwrap()];
    server.stop().await;

    let (_server, client) = start(&db.location).await;
    let ann = ann.connected_via(&client);
    let bob = bob.connected_via(&client);
    // The one change is that the room waits for its players, until the second has called.
    let mut expected = before.map(without_clocks);
    expected[0].version += 1;
    expected[0].progress.as_mut().unwrap().awaiting_players = true;
    expected[1].version += 2;
    assert_eq!(
        [ann.look().await.unwrap(), bob.look().await.unwrap()].map(without_clocks),
        expected
    );

    // The intermission's timer has survived too.
    with_timeout(ann.follow().until(|view| view.progress().stage == 2))
        .await
        .unwrap();
}

async fn a_long_stage_comes_back_from_its_checkpoint(db: Database) {
    let (server, client) = start(&db.location).await;
    let ann = client.host(coop(), &striped_layout(100, 200)).await;

    // Enough moves for the server to write several checkpoints within the stage.
    for y in 0..90 {
        ann.open_row(2 * y, 100).await;
    }
    let before = ann.rows().await;
    server.stop().await;

    let (_server, client) = start(&db.location).await;
    assert_eq!(ann.connected_via(&client).rows().await, before);
    assert_eq!(
        db.count("checkpoints WHERE stage = 0"),
        1,
        "only the latest within a stage is kept"
    );
}

async fn no_acknowledged_move_is_lost_to_a_kill_under_load(db: Database) {
    const SIDE: u32 = 200;
    const SAFE_CELLS: u32 = SIDE * SIDE / 2;
    const ROWS_PER_PLAYER: u32 = 10;
    const MOVES_BEFORE_KILL: u32 = 300;

    let mut server = ServerProcess::start(&db.location);
    let layout = striped_layout(SIDE as usize, SIDE as usize);
    let ann = connect(server.address)
        .host(Options::default(), &layout)
        .await;
    let players = [
        ann.clone(),
        ann.add_player("b").await,
        ann.add_player("c").await,
        ann.add_player("d").await,
    ];
    // The cells that a reply or a feed has shown to be open.
    let mut acknowledged = BTreeSet::new();
    let mut next_row = 0;
    for _ in 0..2 {
        let client = connect(server.address);
        let mut tasks = Vec::new();
        for player in &players {
            let rows = next_row..next_row + ROWS_PER_PLAYER;
            next_row = rows.end;
            tasks.push(tokio::spawn(open_until_failure(
                player.connected_via(&client),
                rows,
                SIDE,
            )));
        }

        let mut feed = ann.connected_via(&client).follow();
        let kill_below = SAFE_CELLS - acknowledged.len() as u32 - MOVES_BEFORE_KILL;
        let view = with_timeout(feed.until(|view| view.progress().safe_left < kill_below))
            .await
            .unwrap();
        drop(server);
        for cell in view.size().cells() {
            if view.tile(cell).is_open() {
                acknowledged.insert(view.size().xy(cell));
            }
        }
        for task in tasks {
            acknowledged.extend(task.await.unwrap());
        }

        server = ServerProcess::start(&db.location);
        let ann = ann.connected_via(&connect(server.address));
        eventually(async || ann.look().await.ok()).await;
        let view = ann.view().await;
        for &(x, y) in &acknowledged {
            let cell = view.size().cell(x, y).unwrap();
            assert!(view.tile(cell).is_open(), "({x}, {y}) was lost");
        }
        // The nth cell to be opened scores n.
        let open = u64::from(SAFE_CELLS - view.progress().safe_left);
        let total_score: u64 = view.players().map(|player| player.score).sum();
        assert_eq!(total_score, open * (open + 1) / 2);
    }
}

async fn a_move_that_cannot_be_stored_is_never_shown_and_play_resumes(db: Database) {
    let (server, client) = start(&db.location).await;
    let channel = endpoint(server.address()).connect_lazy();
    let health = async || {
        let reply = HealthClient::new(channel.clone())
            .check(HealthCheckRequest::default())
            .await;
        reply.unwrap().into_inner().status()
    };
    let ann = client.host(coop(), SMALL).await;
    let mut stream = ann.call(pb::WatchRequest::default()).await.unwrap();

    db.start_failing();
    for _ in 0..2 {
        assert_refused(ann.try_open(0, 0).await, Code::Unavailable, "STORE_DOWN");
    }
    poll_until(async || health().await == ServingStatus::NotServing).await;
    assert_eq!(ann.rows().await, ["#####"; 4]);

    db.stop_failing();
    poll_until(async || health().await == ServingStatus::Serving).await;
    let version = ann.open(4, 0).await.version;
    let mut view = View::default();
    while view.version() < version {
        view.apply(next_message(&mut stream).await, 0).unwrap();
        assert!(
            !view.rows().concat().contains('0'),
            "the move that failed was shown"
        );
    }
    assert_eq!(view.rows()[0], "####1");
}

async fn a_commit_is_refused_unless_the_log_ends_where_it_expects(db: Database) {
    let (_server, client) = start(&db.location).await;
    let ann = client.host(coop(), &striped_layout(3, 2)).await;
    let version = ann.open(0, 0).await.version;

    // Lose the last move, as if the database had been restored from an older copy.
    db.run(&format!("DELETE FROM log WHERE version = {version}"));
    assert_refused(ann.try_open(1, 0).await, Code::Unavailable, "STORE_DOWN");

    // The room reloads from the database, which has neither move.
    eventually(async || ann.try_open(2, 0).await.ok()).await;
    assert_eq!(ann.rows().await[0], "##2");
}

async fn a_room_whose_whole_log_was_deleted_plays_on(db: Database) {
    let (server, client) = start(&db.location).await;
    let ann = client.host(coop(), &striped_layout(3, 2)).await;
    ann.open(0, 0).await;
    ann.restart().await;
    let before = ann.look().await.unwrap().version;
    server.stop().await;
    // Retention empties the log like this if nothing has happened since the current stage began.
    db.run("DELETE FROM log");

    let (_server, client) = start(&db.location).await;
    let ann = ann.connected_via(&client);
    assert!(ann.open(2, 0).await.version > before);
    assert_eq!(ann.rows().await[0], "##2");
}

async fn a_repeated_request_gets_its_first_reply_even_after_a_crash_or_the_stage_s_end(
    db: Database,
) {
    let server = ServerProcess::start(&db.location);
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
    let ann = ann.connected_via(&client);
    assert_eq!(
        eventually(async || ann.call(batch("a", [0, 2])).await.ok()).await,
        first
    );
    assert_eq!(ann.rows().await, ["X###"]);

    let bob = ann.add_player("bob").await;
    let won = bob.call(batch("a", [1, 3])).await.unwrap();
    assert_eq!(
        won.outcomes().next_back(),
        Some(pb::Outcome::Cleared),
        "Bob's request id must not be mistaken for Ann's"
    );
    ann.restart().await;
    assert_eq!(bob.call(batch("a", [1, 3])).await.unwrap(), won);
    assert_eq!(bob.rows().await, ["####"]);

    // This request id is too long.
    assert_refused(
        bob.call(batch(&"é".repeat(65), [1, 3])).await,
        Code::InvalidArgument,
        "BAD_REQUEST",
    );
}
