//! Rated races and the daily board.

use sweepers_game::*;

use crate::table::*;

const COUNTDOWN: Millis = 5_000;

fn entrant(who: Identity, name: &str) -> Entrant {
    Entrant::new(who, PlayerName::new(name).ok())
}

fn rated() -> Table {
    Table::of(
        Room::rated_race([ANN, BOB].map(|who| (entrant(who, "ann"), Rating::default()))).unwrap(),
    )
}

/// Each settlement: both changes, and who walked out.
fn settled(table: &Table) -> Vec<([Option<i32>; 2], [bool; 2])> {
    let all = table
        .history
        .iter()
        .filter_map(|step| <[Racer; 2]>::try_from(step.settled.clone()).ok());
    all.map(|racers| (racers.map(|it| it.change()), racers.map(|it| it.walked_out)))
        .collect()
}

#[test]
fn the_first_to_clear_gains_what_glicko_says_and_nothing_later_changes_that() {
    let mut table = rated();
    assert_eq!(
        [ANN, BOB].map(|who| table.seat(who).name.to_string()),
        ["ann", "ann-2"]
    );
    table.wait(COUNTDOWN);
    table.clear(BOB);
    table.run(&Command::Resume).unwrap();
    table.act(BOB, Action::Leave).unwrap();
    table.clear(ANN);
    assert_eq!(settled(&table), [([Some(-162), Some(162)], [false; 2])]);
    let results = &table
        .history
        .iter()
        .find_map(|step| step.finished.as_ref())
        .unwrap()
        .results;
    assert_eq!(
        (
            results[0].member.identity,
            results[0].won,
            results[0].rating_change
        ),
        (BOB, true, Some(162))
    );
}

#[test]
fn going_after_the_deal_loses_and_going_before_it_calls_the_race_off() {
    for goes in [
        |table: &mut Table| _ = table.act(ANN, Action::Leave),
        |table: &mut Table| table.go_away(ANN),
    ] {
        let mut early = rated();
        goes(&mut early);
        early.wait(COUNTDOWN);
        assert_eq!(
            (settled(&early), early.phase()),
            (vec![([None; 2], [true, false])], Phase::Lost)
        );

        for has_moved in [false, true] {
            let mut late = rated();
            late.wait(COUNTDOWN);
            if has_moved {
                late.hit_a_dealt_mine(ANN);
            }
            goes(&mut late);
            assert_eq!(
                late.history
                    .iter()
                    .find_map(|step| step.finished.as_ref())
                    .unwrap()
                    .results
                    .len(),
                2
            );
            assert_eq!(
                (settled(&late), late.phase()),
                (
                    vec![([Some(-162), Some(162)], [!has_moved, false])],
                    Phase::Cleared
                )
            );
        }
    }
}

#[test]
fn idling_or_an_outage_calls_the_race_off() {
    for befalls in [
        |table: &mut Table| table.wait(45_000),
        |table: &mut Table| _ = table.run(&Command::Resume),
    ] {
        let mut table = rated();
        table.wait(COUNTDOWN);
        befalls(&mut table);
        table.act(ANN, Action::Leave).unwrap();
        assert_eq!(
            (settled(&table), table.phase()),
            (vec![([None; 2], [false; 2])], Phase::Lost)
        );
    }
}

fn set_missing(table: &mut Table, who: Identity, time_left: Option<Millis>) {
    let player = table.seat(who).id;
    table.run(&Command::Missing { player, time_left }).unwrap();
}

#[test]
fn a_racer_who_goes_missing_just_before_the_idle_limit_still_loses() {
    let mut table = rated();
    table.wait(COUNTDOWN);
    table.wait(40_000);
    set_missing(&mut table, ANN, Some(18_000));
    assert_eq!(table.seat(ANN).forfeits_at, Some(table.now + 18_000));
    table.wait(18_000);
    table.go_away(ANN);
    assert_eq!(settled(&table), [([Some(-162), Some(162)], [true, false])]);
    assert_eq!(table.seat(ANN).forfeits_at, None);
}

#[test]
fn going_missing_and_coming_back_does_not_put_the_idle_limit_off() {
    let mut table = rated();
    table.wait(COUNTDOWN);
    let idle_deadline = table.room.idle_deadline();
    set_missing(&mut table, ANN, Some(18_000));
    table.wait(10_000);
    set_missing(&mut table, ANN, None);
    assert_eq!(table.room.idle_deadline(), idle_deadline);
}

#[test]
fn a_race_from_which_both_are_missing_is_called_off() {
    let mut table = rated();
    table.wait(COUNTDOWN);
    set_missing(&mut table, ANN, Some(18_000));
    set_missing(&mut table, BOB, Some(19_000));
    table.wait(18_000);
    table.go_away(ANN);
    assert_eq!(
        (settled(&table), table.phase()),
        (vec![([None; 2], [false; 2])], Phase::Lost)
    );
}

#[test]
fn every_try_gets_its_own_board_of_the_day_s_difficulty() {
    // The difficulties repeat after this many days.
    for day in (0..33).map(|number| Day::at(number * Day::MS)) {
        let mut room = Room::daily(entrant(ANN, ""), false, day).unwrap();
        let Err(Stop::NeedsDeal(order)) = room.execute(0, &Command::Timeout, None) else {
            panic!("the board was not asked for");
        };
        let [first, second] = [1, 2].map(|entropy| order.fill([entropy; 32]).unwrap());
        assert!(first.layout != second.layout && first.start.is_some() && second.start.is_some());
        assert_eq!(
            [&first.layout, &second.layout].map(Difficulty::of),
            [Difficulty::of_day(day); 2]
        );
    }
}

#[test]
fn the_daily_board_has_no_hints_and_no_pause_but_the_practice_after_it_has() {
    let mut table = Table::of(Room::daily(entrant(ANN, ""), false, Day::at(0)).unwrap());
    for action in [Action::UseHint, Action::Pause(true)] {
        assert!(matches!(
            table.act(ANN, action),
            Err(Refusal::NotInThisMode(_))
        ));
    }
    assert_eq!(table.room.stage().unranked, None);
    table.clear(ANN);
    table.act(ANN, Action::Restart).unwrap();
    table.act(ANN, Action::UseHint).unwrap();
}

#[test]
fn an_outage_before_the_deal_calls_the_race_off() {
    let mut table = rated();
    table.run(&Command::Resume).unwrap();
    assert_eq!(
        (settled(&table), table.phase()),
        (vec![([None; 2], [false; 2])], Phase::Lost)
    );
}

#[test]
fn nobody_joins_restarts_or_changes_a_rated_race() {
    let mut table = rated();
    assert!(
        table
            .run(&Command::Join {
                who: ANN,
                name: None,
                bot: true
            })
            .is_err()
    );
    table.act(BOB, Action::Leave).unwrap();
    assert_eq!(
        [BOB, CAT].map(|who| table.join(who)),
        [Err(Refusal::NotInvited), Err(Refusal::NotInvited)]
    );
    for action in [
        Action::Restart,
        Action::Ready(true),
        Action::Configure(coop()),
        Action::Lock(true),
    ] {
        assert!(table.act(ANN, action).is_err());
    }
}

#[test]
fn a_daily_board_is_timed_from_its_deal_and_only_its_first_stage_counts() {
    let mut ann = Table::of(Room::daily(entrant(ANN, ""), false, Day::at(0)).unwrap());
    assert!(ann.act(ANN, Action::Restart).is_err() && !ann.room.settings().is_prepared());
    ann.wait(9_000);
    ann.clear(ANN);
    ann.act(ANN, Action::Restart).unwrap();
    ann.clear(ANN);
    assert_eq!(ann.scores(), [("daily-1970-01-01", 9_000)]);
    let days = ann
        .history
        .iter()
        .filter_map(|step| Some(step.finished.as_ref()?.day));
    assert_eq!(Vec::from_iter(days), [Some(Day::at(0)), None]);
    ann.act(ANN, Action::Leave).unwrap();
    assert_eq!([BOB, ANN].map(|who| ann.join(who).is_ok()), [false, true]);
}

#[test]
fn a_stored_room_of_each_kind_comes_back_as_it_was() {
    for room in [
        rated().room,
        Room::daily(entrant(ANN, "ann"), false, Day::at(0)).unwrap(),
    ] {
        assert_eq!(
            rmp_serde::from_slice::<Room>(&rmp_serde::to_vec_named(&room).unwrap()).unwrap(),
            room
        );
    }
}
