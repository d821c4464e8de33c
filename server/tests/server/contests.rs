//! Race and Flags, played to their ends through a kill of the server.

use sweepers_api::{Client, pb};
use sweepers_game::{Mode, Options, Phase};
use tonic::Code;

use crate::support::*;

async fn begin(server: &Process, options: Options) -> [Client; 2] {
    let ann = connect(server.address).host(options, SMALL).await;
    let bob = ann.guest("bob").await;
    soon(ann.follow().until(|view| view.phase() == Phase::Playing))
        .await
        .unwrap();
    [ann, bob]
}

fn kill_and_restart(
    server: Process,
    db: &Database,
    players: [Client; 2],
) -> (Process, [Client; 2]) {
    drop(server);
    let server = Process::start(&db.location);
    let players = players.map(|player| player.through(&connect(server.address)));
    (server, players)
}

#[tokio::test]
async fn a_race_keeps_its_secrets_its_freeze_and_its_time_limit() {
    let db = Database::sqlite();
    let server = Process::start(&db.location);
    let [ann, bob] = begin(
        &server,
        Options {
            mode: Mode::Race,
            freeze_ms: 60_000,
            finish_ms: 2_000,
            ..Options::default()
        },
    )
    .await;
    bob.open(0, 0).await;
    bob.open(3, 0).await;
    ann.open(4, 0).await;
    let seen = ann.stranger().view().await;
    assert_eq!(
        (
            seen.rows(),
            seen.player(2).unwrap().safe_left,
            ann.rows().await.remove(0)
        ),
        (vec!["#####".to_owned(); 4], 8, "####1".to_owned())
    );
    ann.clear(SMALL).await;

    let (_server, [ann, bob]) = kill_and_restart(server, &db, [ann, bob]);
    assert_refused(
        bob.try_open(4, 0).await,
        Code::FailedPrecondition,
        "TOO_SOON",
    );
    let mut feed = bob.follow();
    let end = soon(feed.until(|view| view.phase().is_over()))
        .await
        .unwrap();
    assert_eq!(
        (
            &end.progress().winner_ids[..],
            end.player(1).unwrap().place,
            end.rows()[0].as_str()
        ),
        (&[1][..], 1, "001X#")
    );
    assert_eq!(
        ann.replay(&ann.replays().await[0].id)
            .await
            .unwrap()
            .pop()
            .unwrap()
            .rows(),
        ann.rows().await
    );
}

#[tokio::test]
async fn a_duel_keeps_its_turn_and_ends_by_mines_or_by_leaving() {
    let db = Database::sqlite();
    let server = Process::start(&db.location);
    let [ann, bob] = begin(
        &server,
        Options {
            mode: Mode::Flags,
            ..Options::default()
        },
    )
    .await;
    assert_eq!(ann.open(3, 0).await.outcome(), pb::Outcome::Found);
    ann.open(0, 0).await;

    let (_server, [ann, bob]) = kill_and_restart(server, &db, [ann, bob]);
    assert_refused(
        ann.try_open(0, 3).await,
        Code::FailedPrecondition,
        "NOT_YOUR_TURN",
    );
    assert!(bob.view().await.progress().countdown_ms > 0);
    let bomb = pb::PlayRequest {
        moves: vec![pb::Move::new(pb::MoveKind::Bomb, 2, 3)],
        ..Default::default()
    };
    assert_eq!(bob.call(bomb).await.unwrap().score, 2);
    assert_eq!(ann.rows().await, ["001A#", "00111", "11111", "B11B1"]);
    assert_eq!(
        ann.replay(&ann.replays().await[0].id)
            .await
            .unwrap()
            .pop()
            .unwrap()
            .rows(),
        ann.rows().await
    );

    ann.restart().await;
    let mut feed = ann.follow();
    soon(feed.until(|view| view.progress().turn_player_id == 2))
        .await
        .unwrap();
    bob.call(pb::LeaveRequest::default()).await.unwrap();
    assert_eq!(
        soon(feed.until(|view| view.phase().is_over()))
            .await
            .unwrap()
            .me()
            .unwrap()
            .wins,
        1
    );
}

#[tokio::test]
async fn a_turn_clock_runs_on_after_a_kill_to_a_forfeit() {
    let db = Database::sqlite();
    let server = Process::start(&db.location);
    let players = begin(
        &server,
        Options {
            mode: Mode::Flags,
            turn_ms: 400,
            ..Options::default()
        },
    )
    .await;
    let (_server, [ann, _]) = kill_and_restart(server, &db, players);
    let mut feed = ann.follow();
    let end = soon(feed.until(|view| view.phase().is_over()))
        .await
        .unwrap();
    assert_eq!(
        (&end.progress().winner_ids[..], end.me().unwrap().faults),
        (&[2][..], 3)
    );
}
