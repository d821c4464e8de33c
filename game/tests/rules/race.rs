//! The race mode: private boards, freezes and places.

use sweepers_game::*;

use crate::support::*;

/// A race between Ann and Bob whose countdown has just ended.
fn race() -> TestGame {
    let mut game = TestGame::new(mode(Mode::Race), SMALL);
    game.wait(3_000);
    game
}

#[test]
fn racers_get_the_same_no_guess_start_after_a_countdown_and_nobody_else_does() {
    let mut game = TestGame::with_source(mode(Mode::Race), Source::Random);
    assert!(game.room.settings().no_guess);
    assert_eq!(game.phase(), Phase::Countdown);
    game.wait(3_000);
    game.join(CAT).unwrap();
    assert_eq!(game.rows(ANN), game.rows(BOB));
    assert!(game.rows(ANN).concat().contains('0'));
    assert_eq!(game.rows(CAT), vec!["#".repeat(16); 16]);
    assert!(matches!(
        game.act(CAT, Action::Open { x: 0, y: 0 }),
        Err(Refusal::Out(_))
    ));
}

#[test]
fn each_further_mine_freezes_for_longer() {
    let mut game = race();
    for (x, y, freeze) in [(3, 0, 5_000), (0, 3, 10_000), (3, 3, 15_000)] {
        assert_eq!(game.open(ANN, x, y), Outcome::Mine);
        assert_eq!(
            game.act(ANN, Action::Open { x: 0, y: 0 }),
            Err(Refusal::TooSoon(freeze))
        );
        game.wait(freeze);
    }
    game.clear(ANN);
    assert_eq!(game.seat(ANN).contest.finish, Some((1, 30_000)));
}

#[test]
fn the_others_may_finish_for_their_places_within_the_limit() {
    for (wait, place) in [(59_999, Some(2)), (60_000, None)] {
        let mut game = race();
        game.clear(BOB);
        assert!(game.act(BOB, Action::Open { x: 3, y: 0 }).is_err());
        game.wait(wait);
        if place.is_some() {
            game.clear(ANN);
        }
        assert_eq!(game.phase(), Phase::Cleared);
        assert_eq!(game.seat(ANN).contest.finish.map(|(place, _)| place), place);
        game.act(BOB, Action::Restart).unwrap();
        assert_eq!(game.seat(BOB).wins, 1);
        assert_eq!(game.seat(BOB).contest.finish, None);
        assert_eq!(game.phase(), Phase::Countdown);
    }
}

#[test]
fn a_race_that_all_its_racers_leave_is_over() {
    let mut game = race();
    game.join(CAT).unwrap();
    for who in [ANN, BOB] {
        game.act(who, Action::Leave).unwrap();
    }
    assert_eq!(game.phase(), Phase::Lost);
}
