//! How boards are dealt, and which settings for them are refused.

use sweepers_game::*;

use crate::support::*;

fn sized(options: Options, width: u32, height: u32, mines: u32) -> Options {
    Options {
        width,
        height,
        mines,
        ..options
    }
}

#[test]
fn the_first_co_op_open_is_safe_and_a_zero_where_one_fits() {
    for (width, height, mines, x, y) in [
        (5, 5, 16, 2, 2),
        (5, 5, 21, 2, 2),
        (3, 3, 8, 1, 1),
        (1, 9, 3, 0, 4),
        (9, 1, 8, 8, 0),
    ] {
        for seed in 0..30 {
            let mut game =
                TestGame::with_source(sized(coop(), width, height, mines), Source::Seed(seed));
            assert_ne!(game.open(ANN, x, y), Outcome::Mine);
            let zero_fits = mines + 9 <= width * height;
            if zero_fits {
                assert_eq!(game.rows(ANN)[y as usize].as_bytes()[x as usize], b'0');
            }
        }
    }
}

#[test]
fn the_starting_area_scores_for_nobody_and_never_clears() {
    for (width, height, mines, has_area) in [
        (30, 16, 99, true),
        (30, 16, 400, true),
        (2, 1, 1, false),
        (3, 3, 8, false),
        (5, 5, 24, false),
    ] {
        for seed in 0..30 {
            let game =
                TestGame::with_source(sized(versus(), width, height, mines), Source::Seed(seed));
            assert_eq!(game.rows(CAT).concat().contains('0'), has_area);
            assert!(game.room.stage().safe_left > 0);
            assert_eq!(game.phase(), Phase::Ready);
            assert!(game.room.openers(None).all(|opener| opener.is_none()));
        }
    }
}

#[test]
fn every_cell_is_as_likely_to_hold_a_mine() {
    let mut counts = [0; 64];
    for seed in 0..4_000 {
        let game = TestGame::without_players(sized(versus(), 8, 8, 8), Source::Seed(seed));
        for mine in game.dealt_layout.unwrap().mines() {
            counts[mine.index()] += 1;
        }
    }
    // Each cell is expected to hold a mine 500 times, with a standard deviation of 21.
    assert!(
        counts.iter().all(|count| (420..580).contains(count)),
        "{counts:?}"
    );
}

#[test]
fn a_seed_repeats_the_boards_but_not_from_stage_to_stage() {
    let boards = |seed| {
        let mut game = TestGame::with_source(versus(), Source::Seed(seed));
        let first = game.dealt_layout.clone();
        game.act(ANN, Action::Restart).unwrap();
        [first, game.dealt_layout]
    };
    assert_eq!(boards(7), boards(7));
    assert_ne!(boards(7)[0], boards(7)[1]);
    assert_ne!(boards(7)[0], boards(8)[0]);
}

#[test]
fn bad_settings_are_refused_with_the_limit() {
    for (options, message) in [
        (
            sized(coop(), 3, 3, 9),
            "the number of mines must be from 1 to 8, not 9",
        ),
        (
            sized(coop(), 513, 5, 0),
            "the width must be from 1 to 512, not 513",
        ),
        (
            sized(coop(), 5, 0, 0),
            "give both the width and the height, or neither",
        ),
        (
            Options {
                lives: 3,
                ..versus()
            },
            "only a co-op room can have lives",
        ),
        (
            Options {
                max_players: 65,
                ..sized(coop(), 512, 512, 0)
            },
            "the number of players on this board must be from 1 to 64, not 65",
        ),
    ] {
        assert_eq!(
            Settings::new(options, &Source::Random)
                .unwrap_err()
                .to_string(),
            message
        );
    }
    assert_eq!(
        Settings::new(sized(coop(), 20, 10, 0), &Source::Random)
            .unwrap()
            .mines,
        30
    );
}
