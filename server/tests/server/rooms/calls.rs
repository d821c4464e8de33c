//! The calls that players and hosts make in a room, and the gRPC code and reason of each refusal.

use sweepers_api::pb::MoveKind::{Chord, Flag, Open};
use sweepers_api::pb::Outcome;
use sweepers_api::{pb, retry_delay};
use sweepers_game::Options;
use tonic::Code;

use crate::support::*;

fn batch(moves: &[(pb::MoveKind, u32, u32)]) -> pb::PlayRequest {
    pb::PlayRequest {
        moves: moves
            .iter()
            .map(|&(kind, x, y)| pb::Move::new(kind, x, y))
            .collect(),
        ..Default::default()
    }
}

#[tokio::test]
async fn each_refusal_has_its_code_and_reason_and_changes_nothing() {
    let (_server, client) = start(":memory:").await;
    let options = Options {
        max_players: 2,
        rejoin_ms: 60_000,
        ..Options::default()
    };
    let ann = client.host(options, SMALL).await;
    let mut bob = ann.add_player("bob").await;

    // Bob hits a mine, so he is out and must wait before he joins again.
    bob.open(3, 0).await;
    let before = without_clocks(ann.look().await.unwrap());

    assert_refused(ann.try_open(5, 0).await, Code::InvalidArgument, "OFF_BOARD");
    assert_refused(
        ann.call(batch(&[(Open, 0, 0), (Open, 0, 4)])).await,
        Code::InvalidArgument,
        "OFF_BOARD",
    );
    assert_refused(
        ann.call(batch(&[(Open, 0, 0); pb::MAX_BATCH + 1])).await,
        Code::InvalidArgument,
        "BAD_REQUEST",
    );
    let request = pb::FlagRequest {
        mark: 99,
        ..Default::default()
    };
    assert_refused(
        ann.call(request).await,
        Code::InvalidArgument,
        "BAD_REQUEST",
    );
    assert_refused(
        ann.without_token().join("\x1b[2J", false).await,
        Code::InvalidArgument,
        "BAD_REQUEST",
    );
    assert_refused(
        ann.without_token().try_open(0, 0).await,
        Code::Unauthenticated,
        "BAD_TOKEN",
    );
    assert_refused(
        ann.with_token(Some("1".into())).look().await,
        Code::Unauthenticated,
        "BAD_TOKEN",
    );
    assert_refused(
        ann.with_fixed_token('0').try_open(0, 0).await,
        Code::PermissionDenied,
        "NOT_SEATED",
    );
    assert_refused(
        bob.call(pb::RestartRequest::default()).await,
        Code::PermissionDenied,
        "NOT_HOST",
    );
    assert_refused(
        ann.in_room(room_name("nowhere")).look().await,
        Code::NotFound,
        "NO_SUCH_ROOM",
    );
    assert_refused(
        bob.join("ANN", false).await,
        Code::AlreadyExists,
        "NAME_TAKEN",
    );
    let request = pb::CreateRoomRequest {
        room: "Lobby".into(),
        ..Default::default()
    };
    assert_refused(ann.call(request).await, Code::AlreadyExists, "ROOM_EXISTS");
    assert_refused(bob.try_open(0, 0).await, Code::FailedPrecondition, "OUT");
    assert_refused(
        bob.call(pb::PauseRequest::default()).await,
        Code::PermissionDenied,
        "NOT_HOST",
    );
    assert_refused(
        ann.call(pb::PointRequest::default()).await,
        Code::FailedPrecondition,
        "WRONG_MODE",
    );
    let request = pb::FlagRequest {
        stage: 2,
        ..Default::default()
    };
    assert_refused(ann.call(request).await, Code::Aborted, "WRONG_STAGE");
    assert_refused(
        ann.without_token().join("cat", false).await,
        Code::ResourceExhausted,
        "ROOM_FULL",
    );
    let too_soon = assert_refused(
        bob.join("", false).await,
        Code::FailedPrecondition,
        "TOO_SOON",
    );
    assert!(retry_delay(&too_soon).is_some());

    assert_eq!(without_clocks(ann.look().await.unwrap()), before);
}

#[tokio::test]
async fn a_batch_is_played_in_order_and_stops_at_a_mine() {
    let (_server, client) = start(":memory:").await;
    let ann = client.host(Options { lives: 2, ..coop() }, SMALL).await;
    let reply = ann
        .call(batch(&[
            (Open, 0, 0),
            (Flag, 3, 0),
            (Chord, 2, 0),
            (Open, 0, 3),
            (Open, 4, 0),
        ]))
        .await
        .unwrap();

    assert_eq!(
        reply.outcomes().collect::<Vec<_>>(),
        [
            Outcome::Opened,
            Outcome::Unchanged,
            Outcome::Opened,
            Outcome::Mine
        ]
    );
    assert_eq!(reply.score, 19);
    assert_eq!(ann.rows().await, ["001F#", "0011#", "111##", "X####"]);
}

#[tokio::test]
async fn a_batch_ends_with_its_stage_and_its_reply_shows_no_mines() {
    let (_server, client) = start(":memory:").await;
    let options = Options {
        intermission_ms: Some(0),
        ..Options::default()
    };
    let ann = client.host(options, &[".*"]).await;
    let reply = ann
        .call(batch(&[(Open, 0, 0), (Open, 1, 0)]))
        .await
        .unwrap();
    assert_eq!(reply.outcomes.len(), 1);
    assert_eq!(reply.cells.len(), 1);
    assert_eq!(reply.cells[0].cells.as_str(), "1");
    assert_eq!(ann.view().await.progress().stage, 2);
    assert_eq!(ann.rows().await, ["##"]);
}

#[tokio::test]
async fn the_host_runs_the_room() {
    let (_server, client) = start(":memory:").await;
    let options = Options {
        wait_for_host: true,
        ..Options::default()
    };
    let ann = client.host_random(options).await;
    let mut bob = ann.add_player("bob").await;
    let cat = ann.add_player("cat").await;
    let mut feed = bob.follow();
    assert_refused(
        ann.try_open(0, 0).await,
        Code::FailedPrecondition,
        "WRONG_PHASE",
    );

    let request = pb::RemovePlayerRequest {
        player_id: 2,
        ..Default::default()
    };
    ann.call(request).await.unwrap();
    assert_refused(
        bob.join("bob", false).await,
        Code::PermissionDenied,
        "REMOVED",
    );

    ann.call(pb::LockRoomRequest::default()).await.unwrap();
    assert_refused(
        ann.without_token().join("dan", false).await,
        Code::PermissionDenied,
        "ROOM_LOCKED",
    );

    // Cat becomes the host, changes the settings and starts the game.
    let request = pb::PassHostRequest {
        player_id: 3,
        ..Default::default()
    };
    ann.call(request).await.unwrap();
    let options = Options {
        wait_for_host: true,
        ..coop()
    };
    let settings = Some(options.into());
    cat.call(pb::UpdateRoomRequest {
        settings,
        ..Default::default()
    })
    .await
    .unwrap();
    cat.call(pb::StartRequest::default()).await.unwrap();

    let view = with_timeout(feed.until(|view| view.phase().takes_moves()))
        .await
        .unwrap();
    assert_eq!(view.size().width(), 10);
    assert!(view.is_locked());
    assert_eq!(view.me(), None);
    assert_feed_catches_up(&mut feed, &bob).await;
}
