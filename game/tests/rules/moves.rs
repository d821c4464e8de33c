//! Opens, chords, marks and the clock, which work alike in versus and co-op.

use sweepers_game::*;

use crate::support::*;

fn versus_and_coop() -> [TestGame; 2] {
    [TestGame::new(versus(), SMALL), TestGame::new(coop(), SMALL)]
}

#[test]
fn a_flood_removes_everyones_marks_and_scores_one_a_cell() {
    for mut game in versus_and_coop() {
        game.flag(ANN, 1, 1);
        game.flag(BOB, 2, 2);
        game.open(ANN, 0, 0);
        assert_eq!(game.rows(ANN), ["001##", "001##", "111##", "#####"]);
        assert_eq!(game.rows(BOB), game.rows(ANN));
        assert_eq!(game.seat(ANN).score, 9);
        assert_eq!(game.room.stage().safe_left, 8);
        assert_eq!(game.chord(BOB, 2, 1), Outcome::Unchanged);
    }
}

#[test]
fn late_cells_are_worth_most_and_the_last_adds_a_bonus() {
    for mut game in versus_and_coop() {
        game.open(ANN, 0, 0);
        game.clear(BOB);
        assert_eq!(game.seat(BOB).score, (10..=17).sum::<u64>() + 1_000);
        assert_eq!(game.rows(CAT), ["001*1", "00111", "11111", "*11*1"]);
    }
}

#[test]
fn without_flood_cells_beside_an_open_zero_score_one() {
    let mut game = TestGame::new(
        Options {
            no_flood: true,
            ..versus()
        },
        SMALL,
    );
    let scores = [(4, 0), (0, 0), (1, 0), (4, 1)].map(|(x, y)| {
        game.open(ANN, x, y);
        game.seat(ANN).score
    });
    assert_eq!(scores, [1, 3, 4, 8]);
}

#[test]
fn a_flag_protects_its_cell_and_flagging_everything_does_not_win() {
    for mut game in versus_and_coop() {
        for y in 0..4 {
            for x in 0..5 {
                game.flag(ANN, x, y);
            }
        }
        assert_eq!(game.open(ANN, 3, 0), Outcome::Unchanged);
        assert_eq!(game.phase(), Phase::Ready);
        game.act(
            ANN,
            Action::Mark {
                x: 4,
                y: 0,
                mark: Mark::Question,
            },
        )
        .unwrap();
        assert_eq!(game.open(ANN, 4, 0), Outcome::Opened);
    }
}

#[test]
fn a_chord_that_floods_scores_each_cell_once() {
    for mut game in versus_and_coop() {
        game.open(ANN, 2, 0);
        game.flag(ANN, 3, 0);
        assert_eq!(
            game.open(ANN, 2, 0),
            Outcome::Unchanged,
            "a plain open never chords"
        );
        game.chord(ANN, 2, 0);
        assert_eq!(game.seat(ANN).score, 1 + 2 + 7 + 10);
        assert_eq!(game.seat(ANN).opened, 10);
    }
}

#[test]
fn a_chord_on_a_wrong_flag_shows_the_first_mine_and_the_flag() {
    let mut game = TestGame::new(coop(), &["..*", "*..", "..."]);
    game.open(ANN, 1, 1);
    game.flag(ANN, 0, 0);
    game.flag(ANN, 2, 2);
    assert_eq!(game.chord(ANN, 1, 1), Outcome::Mine);
    assert_eq!(game.rows(ANN), ["!#X", "*2#", "##!"]);
}

#[test]
fn a_room_can_forbid_chords() {
    let mut game = TestGame::new(
        Options {
            no_chord: true,
            ..coop()
        },
        SMALL,
    );
    game.open(ANN, 0, 0);
    game.flag(ANN, 3, 0);
    assert_eq!(game.chord(ANN, 2, 1), Outcome::Unchanged);
}

#[test]
fn a_mine_does_not_win_when_one_safe_cell_is_left() {
    let mut game = TestGame::new(versus(), &["*.*"]);
    assert_eq!(game.open(ANN, 0, 0), Outcome::Mine);
    assert_eq!(game.phase(), Phase::Playing);
}

#[test]
fn the_clock_runs_from_the_first_open_to_the_end() {
    let mut game = TestGame::new(coop(), SMALL);
    let elapsed_after = |game: &mut TestGame, time| {
        game.wait(time);
        game.room.stage().elapsed(game.now)
    };
    game.flag(ANN, 0, 3);
    assert_eq!(elapsed_after(&mut game, 500), 0);
    game.open(ANN, 0, 0);
    assert_eq!(elapsed_after(&mut game, 1_234_567), 1_234_567);
    game.open(ANN, 3, 0);
    assert_eq!(elapsed_after(&mut game, 500), 1_234_567);
}

#[test]
fn the_largest_board_floods_in_one_move() {
    let size = Size::new(512, 512).unwrap();
    let mut game = TestGame::with_source(
        coop(),
        Source::Layout(Layout::new(size, size.cell(511, 511))),
    );
    assert_eq!(game.open(ANN, 0, 0), Outcome::Cleared);
}

#[test]
fn a_move_off_the_board_or_for_another_stage_is_refused() {
    let mut game = TestGame::new(versus(), SMALL);
    for (x, y) in [(5, 0), (0, 4), (u32::MAX, u32::MAX)] {
        assert!(matches!(
            game.act(ANN, Action::Open { x, y }),
            Err(Refusal::OffBoard { .. })
        ));
    }
    let late = Command::Act {
        who: ANN,
        stage: 2,
        action: Action::Open { x: 0, y: 0 },
    };
    assert_eq!(
        game.run(&late),
        Err(Refusal::WrongStage {
            asked: 2,
            current: 1
        })
    );
}
