//! Tests of waiting for other players: the ready check, idle stages, skipping ahead, and the queue
//! for a duel.

use super::*;

fn finished(change: impl FnOnce(&mut Vec<pb::Player>)) -> GameScreen {
    game(changed(versus(), |settings, progress, players| {
        settings.stages = 1;
        progress.phase = pb::Phase::Cleared.into();
        change(players);
    }))
}

#[test]
fn a_rematch_waits_for_the_others_unless_the_host_says_so() {
    let mut game = finished(|_| {});
    keys(&mut game, "r");
    assert_eq!(requests(&mut game), [RoomRequest::Ready(1)]);

    let mut host = finished(|players| players[0].ready = true);
    assert!(screen(&mut host).contains("Waiting for bob. Press Enter to start"));
    keys(&mut host, "r\n");
    assert_eq!(
        requests(&mut host),
        [RoomRequest::NotReady(1), RoomRequest::Restart(1)]
    );

    let mut guest = finished(|players| players[0].host = false);
    keys(&mut guest, "\n");
    assert_eq!(requests(&mut guest), []);
}

#[test]
fn the_last_seconds_of_an_idle_stage_are_counted_down_without_any_message() {
    let mut game = game(changed(versus(), |settings, progress, _| {
        settings.idle_ms = 30_000;
        progress.idle_left_ms = 30_000;
        progress.phase = pb::Phase::Ready.into();
    }));
    assert!(!screen(&mut game).contains("ends in"));
    assert_eq!(game.next_change(), Some(20_000));
    game.state.now = 22_500;
    assert!(screen(&mut game).contains("The stage ends in 8 s"));
    assert_eq!(game.next_change(), Some(500));
}

#[test]
fn a_player_who_is_out_can_skip_only_their_own_bots() {
    let with_bot_of = |owner| {
        game(changed(versus(), |settings, _, players| {
            settings.stages = 3;
            players[0].out = true;
            players[1].added_by = Some(owner);
        }))
    };
    let mut game = with_bot_of(3);
    keys(&mut game, "\n");
    assert_eq!(requests(&mut game), []);

    let mut game = with_bot_of(1);
    assert!(screen(&mut game).contains("Press Enter to skip"));
    keys(&mut game, "\n");
    assert_eq!(requests(&mut game), [RoomRequest::Skip(1)]);
}

#[test]
fn anybody_who_is_alone_can_bring_a_bot() {
    let mut game = game(changed(versus(), |_, _, players| {
        players[0].host = false;
        players[1].away = true;
    }));
    keys(&mut game, "cjj\n");
    assert_eq!(
        requests(&mut game),
        [RoomRequest::AddBot("hard".parse().unwrap())]
    );
}

#[test]
fn a_player_who_queues_for_a_duel_is_told_their_place() {
    let mut game = game(changed(
        room(pb::Mode::Flags, pb::Phase::Playing, &OPENED),
        |_, progress, players| {
            players.extend([player(3, "cy", 0), player(4, "di", 0)]);
            progress.turn_player_id = 2;
            players[0].ticket = 9;
            players[3].ticket = 5;
            players[1].side = "A".into();
            players[2].side = "B".into();
        },
    ));
    assert!(screen(&mut game).contains("You are 2nd"));
}

#[test]
fn the_results_keep_a_winner_who_has_left() {
    let result = |player_id, name: &str, place| pb::PlayerResult {
        player_id,
        name: name.into(),
        place,
        won: place == 1,
        ..Default::default()
    };
    let mut snapshot = changed(versus(), |settings, progress, players| {
        settings.stages = 1;
        progress.phase = pb::Phase::Cleared.into();
        progress.winner_ids = vec![3];
        players.truncate(1);
    });
    snapshot.results = vec![result(3, "cy", 1), result(1, "ann", 2)];
    let shown = screen(&mut game(snapshot));
    for text in ["cy wins", "1 cy", "2 ann"] {
        assert!(shown.contains(text), "{text} in {shown}");
    }
}
