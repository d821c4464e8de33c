//! An evening with friends: the table, a restart, a referee's chat, rematches and challenges.

use sweepers_api::{Client, pb};
use sweepers_game::{Mode, Options, Phase, Preset};
use tonic::Code;

use crate::support::*;

on_every_database!(
    the_table_outlasts_a_restart_and_forgets_an_erased_player,
    a_referee_chats_and_can_be_erased,
    a_rematch_is_unrated_and_so_is_the_fourth_pairing_of_a_day,
    a_challenge_has_the_same_board_and_first_move,
);

const TINY: &[&str] = &["..*.."];

fn at_once(mode: Mode) -> Options {
    Options {
        mode,
        countdown_ms: Some(0),
        ..Options::default()
    }
}

async fn until_playing(player: &Client) {
    let mut feed = player.follow();
    with_timeout(feed.until(|view| view.phase() == Phase::Playing))
        .await
        .unwrap();
}

async fn table(player: &Client) -> Vec<(String, u32)> {
    let rows = player
        .view()
        .await
        .table()
        .cloned()
        .unwrap_or_default()
        .rows;
    rows.into_iter().map(|row| (row.name, row.points)).collect()
}

async fn the_table_outlasts_a_restart_and_forgets_an_erased_player(db: Database) {
    let (server, client) = start(&db.location).await;
    let ann = client.host(at_once(Mode::Race), TINY).await;
    let bob = ann.add_player("Quillon").await;
    let mut feed = ann.follow();
    until_playing(&ann).await;
    for racer in [&bob, &ann] {
        racer.clear(TINY).await;
    }
    assert_feed_catches_up(&mut feed, &ann).await;
    bob.leave().await;
    ann.restart().await;
    server.stop().await;

    let (_server, client) = start(&db.location).await;
    let [ann, bob] = [ann, bob].map(|player| player.connected_via(&client));
    let ann_name = ann.view().await.me().unwrap().name.clone();
    assert_eq!(
        table(&ann).await,
        [("Quillon".to_owned(), 2), (ann_name.clone(), 1)]
    );
    let replay = ann.replay(&ann.replays().await[0].id).await.unwrap();
    assert!(replay.iter().all(|view| view.table().is_none()));

    bob.forget().await;
    assert_eq!(table(&ann).await, [(ann_name, 1)]);
}

#[tokio::test]
async fn after_a_restart_timers_wait_for_the_players_but_moves_do_not() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("db").display().to_string();
    let (server, client) = start(&file).await;
    let ann = client.host(at_once(Mode::Flags), SMALL).await;
    let bob = ann.add_player("bob").await;
    until_playing(&ann).await;
    server.stop().await;

    let (_server, client) = start(&file).await;
    let [ann, bob] = [ann, bob].map(|player| player.connected_via(&client));
    assert_eq!(ann.open(3, 0).await.outcome(), pb::Outcome::Found);
    let progress = ann.view().await.progress().clone();
    assert!(progress.awaiting_players);
    assert_eq!(progress.countdown_ms, 30_000);
    assert!(!bob.view().await.progress().awaiting_players);
}

async fn a_referee_chats_and_can_be_erased(db: Database) {
    let (_server, client) = start(&db.location).await;
    let referee = client.with_new_token();
    let request = pb::CreateRoomRequest {
        settings: Some(
            Options {
                refereed: true,
                ..coop()
            }
            .into(),
        ),
        ..Default::default()
    };
    let room = referee.call(request).await.unwrap().room;
    assert_eq!(room.split('-').count(), 2, "a listed room has a short name");
    let referee = referee.in_room(room_name(&room));
    let ann = referee.add_player("ann").await;

    referee.say("five minutes").await.unwrap();
    let line = ann.view().await.chat()[0].clone();
    assert_eq!((line.player_id, line.name.as_str()), (0, "referee"));
    referee.forget().await;
    assert_eq!(ann.view().await.chat(), []);
}

async fn a_rematch_is_unrated_and_so_is_the_fourth_pairing_of_a_day(db: Database) {
    let (_server, client) = start(&db.location).await;
    let (ann, bob) = (client.with_new_token(), client.with_new_token());
    let offer = pb::OfferRematchRequest::default;
    let [winner, loser] = ann.pair_with(&bob).await;
    assert_refused(
        loser.call(offer()).await,
        Code::FailedPrecondition,
        "WRONG_PHASE",
    );
    let show = pb::ShowBoardsRequest::default();
    assert_refused(winner.call(show).await, Code::PermissionDenied, "NOT_HOST");

    winner.solve().await;
    loser.call(offer()).await.unwrap();
    assert_eq!(
        winner.view().await.players().filter(|it| it.ready).count(),
        1
    );
    winner.call(offer()).await.unwrap();
    until_playing(&winner).await;
    assert_eq!(
        winner.view().await.settings().occasion(),
        pb::Occasion::Unspecified
    );
    winner.solve().await;
    assert_eq!(ann.profile().await.rated_games, 1);

    for expected_games in [2, 3, 3] {
        let [winner, loser] = ann.pair_with(&bob).await;
        winner.solve().await;
        loser.leave().await;
        winner.leave().await;
        assert_eq!(ann.profile().await.rated_games, expected_games);
    }
}

async fn a_challenge_has_the_same_board_and_first_move(db: Database) {
    let (_server, client) = start(&db.location).await;
    let covered = Options {
        starting_area: false,
        ..no_guess_coop(Preset::INTERMEDIATE)
    };
    let ann = client.host_random(covered).await;
    ann.open(8, 8).await;
    let after_first_move = ann.rows().await;
    ann.solve().await;
    let won = ann.view().await;
    let replay_id = ann.replays().await[0].id.clone();
    let accept = |replay_id: &str| pb::AcceptChallengeRequest {
        replay_id: replay_id.to_owned(),
        name: "bob".into(),
    };

    let bob = client.with_new_token();
    let room = bob.call(accept(&replay_id)).await.unwrap().room;
    let bob = bob.in_room(room_name(&room));
    until_playing(&bob).await;
    assert_eq!(bob.rows().await, after_first_move);
    let hint = bob.call(pb::UseHintRequest::default()).await;
    assert_refused(hint, Code::FailedPrecondition, "WRONG_MODE");
    bob.solve().await;
    let view = bob.view().await;
    assert_eq!(view.solution(), won.solution());
    assert_eq!(view.challenge_ms(), Some(won.progress().elapsed_ms));
    assert_eq!(view.progress().unranked(), pb::Unranked::Prepared);

    let prepared = bob.call(accept(&bob.replays().await[0].id)).await;
    let refusal = prepared.unwrap_err();
    assert!(
        refusal.message().ends_with("board was prepared"),
        "{refusal}"
    );
}

#[tokio::test]
async fn a_projector_gets_the_racers_boards_once_the_host_allows_it() {
    let (_server, client) = start(":memory:").await;
    let ann = client.host(at_once(Mode::Race), TINY).await;
    let bob = ann.add_player("bob").await;
    until_playing(&ann).await;
    bob.open(4, 0).await;
    let boards = async |viewer: &Client| {
        let reply = viewer
            .call(pb::GetRaceBoardsRequest::default())
            .await
            .unwrap();
        Vec::from_iter(reply.boards.into_iter().map(|board| board.rows.concat()))
    };
    let projector = ann.without_token();
    assert_eq!(boards(&projector).await, [""; 0]);
    ann.call(pb::ShowBoardsRequest::default()).await.unwrap();
    assert_eq!(boards(&projector).await, ["#####", "###10"]);
    assert_eq!(boards(&ann).await, [""; 0]);
}
