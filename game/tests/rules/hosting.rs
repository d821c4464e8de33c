//! What a room's host can do: start the game, change settings, lock the room and remove players.

use sweepers_game::*;

use crate::support::*;

#[test]
fn nobody_sees_the_board_before_the_host_s_countdown_ends() {
    let mut game = TestGame::with_source(
        Options {
            wait_for_host: true,
            ..versus()
        },
        Source::Random,
    );
    assert!(matches!(
        game.act(BOB, Action::Start),
        Err(Refusal::NotHost(_))
    ));
    game.wait(60_000);
    game.act(ANN, Action::Start).unwrap();
    game.wait(2_999);
    assert!(game.act(ANN, Action::Open { x: 0, y: 0 }).is_err());
    assert!(game.dealt_layout.is_none());
    assert_eq!(game.phase(), Phase::Countdown);
    game.wait(1);
    assert!(game.rows(BOB).concat().contains('0'));
}

#[test]
fn new_settings_wait_for_the_next_stage() {
    let mut game = TestGame::with_source(versus().on(Preset::BEGINNER), Source::Random);
    game.hit_a_dealt_mine(BOB);
    game.act(ANN, Action::Configure(coop())).unwrap();
    assert_eq!(game.room.settings().mode, Mode::Versus);
    assert_eq!(game.room.next_settings().unwrap().mode, Mode::Coop);
    game.clear(ANN);
    let score = game.seat(ANN).score;
    game.wait(5_000);
    assert_eq!(game.room.settings().mode, Mode::Coop);
    assert_eq!(game.rows(BOB).len(), 10);
    assert!(!game.seat(BOB).out);
    assert_eq!(game.scores(), [("versus-beginner", score)]);
}

#[test]
fn a_lock_keeps_out_newcomers_and_a_removal_its_player() {
    let mut game = TestGame::new(versus(), SMALL);
    game.act(ANN, Action::Lock(true)).unwrap();
    assert_eq!(game.join(CAT), Err(Refusal::Locked));
    game.act(ANN, Action::Lock(false)).unwrap();
    game.act(ANN, Action::Remove(2)).unwrap();
    assert_eq!(game.join(BOB), Err(Refusal::Removed));
    assert!(game.join(CAT).is_ok());
}

#[test]
fn the_role_can_be_passed_on() {
    let mut game = TestGame::new(versus(), SMALL);
    assert_eq!(
        game.act(ANN, Action::PassHost(9)),
        Err(Refusal::NoSuchPlayer(9))
    );
    game.act(ANN, Action::PassHost(2)).unwrap();
    assert!(game.act(ANN, Action::Lock(true)).is_err());
    assert!(game.act(BOB, Action::Lock(true)).is_ok());
}
