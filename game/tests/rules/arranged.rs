//! The rooms that the server arranges: rated races and the daily board.

use sweepers_game::*;

use crate::support::*;

const COUNTDOWN: Millis = 5_000;

fn entrant(who: Identity, name: &str) -> Entrant {
    Entrant::new(who, PlayerName::new(name).ok())
}

/// A rated race between two newcomers, Ann and Bob, who both ask for the name "ann". Its countdown
/// is running.
fn rated_race() -> TestGame {
    TestGame::from_room(
        Room::rated_race([ANN, BOB].map(|who| (entrant(who, "ann"), Rating::default()))).unwrap(),
    )
}

/// How a rated race was settled. Each array holds Ann's value and then Bob's.
#[derive(Debug, PartialEq)]
struct Settlement {
    rating_changes: [Option<i32>; 2],
    walked_out: [bool; 2],
}

/// No rating changed, and nobody is blamed.
const CALLED_OFF: Settlement = Settlement {
    rating_changes: [None; 2],
    walked_out: [false; 2],
};

/// Between two newcomers, a race moves each rating by 162 points.
const BOB_WON: Settlement = Settlement {
    rating_changes: [Some(-162), Some(162)],
    walked_out: [false; 2],
};

/// Every settlement that the room has reported. There must never be more than one.
fn settlements(game: &TestGame) -> Vec<Settlement> {
    let mut settlements = Vec::new();
    for executed in &game.history {
        if let [ann, bob] = executed.settled[..] {
            settlements.push(Settlement {
                rating_changes: [ann.change(), bob.change()],
                walked_out: [ann.walked_out, bob.walked_out],
            });
        }
    }
    settlements
}

#[test]
fn the_first_to_clear_gains_what_glicko_says_and_nothing_later_changes_that() {
    let mut game = rated_race();
    assert_eq!(
        [ANN, BOB].map(|who| game.seat(who).name.to_string()),
        ["ann", "ann-2"]
    );
    game.wait(COUNTDOWN);
    game.clear(BOB);
    game.run(&Command::Resume).unwrap();
    game.act(BOB, Action::Leave).unwrap();
    game.clear(ANN);
    assert_eq!(settlements(&game), [BOB_WON]);
    let results = &game.finished_stages()[0].results;
    assert_eq!(results[0].member.identity, BOB);
    assert!(results[0].won);
    assert_eq!(results[0].rating_change, Some(162));
}

#[test]
fn going_after_the_deal_loses_and_going_before_it_calls_the_race_off() {
    for leave_or_go_away in [
        |game: &mut TestGame| _ = game.act(ANN, Action::Leave),
        |game: &mut TestGame| game.go_away(ANN),
    ] {
        let mut early = rated_race();
        leave_or_go_away(&mut early);
        early.wait(COUNTDOWN);
        assert_eq!(
            settlements(&early),
            [Settlement {
                walked_out: [true, false],
                ..CALLED_OFF
            }]
        );
        assert_eq!(early.phase(), Phase::Lost);

        for has_moved in [false, true] {
            let mut late = rated_race();
            late.wait(COUNTDOWN);
            if has_moved {
                late.hit_a_dealt_mine(ANN);
            }
            leave_or_go_away(&mut late);
            assert_eq!(late.finished_stages()[0].results.len(), 2);
            assert_eq!(
                settlements(&late),
                [Settlement {
                    walked_out: [!has_moved, false],
                    ..BOB_WON
                }]
            );
            assert_eq!(late.phase(), Phase::Cleared);
        }
    }
}

#[test]
fn idling_or_an_outage_calls_the_race_off() {
    for idle_or_interrupt in [
        |game: &mut TestGame| game.wait(45_000),
        |game: &mut TestGame| _ = game.run(&Command::Resume),
    ] {
        let mut game = rated_race();
        game.wait(COUNTDOWN);
        idle_or_interrupt(&mut game);
        game.act(ANN, Action::Leave).unwrap();
        assert_eq!(settlements(&game), [CALLED_OFF]);
        assert_eq!(game.phase(), Phase::Lost);
    }
}

fn set_missing(game: &mut TestGame, who: Identity, time_left: Option<Millis>) {
    let player = game.seat(who).id;
    game.run(&Command::Missing { player, time_left }).unwrap();
}

#[test]
fn a_racer_who_goes_missing_just_before_the_idle_limit_still_loses() {
    let mut game = rated_race();
    game.wait(COUNTDOWN);
    game.wait(40_000);
    set_missing(&mut game, ANN, Some(18_000));
    assert_eq!(game.seat(ANN).forfeits_at, Some(game.now + 18_000));
    game.wait(18_000);
    game.go_away(ANN);
    assert_eq!(
        settlements(&game),
        [Settlement {
            walked_out: [true, false],
            ..BOB_WON
        }]
    );
    assert_eq!(game.seat(ANN).forfeits_at, None);
}

#[test]
fn going_missing_and_coming_back_does_not_put_the_idle_limit_off() {
    let mut game = rated_race();
    game.wait(COUNTDOWN);
    let idle_deadline = game.room.idle_deadline();
    set_missing(&mut game, ANN, Some(18_000));
    game.wait(10_000);
    set_missing(&mut game, ANN, None);
    assert_eq!(game.room.idle_deadline(), idle_deadline);
}

#[test]
fn a_race_from_which_both_are_missing_is_called_off() {
    let mut game = rated_race();
    game.wait(COUNTDOWN);
    set_missing(&mut game, ANN, Some(18_000));
    set_missing(&mut game, BOB, Some(19_000));
    game.wait(18_000);
    game.go_away(ANN);
    assert_eq!(settlements(&game), [CALLED_OFF]);
    assert_eq!(game.phase(), Phase::Lost);
}

#[test]
fn every_attempt_gets_its_own_board_of_the_day_s_difficulty() {
    // The difficulties repeat after this many days.
    for day in (0..33).map(|number| Day::at(number * Day::MS)) {
        let mut room = Room::daily(entrant(ANN, ""), false, day).unwrap();
        let Err(ExecuteError::NeedsDeal(order)) = room.execute(0, &Command::Timeout, None) else {
            panic!("the board was not asked for");
        };
        let [first, second] = [1, 2].map(|entropy| order.fill([entropy; 32]).unwrap());
        assert_ne!(first.layout, second.layout);
        assert!(first.start.is_some());
        assert!(second.start.is_some());
        assert_eq!(
            [&first.layout, &second.layout].map(Difficulty::of),
            [Difficulty::of_day(day); 2]
        );
    }
}

#[test]
fn the_daily_board_has_no_hints_and_no_pause_but_the_practice_after_it_has() {
    let mut game = TestGame::from_room(Room::daily(entrant(ANN, ""), false, Day::at(0)).unwrap());
    for action in [Action::UseHint, Action::Pause(true)] {
        assert!(matches!(
            game.act(ANN, action),
            Err(Refusal::NotInThisMode(_))
        ));
    }
    assert_eq!(game.room.stage().unranked, None);
    game.clear(ANN);
    game.act(ANN, Action::Restart).unwrap();
    game.act(ANN, Action::UseHint).unwrap();
}

#[test]
fn an_outage_before_the_deal_calls_the_race_off() {
    let mut game = rated_race();
    game.run(&Command::Resume).unwrap();
    assert_eq!(settlements(&game), [CALLED_OFF]);
    assert_eq!(game.phase(), Phase::Lost);
}

#[test]
fn nobody_joins_restarts_or_changes_a_rated_race() {
    let mut game = rated_race();
    assert!(
        game.run(&Command::Join {
            who: ANN,
            name: None,
            bot: true
        })
        .is_err()
    );
    game.act(BOB, Action::Leave).unwrap();
    assert_eq!(
        [BOB, CAT].map(|who| game.join(who)),
        [Err(Refusal::NotInvited), Err(Refusal::NotInvited)]
    );
    for action in [
        Action::Restart,
        Action::Ready(true),
        Action::Configure(coop()),
        Action::Lock(true),
    ] {
        assert!(game.act(ANN, action).is_err());
    }
}

#[test]
fn a_daily_board_is_timed_from_its_deal_and_only_its_first_stage_counts() {
    let mut game = TestGame::from_room(Room::daily(entrant(ANN, ""), false, Day::at(0)).unwrap());
    assert!(game.act(ANN, Action::Restart).is_err());
    assert!(!game.room.settings().is_prepared());
    game.wait(9_000);
    game.clear(ANN);
    game.act(ANN, Action::Restart).unwrap();
    game.clear(ANN);
    assert_eq!(game.scores(), [("daily-1970-01-01", 9_000)]);
    let days: Vec<_> = game
        .finished_stages()
        .iter()
        .map(|stage| stage.day)
        .collect();
    assert_eq!(days, [Some(Day::at(0)), None]);
    game.act(ANN, Action::Leave).unwrap();
    assert_eq!([BOB, ANN].map(|who| game.join(who).is_ok()), [false, true]);
}

#[test]
fn a_stored_room_of_each_kind_comes_back_as_it_was() {
    for room in [
        rated_race().room,
        Room::daily(entrant(ANN, "ann"), false, Day::at(0)).unwrap(),
    ] {
        assert_eq!(stored(&room), room);
    }
}
