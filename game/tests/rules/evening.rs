//! What holds a room together over many games: its table, its chat, pauses, and guests who come back.

use sweepers_game::*;

use crate::support::*;

/// Opening both ends clears it.
const TINY: &[&str] = &["..*.."];

fn id_of(game: &TestGame, who: Identity) -> u32 {
    game.seat(who).id.get()
}

/// Each row's identity, rank and points.
fn table(game: &TestGame) -> Vec<(Identity, u32, u32)> {
    let rows = game.room.table().ranked().into_iter();
    rows.map(|(rank, row)| (row.member.identity, rank, row.points))
        .collect()
}

fn chat(game: &TestGame) -> Vec<String> {
    let text = |line: &RoomLogLine| match &line.kind {
        RoomLogKind::Chat(text) => format!("{}: {text}", line.name),
        other => panic!("{other:?} is no chat"),
    };
    game.room.chat().map(text).collect()
}

fn say(game: &mut TestGame, who: Identity, text: &str) -> Result<Outcome, Refusal> {
    game.act(who, Action::Say(ChatText::new(text).unwrap()))
}

fn join_as(game: &mut TestGame, who: Identity, name: &str) {
    let name = Some(PlayerName::new(name).unwrap());
    game.run(&Command::Join {
        who,
        name,
        bot: false,
    })
    .unwrap();
}

fn finish_race(game: &mut TestGame, who: Identity) {
    game.open(who, 0, 0);
    game.open(who, 4, 0);
}

/// A race of Ann, Bob and Cat that has just been dealt.
fn race() -> TestGame {
    let mut game = TestGame::new(mode(Mode::Race), TINY);
    game.join(CAT).unwrap();
    game.wait(3_000);
    game
}

/// That race, won by Cat ahead of Ann and Bob.
fn finished_race() -> TestGame {
    let mut game = race();
    for who in [CAT, ANN, BOB] {
        finish_race(&mut game, who);
    }
    game
}

#[test]
fn the_table_adds_up_places_over_games_of_every_mode() {
    let mut game = finished_race();
    assert_eq!(table(&game), [(CAT, 1, 3), (ANN, 2, 2), (BOB, 3, 1)]);

    // Flags has two seats by default, and the third player queues.
    game.act(ANN, Action::Configure(mode(Mode::Flags))).unwrap();
    game.wait(3_000);
    game.open(ANN, 2, 0);
    assert_eq!(table(&game), [(ANN, 1, 4), (CAT, 2, 3), (BOB, 3, 2)]);

    game.act(ANN, Action::Configure(coop())).unwrap();
    finish_race(&mut game, BOB);
    assert_eq!(table(&game), [(ANN, 1, 6), (CAT, 2, 5), (BOB, 3, 4)]);

    game.act(ANN, Action::Configure(versus())).unwrap();
    game.open(BOB, 0, 0);
    assert_eq!(game.room.table().games, 3);
    game.act(ANN, Action::Restart).unwrap();
    assert_eq!(table(&game), [(ANN, 1, 7), (BOB, 1, 7), (CAT, 3, 6)]);
    assert_eq!(stored(&game.room), game.room);
}

#[test]
fn a_game_that_is_abandoned_or_played_alone_gives_no_points() {
    let mut game = race();
    game.open(BOB, 0, 0);
    game.act(ANN, Action::Restart).unwrap();
    assert_eq!(game.room.table().games, 0);

    let mut game = TestGame::new(coop(), TINY);
    game.act(BOB, Action::Leave).unwrap();
    finish_race(&mut game, ANN);
    assert_eq!(game.room.table().games, 0);
}

#[test]
fn a_row_outlasts_its_seat_and_only_the_host_resets_the_table() {
    let mut game = finished_race();
    game.act(CAT, Action::Leave).unwrap();
    join_as(&mut game, CAT, "Catherine");
    let (_, row) = game.room.table().ranked()[0];
    assert_eq!((row.player, row.points), (game.seat(CAT).id, 3));
    assert_eq!(row.member.name.as_str(), "Catherine");

    assert!(matches!(
        game.act(BOB, Action::ResetTable),
        Err(Refusal::NotHost(_))
    ));
    game.act(ANN, Action::ResetTable).unwrap();
    assert_eq!(table(&game), []);
}

#[test]
fn a_player_who_is_erased_or_removed_leaves_the_table_and_the_earlier_chat() {
    let mut game = finished_race();
    join_as(&mut game, CAT, "Quillon");
    say(&mut game, CAT, "a secret").unwrap();
    let cat = game.seat(CAT).id;
    game.act(CAT, Action::Leave).unwrap();
    for _ in 0..RoomLogLine::KEPT {
        game.join(DAN).unwrap();
        game.act(DAN, Action::Leave).unwrap();
    }
    game.run(&Command::Erase(cat)).unwrap();
    let everything = format!("{:?}", game.room);
    assert!(!everything.contains("Quillon") && !everything.contains("a secret"));

    game.act(ANN, Action::Remove(id_of(&game, BOB))).unwrap();
    assert_eq!(table(&game), [(ANN, 1, 2)]);
}

#[test]
fn events_do_not_push_the_chat_out() {
    let mut game = TestGame::new(coop(), TINY);
    for number in 0..40 {
        say(&mut game, ANN, &number.to_string()).unwrap();
        game.join(CAT).unwrap();
        game.act(CAT, Action::Leave).unwrap();
    }
    let expected: Vec<_> = (10..40)
        .map(|number| format!("player-1: {number}"))
        .collect();
    assert_eq!(chat(&game), expected);
    assert_eq!(game.room.log().count(), RoomLogLine::KEPT);

    let oldest = game.room.chat().next().unwrap().id;
    game.run(&Command::DeleteLine(oldest)).unwrap();
    assert_eq!(chat(&game), expected[1..]);
    assert_eq!(
        game.run(&Command::DeleteLine(oldest)),
        Err(Refusal::NoSuchLine)
    );
}

#[test]
fn a_muted_guest_can_neither_chat_nor_rename_even_after_leaving() {
    let mut game = TestGame::new(coop(), TINY);
    say(&mut game, BOB, "rude").unwrap();
    let mute = |game: &TestGame, muted| Action::Mute {
        player: id_of(game, BOB),
        muted,
    };
    game.act(ANN, mute(&game, true)).unwrap();
    assert_eq!(chat(&game), [""; 0]);
    join_as(&mut game, BOB, "ruder");
    assert_eq!(game.seat(BOB).name.as_str(), "player-2");
    game.act(BOB, Action::Leave).unwrap();
    join_as(&mut game, BOB, "rudest");
    assert_eq!(game.seat(BOB).name.as_str(), "player-3");

    game.go_away(ANN);
    assert!(game.act(BOB, mute(&game, false)).is_err());
    assert_eq!(say(&mut game, BOB, "hello"), Err(Refusal::Muted));
    game.run(&Command::Presence {
        player: game.seat(ANN).id,
        away: false,
    })
    .unwrap();
    game.act(ANN, mute(&game, false)).unwrap();
    say(&mut game, BOB, "sorry").unwrap();
}

#[test]
fn the_hosts_pause_stops_freezes_and_the_time_to_finish() {
    let mut game = race();
    game.open(BOB, 2, 0);
    finish_race(&mut game, CAT);
    game.wait(1_000);
    assert!(matches!(
        game.act(BOB, Action::Pause(true)),
        Err(Refusal::NotHost(_))
    ));
    game.act(ANN, Action::Pause(true)).unwrap();
    assert_eq!(game.room.stage().pause.unwrap().by, game.seat(ANN).id);
    assert_eq!(game.rows(CAT), ["#####"]);

    game.wait(600_000);
    game.act(ANN, Action::Pause(false)).unwrap();
    assert_eq!(
        game.act(BOB, Action::Open { x: 0, y: 0 }),
        Err(Refusal::TooSoon(4_000))
    );
    assert_eq!(game.room.deadline(), Some(game.now + 59_000));
    assert_eq!(game.room.stage().elapsed(game.now), 1_000);
}

#[test]
fn held_timers_stand_still_while_moves_are_taken() {
    let mut game = TestGame::new(mode(Mode::Flags), SMALL);
    game.wait(3_000 + 29_000);
    game.run(&Command::HoldTimers(true)).unwrap();
    game.wait(15_000);
    game.run(&Command::HoldTimers(false)).unwrap();
    assert_eq!(game.room.deadline(), Some(game.now + 1_000));

    game.run(&Command::HoldTimers(true)).unwrap();
    game.wait(5_000);
    assert_eq!(game.open(ANN, 3, 0), Outcome::Found);
    game.wait(5_000);
    game.run(&Command::HoldTimers(false)).unwrap();
    assert_eq!(game.room.deadline(), Some(game.now + 30_000));
}

#[test]
fn a_returning_guest_gets_their_name_their_board_and_their_points() {
    let mut game = finished_race();
    join_as(&mut game, CAT, "Catherine");
    game.act(ANN, Action::Restart).unwrap();
    game.wait(3_000);
    game.open(CAT, 0, 0);
    let old = id_of(&game, CAT);
    game.join(DAN).unwrap();
    let give_back = Action::ReturnSeat {
        player: id_of(&game, DAN),
        old,
    };
    assert!(matches!(
        game.act(ANN, give_back.clone()),
        Err(Refusal::WrongPhase(_))
    ));

    game.go_away(CAT);
    assert!(matches!(
        game.act(DAN, give_back.clone()),
        Err(Refusal::NotHost(_))
    ));
    game.act(ANN, give_back).unwrap();
    assert_eq!(game.room.seat_of(CAT), None);
    assert_eq!(game.seat(DAN).name.as_str(), "Catherine");
    assert_eq!(game.rows(DAN), ["01###"]);
    assert_eq!(game.open(DAN, 4, 0), Outcome::Cleared);
    game.wait(60_000);
    assert_eq!(table(&game)[0], (DAN, 1, 6));
    assert_eq!(game.room.stage().results.as_ref().unwrap().len(), 3);
}

#[test]
fn a_game_that_a_returning_guest_had_two_seats_in_counts_once() {
    let mut game = finished_race();
    let give_back = Action::ReturnSeat {
        player: id_of(&game, BOB),
        old: id_of(&game, CAT),
    };
    game.go_away(CAT);
    game.act(ANN, give_back).unwrap();
    assert_eq!(table(&game), [(BOB, 1, 3), (ANN, 2, 2)]);
    assert_eq!(game.room.table().ranked()[0].1.games, 1);
}

#[test]
fn a_person_cannot_have_the_points_of_a_bot_that_has_left() {
    let mut game = finished_race();
    let declare_bot = Command::Join {
        who: CAT,
        name: None,
        bot: true,
    };
    game.run(&declare_bot).unwrap();
    let give_back = Action::ReturnSeat {
        player: id_of(&game, BOB),
        old: id_of(&game, CAT),
    };
    game.act(CAT, Action::Leave).unwrap();
    assert!(matches!(
        game.act(ANN, give_back),
        Err(Refusal::NotInThisMode(_))
    ));
}

#[test]
fn a_race_that_has_a_winner_counts_although_the_host_restarts_it() {
    let mut game = race();
    finish_race(&mut game, CAT);
    game.act(ANN, Action::Restart).unwrap();
    assert_eq!(table(&game), [(CAT, 1, 3), (ANN, 2, 1), (BOB, 2, 1)]);
}

#[test]
fn a_run_that_could_be_a_high_score_does_not_move_with_its_seat() {
    let mut game = TestGame::new(versus(), TINY);
    game.open(BOB, 0, 0);
    assert!(game.seat(BOB).score > 0);
    let give_back = Action::ReturnSeat {
        player: id_of(&game, ANN),
        old: id_of(&game, BOB),
    };
    game.go_away(BOB);
    game.act(ANN, give_back).unwrap();
    assert_eq!(game.seat(ANN).score, 0);
}

#[test]
fn a_partner_whose_seat_was_given_back_is_in_the_table_once() {
    let mut game = TestGame::new(mode(Mode::Coop), TINY);
    game.open(BOB, 0, 0);
    game.join(CAT).unwrap();
    let give_back = Action::ReturnSeat {
        player: id_of(&game, CAT),
        old: id_of(&game, BOB),
    };
    game.go_away(BOB);
    game.act(ANN, give_back).unwrap();
    game.open(CAT, 4, 0);
    assert_eq!(table(&game), [(CAT, 1, 2), (ANN, 1, 2)]);
}

#[test]
fn a_hidden_name_is_nowhere_in_the_room_although_its_player_has_left() {
    let mut game = finished_race();
    join_as(&mut game, CAT, "Rude");
    let cat = game.seat(CAT).id;
    game.act(CAT, Action::Leave).unwrap();
    game.run(&Command::HideName(cat)).unwrap();
    assert!(!format!("{:?}", game.room).contains("Rude"));
    assert_eq!(table(&game)[0], (CAT, 1, 3));
}

#[test]
fn a_seat_that_is_long_away_leaves_the_standings_until_it_is_back() {
    let mut game = TestGame::new(
        Options {
            stages: 1,
            ..versus()
        },
        TINY,
    );
    game.join(CAT).unwrap();
    game.go_away(BOB);
    game.wait(5 * 60_000);
    game.run(&Command::Expire).unwrap();
    assert!(game.seat(BOB).absent);
    finish_race(&mut game, ANN);
    assert_eq!(table(&game), [(ANN, 1, 2), (CAT, 2, 1)]);
    assert_eq!(game.room.stage().results.as_ref().unwrap().len(), 2);

    game.run(&Command::Presence {
        player: game.seat(BOB).id,
        away: false,
    })
    .unwrap();
    assert!(!game.seat(BOB).absent);
}

#[test]
fn racers_boards_are_on_show_only_by_the_hosts_choice_and_never_to_a_racer() {
    let mut game = race();
    assert_eq!(game.room.racers_on_show(None), []);
    assert!(game.act(BOB, Action::ShowBoards(true)).is_err());
    game.act(ANN, Action::ShowBoards(true)).unwrap();
    assert_eq!(game.room.racers_on_show(None).len(), 3);
    let bob = Some(game.seat(BOB).id);
    assert_eq!(game.room.racers_on_show(bob), []);
    finish_race(&mut game, BOB);
    assert_eq!(game.room.racers_on_show(bob).len(), 3);
}
