use sweepers_game::*;

use crate::table::*;

#[test]
fn marks_and_mines_are_private() {
    let mut table = Table::new(versus(), SMALL);
    table.flag(ANN, 0, 3);
    table.open(ANN, 3, 3);
    assert_eq!(
        (table.rows(ANN)[3].as_str(), table.rows(BOB)[3].as_str()),
        ("F##X#", "#####")
    );
    table.clear(BOB);
    assert_eq!(
        (table.rows(ANN)[3].as_str(), table.rows(BOB)[3].as_str()),
        ("F11X1", "*11*1")
    );
}

#[test]
fn a_player_who_is_out_waits_and_then_starts_from_nothing() {
    let mut table = Table::new(
        Options {
            rejoin_ms: 1_000,
            ..versus()
        },
        SMALL,
    );
    table.open(ANN, 0, 0);
    table.open(ANN, 3, 0);
    assert!(matches!(
        table.act(ANN, Action::Open { x: 4, y: 0 }),
        Err(Refusal::Out(_))
    ));
    table.wait(400);
    assert_eq!(table.join(ANN), Err(Refusal::TooSoon(600)));
    table.wait(600);
    table.join(ANN).unwrap();
    assert_eq!(
        (
            table.seat(ANN).out,
            table.seat(ANN).score,
            table.seat(ANN).best
        ),
        (false, 0, 9)
    );
    assert_eq!(
        table.chord(ANN, 2, 0),
        Outcome::Opened,
        "her own X counts as a flag"
    );
}

#[test]
fn scores_carry_over_the_intermission_and_so_does_being_out() {
    let mut table = Table::new(versus(), SMALL);
    table.open(BOB, 3, 0);
    table.clear(ANN);
    let score = table.seat(ANN).score;
    table.wait(4_999);
    assert_eq!(table.phase(), Phase::Cleared);
    table.wait(1);
    assert_eq!(
        (table.room.stage().number, table.phase()),
        (2, Phase::Ready)
    );
    assert_eq!(
        (
            table.seat(ANN).score,
            table.seat(ANN).opened,
            table.seat(BOB).out
        ),
        (score, 0, true)
    );
}

#[test]
fn a_run_is_recorded_once_however_it_ends() {
    let endings: [fn(&mut Table); 4] = [
        |table| table.hit_a_dealt_mine(BOB),
        |table| _ = table.act(BOB, Action::Leave).unwrap(),
        |table| _ = table.act(ANN, Action::Restart).unwrap(),
        |table| {
            table.go_away(BOB);
            table.wait(3_600_000);
            table.run(&Command::Expire).unwrap();
        },
    ];
    for end in endings {
        let mut table = Table::with(versus().on(Preset::BEGINNER), Source::Random);
        table.clear(BOB);
        table.wait(5_000);
        let score = table.seat(BOB).score;
        end(&mut table);
        table.act(ANN, Action::Restart).unwrap();
        assert_eq!(table.scores(), [("versus-beginner", score)]);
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
        let mut table = Table::with(options, source);
        table
            .run(&Command::Join {
                who: BOB,
                name: None,
                bot,
            })
            .unwrap();
        table.clear(BOB);
        table.join(BOB).unwrap();
        table.act(BOB, Action::Leave).unwrap();
        assert_eq!(table.scores(), []);
    }
}

#[test]
fn a_match_banks_each_clear_and_a_mine_costs_only_that_stage() {
    let mut table = Table::new(
        Options {
            stages: 2,
            ..versus()
        },
        SMALL,
    );
    table.open(ANN, 0, 0);
    table.clear(BOB);
    table.wait(5_000);
    table.open(BOB, 0, 0);
    table.open(BOB, 3, 0);
    table.join(BOB).unwrap();
    assert!(table.seat(BOB).out, "only the next stage lets him back in");
    table.clear(ANN);
    assert_eq!(
        (table.seat(ANN).banked, table.seat(BOB).banked),
        (9 + 1_108, 1_108)
    );
    assert_eq!(
        [ANN, BOB].map(|who| table.seat(who).opened + table.seat(who).opened_earlier),
        [17, 17]
    );
    assert_eq!(
        (&table.room.stage().winners[..], table.room.deadline()),
        (&[table.seat(ANN).id][..], None)
    );

    table.act(BOB, Action::Restart).unwrap();
    assert_eq!(
        (
            table.room.stage().round,
            table.seat(ANN).banked,
            table.seat(ANN).wins
        ),
        (1, 0, 1)
    );
}

#[test]
fn a_match_goes_on_when_everyone_is_out() {
    let mut table = Table::new(
        Options {
            stages: 2,
            ..versus()
        },
        SMALL,
    );
    table.open(ANN, 3, 0);
    table.go_away(BOB);
    assert_eq!(table.phase(), Phase::Lost);
    table.wait(5_000);
    assert_eq!((table.room.stage().round, table.seat(ANN).out), (2, false));
}

#[test]
fn leaving_does_not_cut_the_wait_after_a_mine_short() {
    let mut table = Table::new(
        Options {
            rejoin_ms: 1_000,
            ..versus()
        },
        SMALL,
    );
    table.open(ANN, 3, 0);
    table.act(ANN, Action::Leave).unwrap();
    table.wait(400);
    assert_eq!(table.join(ANN), Err(Refusal::TooSoon(600)));
    table.wait(600);
    table.join(ANN).unwrap();
    assert!(!table.seat(ANN).out);
}

#[test]
fn in_a_match_whoever_leaves_after_a_mine_is_out_until_the_next_stage() {
    let mut table = Table::new(
        Options {
            stages: 3,
            intermission_ms: Some(100),
            ..versus()
        },
        SMALL,
    );
    table.open(ANN, 3, 0);
    for _ in 0..2 {
        table.act(ANN, Action::Leave).unwrap();
        table.join(ANN).unwrap();
        assert!(table.seat(ANN).out);
    }
    table.act(ANN, Action::Leave).unwrap();
    table.clear(BOB);
    table.wait(100);
    table.join(ANN).unwrap();
    assert!(!table.seat(ANN).out);
}
