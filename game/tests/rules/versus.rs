//! The versus mode: runs, high scores and matches.

use sweepers_game::*;

use crate::support::*;

#[test]
fn marks_and_mines_are_private() {
    let mut game = TestGame::new(versus(), SMALL);
    game.flag(ANN, 0, 3);
    game.open(ANN, 3, 3);
    assert_eq!(game.rows(ANN)[3], "F##X#");
    assert_eq!(game.rows(BOB)[3], "#####");
    game.clear(BOB);
    assert_eq!(game.rows(ANN)[3], "F11X1");
    assert_eq!(game.rows(BOB)[3], "*11*1");
}

#[test]
fn a_player_who_is_out_waits_and_then_starts_from_nothing() {
    let mut game = TestGame::new(
        Options {
            rejoin_ms: 1_000,
            ..versus()
        },
        SMALL,
    );
    game.open(ANN, 0, 0);
    game.open(ANN, 3, 0);
    assert!(matches!(
        game.act(ANN, Action::Open { x: 4, y: 0 }),
        Err(Refusal::Out(_))
    ));
    game.wait(400);
    assert_eq!(game.join(ANN), Err(Refusal::TooSoon(600)));
    game.wait(600);
    game.join(ANN).unwrap();
    assert!(!game.seat(ANN).out);
    assert_eq!(game.seat(ANN).score, 0);
    assert_eq!(game.seat(ANN).best, 9);
    assert_eq!(
        game.chord(ANN, 2, 0),
        Outcome::Opened,
        "her own X counts as a flag"
    );
}

#[test]
fn scores_carry_over_the_intermission_and_so_does_being_out() {
    let mut game = TestGame::new(versus(), SMALL);
    game.open(BOB, 3, 0);
    game.clear(ANN);
    let score = game.seat(ANN).score;
    game.wait(4_999);
    assert_eq!(game.phase(), Phase::Cleared);
    game.wait(1);
    assert_eq!(game.room.stage().number, 2);
    assert_eq!(game.phase(), Phase::Ready);
    assert_eq!(game.seat(ANN).score, score);
    assert_eq!(game.seat(ANN).opened, 0);
    assert!(game.seat(BOB).out);
}

#[test]
fn a_run_is_recorded_once_however_it_ends() {
    let endings: [fn(&mut TestGame); 4] = [
        |game| game.hit_a_dealt_mine(BOB),
        |game| _ = game.act(BOB, Action::Leave).unwrap(),
        |game| _ = game.act(ANN, Action::Restart).unwrap(),
        |game| {
            game.go_away(BOB);
            game.wait(3_600_000);
            game.run(&Command::Expire).unwrap();
        },
    ];
    for end in endings {
        let mut game = TestGame::with_source(versus().on(Preset::BEGINNER), Source::Random);
        game.clear(BOB);
        game.wait(5_000);
        let score = game.seat(BOB).score;
        end(&mut game);
        game.act(ANN, Action::Restart).unwrap();
        assert_eq!(game.scores(), [("versus-beginner", score)]);
    }
}

#[test]
fn bots_prepared_rooms_and_custom_boards_are_unranked() {
    let beginner = versus().on(Preset::BEGINNER);
    let custom = Options {
        mines: 11,
        ..beginner
    };
    for (options, source, bot) in [
        (beginner, Source::Random, true),
        (beginner, Source::Seed(1), false),
        (custom, Source::Random, false),
    ] {
        let mut game = TestGame::with_source(options, source);
        game.run(&Command::Join {
            who: BOB,
            name: None,
            bot,
        })
        .unwrap();
        game.clear(BOB);
        game.join(BOB).unwrap();
        game.act(BOB, Action::Leave).unwrap();
        assert_eq!(game.scores(), []);
    }
}

#[test]
fn a_match_banks_each_clear_and_a_mine_costs_only_that_stage() {
    let mut game = TestGame::new(
        Options {
            stages: 2,
            ..versus()
        },
        SMALL,
    );
    game.open(ANN, 0, 0);
    game.clear(BOB);
    game.wait(5_000);
    game.open(BOB, 0, 0);
    game.open(BOB, 3, 0);
    game.join(BOB).unwrap();
    assert!(game.seat(BOB).out, "only the next stage lets him back in");
    game.clear(ANN);
    assert_eq!(game.seat(ANN).banked, 9 + 1_108);
    assert_eq!(game.seat(BOB).banked, 1_108);
    assert_eq!(
        [ANN, BOB].map(|who| game.seat(who).opened + game.seat(who).opened_earlier),
        [17, 17]
    );
    assert_eq!(game.room.stage().winners, [game.seat(ANN).id]);
    assert_eq!(game.room.deadline(), None);

    game.act(BOB, Action::Restart).unwrap();
    assert_eq!(game.room.stage().round, 1);
    assert_eq!(game.seat(ANN).banked, 0);
    assert_eq!(game.seat(ANN).wins, 1);
}

#[test]
fn a_match_goes_on_when_everyone_is_out() {
    let mut game = TestGame::new(
        Options {
            stages: 2,
            ..versus()
        },
        SMALL,
    );
    game.open(ANN, 3, 0);
    game.go_away(BOB);
    assert_eq!(game.phase(), Phase::Lost);
    game.wait(5_000);
    assert_eq!(game.room.stage().round, 2);
    assert!(!game.seat(ANN).out);
}

#[test]
fn leaving_does_not_cut_the_wait_after_a_mine_short() {
    let mut game = TestGame::new(
        Options {
            rejoin_ms: 1_000,
            ..versus()
        },
        SMALL,
    );
    game.open(ANN, 3, 0);
    game.act(ANN, Action::Leave).unwrap();
    game.wait(400);
    assert_eq!(game.join(ANN), Err(Refusal::TooSoon(600)));
    game.wait(600);
    game.join(ANN).unwrap();
    assert!(!game.seat(ANN).out);
}

#[test]
fn in_a_match_whoever_leaves_after_a_mine_is_out_until_the_next_stage() {
    let mut game = TestGame::new(
        Options {
            stages: 3,
            intermission_ms: Some(100),
            ..versus()
        },
        SMALL,
    );
    game.open(ANN, 3, 0);
    for _ in 0..2 {
        game.act(ANN, Action::Leave).unwrap();
        game.join(ANN).unwrap();
        assert!(game.seat(ANN).out);
    }
    game.act(ANN, Action::Leave).unwrap();
    game.clear(BOB);
    game.wait(100);
    game.join(ANN).unwrap();
    assert!(!game.seat(ANN).out);
}
