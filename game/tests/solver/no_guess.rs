//! Tests the generator of boards that need no guess.

use sweepers_game::*;

use crate::{deal, safe_cells, showing};

fn no_guess(mode: Mode, width: u32, height: u32, mines: u32) -> Options {
    Options {
        mode,
        width,
        height,
        mines,
        no_guess: true,
        ..Options::default()
    }
}

/// Clears the board without a guess. It plays by the odds, which other tests check against brute
/// force, so it does not rely on the generator's own rules.
fn assert_needs_no_guess(layout: &Layout, start: Cell) {
    assert!(layout.number(start) == 0 && !layout.is_mine(start));
    let mut open = vec![false; layout.size().area() as usize];
    let mut safe = vec![start];
    while !safe.is_empty() {
        for cell in safe {
            assert!(!layout.is_mine(cell));
            open[cell.index()] = true;
        }
        safe = safe_cells(&showing(layout, |cell| open[cell.index()]));
    }
    assert!(
        layout
            .size()
            .cells()
            .all(|cell| open[cell.index()] || layout.is_mine(cell)),
        "{}",
        layout.to_rows().join("\n")
    );
}

/// The fewest and the most mines that the settings accept for a no-guess board.
fn mine_limits(mode: Mode, width: u32, height: u32) -> [u32; 2] {
    let mut accepted = (1..width * height).filter(|&mines| {
        Settings::new(no_guess(mode, width, height, mines), &Source::Random).is_ok()
    });
    [accepted.next().unwrap(), accepted.next_back().unwrap()]
}

#[test]
fn a_board_is_dealt_for_the_fewest_and_the_most_mines_that_are_accepted() {
    for (width, height) in [
        (5, 5),
        (6, 5),
        (7, 7),
        (9, 9),
        (5, 16),
        (16, 16),
        (30, 16),
        (96, 5),
        (5, 200),
        (51, 50),
    ] {
        for mode in [Mode::Versus, Mode::Coop] {
            for mines in mine_limits(mode, width, height) {
                for seed in 0..6 {
                    assert_deals_no_guess(no_guess(mode, width, height, mines), seed);
                }
            }
        }
    }
}

fn assert_deals_no_guess(options: Options, seed: u32) {
    // A co-op board is dealt at the first open, and a versus board has a starting area.
    let (x, y) = (seed * 2 % options.width, seed % options.height);
    let first = (options.mode == Mode::Coop).then_some((x, y));
    let Deal { layout, start } = deal(options, first, seed);
    assert_eq!(layout.mine_count(), options.mines);
    let first_cell = first.and_then(|(x, y)| layout.size().cell(x, y));
    assert_needs_no_guess(&layout, start.or(first_cell).unwrap());
}

#[test]
fn the_mine_limits_are_as_documented_and_a_refusal_names_them() {
    assert_eq!(mine_limits(Mode::Versus, 9, 9), [3, 35]);
    assert_eq!(mine_limits(Mode::Coop, 30, 16), [1, 170]);
    for (options, limit) in [
        (
            no_guess(Mode::Versus, 30, 16, 240),
            "from 9 to 170, not 240",
        ),
        (
            no_guess(Mode::Coop, 50, 50, 2_000),
            "from 1 to 594, not 2000",
        ),
        (no_guess(Mode::Coop, 4, 40, 9), "at least 5 columns"),
    ] {
        let error = Settings::new(options, &Source::Random).unwrap_err();
        assert!(error.to_string().contains(limit));
    }
}

#[test]
fn mines_are_spread_evenly_up_to_the_largest_board() {
    for (width, height, mines, boards) in
        [(512, 512, 54_067, 1), (51, 50, 526, 40), (30, 16, 170, 200)]
    {
        let mut mines_by_column = vec![0; width as usize];
        let mut mines_by_row = vec![0; height as usize];
        for seed in 0..boards {
            let options = no_guess(Mode::Coop, width, height, mines);
            let layout = deal(options, Some((0, 0)), seed).layout;
            for (x, y) in layout.mines().map(|mine| layout.size().xy(mine)) {
                mines_by_column[x as usize] += 1;
                mines_by_row[y as usize] += 1;
            }
        }
        let densities = [&mines_by_column, &mines_by_row].map(|it| relative_densities(it));
        let is_even = |density: &f64| (0.93..1.07).contains(density);
        assert!(
            densities.as_flattened().iter().all(is_even),
            "{width}x{height}: {densities:.2?}"
        );
    }
}

const BANDS: usize = 5;

/// Divides the columns or rows into bands, and returns each band's mine density relative to the whole.
fn relative_densities(mines_by_line: &[u32]) -> [f64; BANDS] {
    let lines = mines_by_line.len();
    let mean_per_line = f64::from(mines_by_line.iter().sum::<u32>()) / lines as f64;
    std::array::from_fn(|band| {
        let in_band = (0..lines).filter(|line| line * BANDS / lines == band);
        let mines: u32 = in_band.clone().map(|line| mines_by_line[line]).sum();
        f64::from(mines) / in_band.count() as f64 / mean_per_line
    })
}
