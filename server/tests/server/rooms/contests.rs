//! Games of Race and of Flags are played to their ends, although the server is killed in between.

use sweepers_api::{Client, pb};
use sweepers_game::{Mode, Options, Phase};
use tonic::Code;

use crate::support::*;

/// Seats Ann and Bob in a new room on [`SMALL`], and waits until the countdown is over.
async fn start_game(server: &ServerProcess, options: Options) -> [Client; 2] {
    let ann = connect(server.address).host(options, SMALL).await;
    let bob = ann.add_player("bob").await;
    with_timeout(ann.follow().until(|view| view.phase() == Phase::Playing))
        .await
        .unwrap();
    [ann, bob]
}

/// Returns the new server, and the same players connected to it.
fn kill_and_restart(
    server: ServerProcess,
    db: &Database,
    players: [Client; 2],
) -> (ServerProcess, [Client; 2]) {
    drop(server);
    let server = ServerProcess::start(&db.location);
    let players = players.map(|player| player.connected_via(&connect(server.address)));
    (server, players)
}

#[tokio::test]
async fn a_race_hides_each_board_and_keeps_its_freeze_and_time_limit_through_a_kill() {
    let db = Database::sqlite();
    let server = ServerProcess::start(&db.location);
    let options = Options {
        mode: Mode::Race,
        freeze_ms: 60_000,
        finish_ms: 2_000,
        ..Options::default()
    };
    let [ann, bob] = start_game(&server, options).await;
    bob.open(0, 0).await;
    bob.open(3, 0).await;
    ann.open(4, 0).await;

    // A spectator sees how far each racer is, but none of their cells. Ann sees only her own.
    let spectator_view = ann.without_token().view().await;
    assert_eq!(spectator_view.rows(), ["#####"; 4]);
    assert_eq!(spectator_view.player(2).unwrap().safe_left, 8);
    assert_eq!(ann.rows().await[0], "####1");
    ann.clear(SMALL).await;

    let (_server, [ann, bob]) = kill_and_restart(server, &db, [ann, bob]);

    // Bob is still frozen for the mine that he hit, until his time to finish after Ann runs out.
    assert_refused(
        bob.try_open(4, 0).await,
        Code::FailedPrecondition,
        "TOO_SOON",
    );
    let mut feed = bob.follow();
    let end = with_timeout(feed.until(|view| view.phase().is_over()))
        .await
        .unwrap();
    assert_eq!(end.progress().winner_ids, [1]);
    assert_eq!(end.player(1).unwrap().place, 1);
    assert_eq!(end.rows()[0], "001X#");
    let replay_id = ann.replays().await.remove(0).id;
    assert_eq!(ann.replay_end(&replay_id).await.rows(), ann.rows().await);
}

#[tokio::test]
async fn a_duel_keeps_its_turn_and_ends_by_mines_or_by_leaving() {
    let db = Database::sqlite();
    let server = ServerProcess::start(&db.location);
    let options = Options {
        mode: Mode::Flags,
        ..Options::default()
    };
    let [ann, bob] = start_game(&server, options).await;
    assert_eq!(ann.open(3, 0).await.outcome(), pb::Outcome::Found);
    ann.open(0, 0).await;

    let (_server, [ann, bob]) = kill_and_restart(server, &db, [ann, bob]);
    assert_refused(
        ann.try_open(0, 3).await,
        Code::FailedPrecondition,
        "NOT_YOUR_TURN",
    );
    assert!(bob.view().await.progress().countdown_ms > 0);
    let bomb = pb::Move::new(pb::MoveKind::Bomb, 2, 3);
    assert_eq!(bob.play_batch(vec![bomb]).await.unwrap().score, 2);
    assert_eq!(ann.rows().await, ["001A#", "00111", "11111", "B11B1"]);
    let replay_id = ann.replays().await.remove(0).id;
    assert_eq!(ann.replay_end(&replay_id).await.rows(), ann.rows().await);

    // Bob leaves in the second game, which gives it to Ann.
    ann.restart().await;
    let mut feed = ann.follow();
    with_timeout(feed.until(|view| view.progress().turn_player_id == 2))
        .await
        .unwrap();
    bob.leave().await;
    let end = with_timeout(feed.until(|view| view.phase().is_over()))
        .await
        .unwrap();
    assert_eq!(end.me().unwrap().wins, 1);
}

#[tokio::test]
async fn a_turn_clock_runs_on_after_a_kill_to_a_forfeit() {
    let db = Database::sqlite();
    let server = ServerProcess::start(&db.location);
    let options = Options {
        mode: Mode::Flags,
        turn_ms: 400,
        ..Options::default()
    };
    let players = start_game(&server, options).await;
    let (_server, [ann, _]) = kill_and_restart(server, &db, players);
    let mut feed = ann.follow();
    let end = with_timeout(feed.until(|view| view.phase().is_over()))
        .await
        .unwrap();
    assert_eq!(end.progress().winner_ids, [2]);
    assert_eq!(end.me().unwrap().faults, 3);
}
