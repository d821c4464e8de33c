//! What versus and co-op have in common.

use sweepers_game::*;

use crate::table::*;

fn both() -> [Table; 2] {
    [Table::new(versus(), SMALL), Table::new(coop(), SMALL)]
}

#[test]
fn a_flood_removes_everyones_marks_and_scores_one_a_cell() {
    for mut table in both() {
        table.flag(ANN, 1, 1);
        table.flag(BOB, 2, 2);
        table.open(ANN, 0, 0);
        assert_eq!(table.rows(ANN), ["001##", "001##", "111##", "#####"]);
        assert_eq!(table.rows(BOB), table.rows(ANN));
        assert_eq!(
            (table.seat(ANN).score, table.room.stage().safe_left),
            (9, 8)
        );
        assert_eq!(table.chord(BOB, 2, 1), Outcome::Unchanged);
    }
}

#[test]
fn late_cells_are_worth_most_and_the_last_adds_a_bonus() {
    for mut table in both() {
        table.open(ANN, 0, 0);
        table.clear(BOB);
        assert_eq!(table.seat(BOB).score, (10..=17).sum::<u64>() + 1_000);
        assert_eq!(table.rows(CAT), ["001*1", "00111", "11111", "*11*1"]);
    }
}

#[test]
fn without_flood_cells_beside_an_open_zero_score_one() {
    let mut table = Table::new(
        Options {
            no_flood: true,
            ..versus()
        },
        SMALL,
    );
    let scores = [(4, 0), (0, 0), (1, 0), (4, 1)].map(|(x, y)| {
        table.open(ANN, x, y);
        table.seat(ANN).score
    });
    assert_eq!(scores, [1, 3, 4, 8]);
}

#[test]
fn flags_protect_and_never_win() {
    for mut table in both() {
        (0..20).for_each(|n| table.flag(ANN, n % 5, n / 5));
        assert_eq!(
            (table.open(ANN, 3, 0), table.phase()),
            (Outcome::Unchanged, Phase::Ready)
        );
        table
            .act(
                ANN,
                Action::Mark {
                    x: 4,
                    y: 0,
                    mark: Mark::Question,
                },
            )
            .unwrap();
        assert_eq!(table.open(ANN, 4, 0), Outcome::Opened);
    }
}

#[test]
fn a_chord_that_floods_scores_each_cell_once() {
    for mut table in both() {
        table.open(ANN, 2, 0);
        table.flag(ANN, 3, 0);
        assert_eq!(
            table.open(ANN, 2, 0),
            Outcome::Unchanged,
            "a plain open never chords"
        );
        table.chord(ANN, 2, 0);
        assert_eq!(
            (table.seat(ANN).score, table.seat(ANN).opened),
            (1 + 2 + 7 + 10, 10)
        );
    }
}

#[test]
fn a_chord_on_a_wrong_flag_shows_the_first_mine_and_the_flag() {
    let mut table = Table::new(coop(), &["..*", "*..", "..."]);
    table.open(ANN, 1, 1);
    table.flag(ANN, 0, 0);
    table.flag(ANN, 2, 2);
    assert_eq!(table.chord(ANN, 1, 1), Outcome::Mine);
    assert_eq!(table.rows(ANN), ["!#X", "*2#", "##!"]);
}

#[test]
fn a_room_can_forbid_chords() {
    let mut table = Table::new(
        Options {
            no_chord: true,
            ..coop()
        },
        SMALL,
    );
    table.open(ANN, 0, 0);
    table.flag(ANN, 3, 0);
    assert_eq!(table.chord(ANN, 2, 1), Outcome::Unchanged);
}

#[test]
fn a_mine_does_not_win_when_one_safe_cell_is_left() {
    let mut table = Table::new(versus(), &["*.*"]);
    assert_eq!(
        (table.open(ANN, 0, 0), table.phase()),
        (Outcome::Mine, Phase::Playing)
    );
}

#[test]
fn the_clock_runs_from_the_first_open_to_the_end() {
    let mut table = Table::new(coop(), SMALL);
    let elapsed_after = |table: &mut Table, time| {
        table.wait(time);
        table.room.stage().elapsed(table.now)
    };
    table.flag(ANN, 0, 3);
    assert_eq!(elapsed_after(&mut table, 500), 0);
    table.open(ANN, 0, 0);
    assert_eq!(elapsed_after(&mut table, 1_234_567), 1_234_567);
    table.open(ANN, 3, 0);
    assert_eq!(elapsed_after(&mut table, 500), 1_234_567);
}

#[test]
fn the_largest_board_floods_in_one_move() {
    let size = Size::new(512, 512).unwrap();
    let mut table = Table::with(
        coop(),
        Source::Layout(Layout::new(size, size.cell(511, 511))),
    );
    assert_eq!(table.open(ANN, 0, 0), Outcome::Cleared);
}

#[test]
fn a_move_off_the_board_or_for_another_stage_is_refused() {
    let mut table = Table::new(versus(), SMALL);
    for (x, y) in [(5, 0), (0, 4), (u32::MAX, u32::MAX)] {
        assert!(matches!(
            table.act(ANN, Action::Open { x, y }),
            Err(Refusal::OffBoard { .. })
        ));
    }
    let late = Command::Act {
        who: ANN,
        stage: 2,
        action: Action::Open { x: 0, y: 0 },
    };
    assert_eq!(
        table.run(&late),
        Err(Refusal::WrongStage {
            asked: 2,
            current: 1
        })
    );
}
