//! The calls, and the error table.

use pb::MoveKind::{Chord, Flag, Open};
use sweepers_api::{pb, retry_delay};
use sweepers_game::{Options, RoomName};
use tonic::Code::*;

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
    let ann = client
        .host(
            Options {
                max_players: 2,
                rejoin_ms: 60_000,
                ..Options::default()
            },
            SMALL,
        )
        .await;
    let mut bob = ann.guest("bob").await;
    bob.open(3, 0).await;
    let before = essence(ann.look().await.unwrap());

    assert_refused(ann.try_open(5, 0).await, InvalidArgument, "OFF_BOARD");
    assert_refused(
        ann.call(batch(&[(Open, 0, 0), (Open, 0, 4)])).await,
        InvalidArgument,
        "OFF_BOARD",
    );
    assert_refused(
        ann.call(batch(&[(Open, 0, 0); 101])).await,
        InvalidArgument,
        "BAD_REQUEST",
    );
    assert_refused(
        ann.call(pb::FlagRequest {
            mark: 99,
            ..Default::default()
        })
        .await,
        InvalidArgument,
        "BAD_REQUEST",
    );
    assert_refused(
        ann.stranger().join("\x1b[2J", false).await,
        InvalidArgument,
        "BAD_REQUEST",
    );
    assert_refused(
        ann.stranger().try_open(0, 0).await,
        Unauthenticated,
        "BAD_TOKEN",
    );
    assert_refused(
        ann.with_token(Some("1".into())).look().await,
        Unauthenticated,
        "BAD_TOKEN",
    );
    assert_refused(
        ann.with_token(Some("0".repeat(64))).try_open(0, 0).await,
        PermissionDenied,
        "NOT_SEATED",
    );
    assert_refused(
        bob.call(pb::RestartRequest::default()).await,
        PermissionDenied,
        "NOT_HOST",
    );
    assert_refused(
        ann.in_room(RoomName::new("nowhere").unwrap()).look().await,
        NotFound,
        "NO_SUCH_ROOM",
    );
    assert_refused(bob.join("ANN", false).await, AlreadyExists, "NAME_TAKEN");
    assert_refused(
        ann.call(pb::CreateRoomRequest {
            room: "Lobby".into(),
            ..Default::default()
        })
        .await,
        AlreadyExists,
        "ROOM_EXISTS",
    );
    assert_refused(bob.try_open(0, 0).await, FailedPrecondition, "OUT");
    assert_refused(
        ann.call(pb::PauseRequest::default()).await,
        FailedPrecondition,
        "WRONG_MODE",
    );
    assert_refused(
        ann.call(pb::PointRequest::default()).await,
        FailedPrecondition,
        "WRONG_MODE",
    );
    assert_refused(
        ann.call(pb::FlagRequest {
            stage: 2,
            ..Default::default()
        })
        .await,
        Aborted,
        "WRONG_STAGE",
    );
    assert_refused(
        ann.stranger().join("cat", false).await,
        ResourceExhausted,
        "ROOM_FULL",
    );
    assert!(
        retry_delay(&assert_refused(
            bob.join("", false).await,
            FailedPrecondition,
            "TOO_SOON"
        ))
        .is_some()
    );

    assert_eq!(essence(ann.look().await.unwrap()), before);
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
    use pb::Outcome::*;
    assert_eq!(
        reply.outcomes().collect::<Vec<_>>(),
        [Opened, Unchanged, Opened, Mine]
    );
    assert_eq!(
        (reply.score, ann.rows().await),
        (
            19,
            ["001F#", "0011#", "111##", "X####"]
                .map(String::from)
                .to_vec()
        )
    );
}

#[tokio::test]
async fn a_batch_does_not_spill_into_the_next_stage_or_tell_of_its_mines() {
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
    let reply = ann
        .call(batch(&[(Open, 0, 0), (Open, 1, 0)]))
        .await
        .unwrap();
    assert_eq!(
        (
            reply.outcomes.len(),
            reply.cells.len(),
            reply.cells[0].cells.as_str()
        ),
        (1, 1, "1")
    );
    assert_eq!(
        (ann.view().await.progress().stage, ann.rows().await),
        (2, vec!["##".to_owned()])
    );
}

#[tokio::test]
async fn the_host_runs_the_room() {
    let (_server, client) = start(":memory:").await;
    let ann = client
        .host_random(Options {
            wait_for_host: true,
            ..Options::default()
        })
        .await;
    let (mut bob, cat) = (ann.guest("bob").await, ann.guest("cat").await);
    let mut feed = bob.follow();
    assert_refused(ann.try_open(0, 0).await, FailedPrecondition, "WRONG_PHASE");

    ann.call(pb::RemovePlayerRequest {
        player_id: 2,
        ..Default::default()
    })
    .await
    .unwrap();
    assert_refused(bob.join("bob", false).await, PermissionDenied, "REMOVED");
    ann.call(pb::LockRoomRequest::default()).await.unwrap();
    assert_refused(
        ann.stranger().join("dan", false).await,
        PermissionDenied,
        "ROOM_LOCKED",
    );
    ann.call(pb::PassHostRequest {
        player_id: 3,
        ..Default::default()
    })
    .await
    .unwrap();
    let settings = Some(
        Options {
            wait_for_host: true,
            ..coop()
        }
        .into(),
    );
    cat.call(pb::UpdateRoomRequest {
        settings,
        ..Default::default()
    })
    .await
    .unwrap();
    cat.call(pb::StartRequest::default()).await.unwrap();

    let view = soon(feed.until(|view| view.phase().takes_moves()))
        .await
        .unwrap();
    assert_eq!(
        (view.size().width(), view.is_locked(), view.me()),
        (10, true, None)
    );
    assert_settles(&mut feed, &bob).await;
}
