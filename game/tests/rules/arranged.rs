//! Rated races and the daily board.

use sweepers_game::*;

use crate::table::*;

const COUNTDOWN: Millis = 5_000;

fn entrant(who: Identity, name: &str) -> Entrant {
    Entrant::new(who, PlayerName::new(name).ok())
}

fn rated() -> Table {
    Table::of(Room::rated_race([ANN, BOB].map(|who| (entrant(who, "ann"), Rating::default()))).unwrap())
}

/// Each settlement: both changes, and who walked out.
fn settled(table: &Table) -> Vec<([Option<i32>; 2], [bool; 2])> {
    let all = table.history.iter().filter_map(|step| <[Racer; 2]>::try_from(step.settled.clone()).ok());
    all.map(|racers| (racers.map(|it| it.change()), racers.map(|it| it.walked_out))).collect()
}

#[test]
fn the_first_to_clear_gains_what_glicko_says_and_nothing_later_changes_that() {
    let mut table = rated();
    assert_eq!([ANN, BOB].map(|who| table.seat(who).name.to_string()), ["ann", "ann-2"]);
    table.wait(COUNTDOWN);
    table.clear(BOB);
    table.run(&Command::Resume).unwrap();
    table.act(BOB, Action::Leave).unwrap();
    table.clear(ANN);
    assert_eq!(settled(&table), [([Some(-162), Some(162)], [false; 2])]);
    let results = &table.history.iter().find_map(|step| step.finished.as_ref()).unwrap().results;
    assert_eq!(
        (results[0].member.identity, results[0].won, results[0].rating_change),
        (BOB, true, Some(162))
    );
}

#[test]
fn going_after_the_deal_loses_and_going_before_it_calls_the_race_off() {
    for goes in
        [|table: &mut Table| _ = table.act(ANN, Action::Leave), |table: &mut Table| table.go_away(ANN)]
    {
        let mut early = rated();
        goes(&mut early);
        early.wait(COUNTDOWN);
        assert_eq!((settled(&early), early.phase()), (vec![([None; 2], [true, false])], Phase::Lost));

        for has_moved in [false, true] {
            let mut late = rated();
            late.wait(COUNTDOWN);
            if has_moved {
                late.hit_a_dealt_mine(ANN);
            }
            goes(&mut late);
            assert_eq!(late.history.iter().find_map(|step| step.finished.as_ref()).unwrap().results.len(), 2);
            assert_eq!(
                (settled(&late), late.phase()),
                (vec![([Some(-162), Some(162)], [!has_moved, false])], Phase::Cleared)
            );
        }
    }
}

#[test]
fn idling_or_an_outage_calls_the_race_off() {
    for befalls in
        [|table: &mut Table| table.wait(45_000), |table: &mut Table| _ = table.run(&Command::Resume)]
    {
        let mut table = rated();
        table.wait(COUNTDOWN);
        befalls(&mut table);
        table.act(ANN, Action::Leave).unwrap();
        assert_eq!((settled(&table), table.phase()), (vec![([None; 2], [false; 2])], Phase::Lost));
    }
}

#[test]
fn so_does_an_outage_before_the_deal() {
    let mut table = rated();
    table.run(&Command::Resume).unwrap();
    assert_eq!((settled(&table), table.phase()), (vec![([None; 2], [false; 2])], Phase::Lost));
}

#[test]
fn nobody_joins_restarts_or_changes_a_rated_race() {
    let mut table = rated();
    assert!(table.run(&Command::Join { who: ANN, name: None, bot: true }).is_err());
    table.act(BOB, Action::Leave).unwrap();
    assert_eq!([BOB, CAT].map(|who| table.join(who)), [Err(Refusal::NotInvited), Err(Refusal::NotInvited)]);
    for action in [Action::Restart, Action::Ready(true), Action::Configure(coop()), Action::Lock(true)] {
        assert!(table.act(ANN, action).is_err());
    }
}

#[test]
fn a_daily_board_is_timed_from_its_deal_and_only_its_first_stage_counts() {
    let daily = |who, seed| Table::of(Room::daily(entrant(who, ""), false, Day::at(0), seed).unwrap());
    let (mut ann, bob, other) = (daily(ANN, 7), daily(BOB, 7), daily(BOB, 8));
    assert!(ann.dealt == bob.dealt && ann.rows(ANN) == bob.rows(BOB) && bob.dealt != other.dealt);
    assert!(ann.act(ANN, Action::Restart).is_err() && !ann.room.settings().is_prepared());
    ann.wait(9_000);
    ann.clear(ANN);
    ann.act(ANN, Action::Restart).unwrap();
    ann.clear(ANN);
    assert_eq!(ann.scores(), [("daily-1970-01-01", 9_000)]);
    let days = ann.history.iter().filter_map(|step| Some(step.finished.as_ref()?.day));
    assert_eq!(Vec::from_iter(days), [Some(Day::at(0)), None]);
    ann.act(ANN, Action::Leave).unwrap();
    assert_eq!([BOB, ANN].map(|who| ann.join(who).is_ok()), [false, true]);
}

#[test]
fn a_stored_room_of_each_kind_comes_back_as_it_was() {
    for room in [rated().room, Room::daily(entrant(ANN, "ann"), false, Day::at(0), 1).unwrap()] {
        assert_eq!(rmp_serde::from_slice::<Room>(&rmp_serde::to_vec_named(&room).unwrap()).unwrap(), room);
    }
}
