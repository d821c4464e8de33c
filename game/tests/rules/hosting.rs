use sweepers_game::*;

use crate::table::*;

#[test]
fn nobody_sees_the_board_before_the_host_s_countdown_ends() {
    let mut table = Table::with(
        Options {
            wait_for_host: true,
            ..versus()
        },
        Source::Random,
    );
    assert!(matches!(
        table.act(BOB, Action::Start),
        Err(Refusal::NotHost(_))
    ));
    table.wait(60_000);
    table.act(ANN, Action::Start).unwrap();
    table.wait(2_999);
    assert!(table.act(ANN, Action::Open { x: 0, y: 0 }).is_err());
    assert!(table.dealt.is_none() && table.phase() == Phase::Countdown);
    table.wait(1);
    assert!(table.rows(BOB).concat().contains('0'));
}

#[test]
fn new_settings_wait_for_the_next_stage() {
    let mut table = Table::with(versus().on(Preset::BEGINNER), Source::Random);
    table.hit_a_dealt_mine(BOB);
    table.act(ANN, Action::Configure(coop())).unwrap();
    assert_eq!(
        (
            table.room.settings().mode,
            table.room.next_settings().unwrap().mode
        ),
        (Mode::Versus, Mode::Coop)
    );
    table.clear(ANN);
    let score = table.seat(ANN).score;
    table.wait(5_000);
    assert_eq!(
        (
            table.room.settings().mode,
            table.rows(BOB).len(),
            table.seat(BOB).out
        ),
        (Mode::Coop, 10, false)
    );
    assert_eq!(table.scores(), [("versus-beginner", score)]);
}

#[test]
fn a_lock_keeps_out_newcomers_and_a_removal_its_player() {
    let mut table = Table::new(versus(), SMALL);
    table.act(ANN, Action::Lock(true)).unwrap();
    assert_eq!(table.join(CAT), Err(Refusal::Locked));
    table.act(ANN, Action::Lock(false)).unwrap();
    table.act(ANN, Action::Remove(2)).unwrap();
    assert_eq!(table.join(BOB), Err(Refusal::Removed));
    assert!(table.join(CAT).is_ok());
}

#[test]
fn the_role_can_be_passed_on() {
    let mut table = Table::new(versus(), SMALL);
    assert_eq!(
        table.act(ANN, Action::PassHost(9)),
        Err(Refusal::NoSuchPlayer(9))
    );
    table.act(ANN, Action::PassHost(2)).unwrap();
    assert!(
        table.act(ANN, Action::Lock(true)).is_err() && table.act(BOB, Action::Lock(true)).is_ok()
    );
}
