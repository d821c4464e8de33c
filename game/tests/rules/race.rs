use sweepers_game::*;

use crate::table::*;

fn race() -> Table {
    let mut table = Table::new(mode(Mode::Race), SMALL);
    table.wait(3_000);
    table
}

#[test]
fn racers_get_the_same_no_guess_start_after_a_countdown_and_nobody_else_does() {
    let mut table = Table::with(mode(Mode::Race), Source::Random);
    assert!(table.room.settings().no_guess && table.phase() == Phase::Countdown);
    table.wait(3_000);
    table.join(CAT).unwrap();
    assert!(table.rows(ANN) == table.rows(BOB) && table.rows(ANN).concat().contains('0'));
    assert_eq!(table.rows(CAT), vec!["#".repeat(16); 16]);
    assert!(matches!(
        table.act(CAT, Action::Open { x: 0, y: 0 }),
        Err(Refusal::Out(_))
    ));
}

#[test]
fn each_further_mine_freezes_for_longer() {
    let mut table = race();
    for (x, y, freeze) in [(3, 0, 5_000), (0, 3, 10_000), (3, 3, 15_000)] {
        assert_eq!(table.open(ANN, x, y), Outcome::Mine);
        assert_eq!(
            table.act(ANN, Action::Open { x: 0, y: 0 }),
            Err(Refusal::TooSoon(freeze))
        );
        table.wait(freeze);
    }
    table.clear(ANN);
    assert_eq!(table.seat(ANN).contest.finish, Some((1, 30_000)));
}

#[test]
fn the_others_may_finish_for_their_places_within_the_limit() {
    for (wait, place) in [(59_999, Some(2)), (60_000, None)] {
        let mut table = race();
        table.clear(BOB);
        assert!(table.act(BOB, Action::Open { x: 3, y: 0 }).is_err());
        table.wait(wait);
        if place.is_some() {
            table.clear(ANN);
        }
        assert_eq!(
            (
                table.phase(),
                table.seat(ANN).contest.finish.map(|(place, _)| place)
            ),
            (Phase::Cleared, place)
        );
        table.act(BOB, Action::Restart).unwrap();
        assert_eq!(
            (
                table.seat(BOB).wins,
                table.seat(BOB).contest.finish,
                table.phase()
            ),
            (1, None, Phase::Countdown)
        );
    }
}

#[test]
fn a_race_that_all_its_racers_leave_is_over() {
    let mut table = race();
    table.join(CAT).unwrap();
    [ANN, BOB]
        .into_iter()
        .for_each(|who| _ = table.act(who, Action::Leave).unwrap());
    assert_eq!(table.phase(), Phase::Lost);
}
