use sweepers_game::*;

use crate::*;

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

/// Plays by the odds, which are checked against brute force, and not by the generator's rules.
fn assert_needs_no_guess(layout: &Layout, start: Cell) {
    assert!(layout.number(start) == 0 && !layout.is_mine(start));
    let mut open = vec![false; layout.size().area() as usize];
    let mut safe = vec![start];
    while !safe.is_empty() {
        assert!(safe.iter().all(|&cell| !layout.is_mine(cell)));
        safe.iter().for_each(|cell| open[cell.index()] = true);
        let odds = showing(layout, |cell| open[cell.index()]).odds().unwrap();
        safe = odds
            .iter()
            .filter(|&(_, chance)| chance == 0.0)
            .map(|(cell, _)| cell)
            .collect();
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

/// The fewest and the most mines that are accepted.
fn extremes(mode: Mode, width: u32, height: u32) -> [u32; 2] {
    let mut accepted = (1..width * height).filter(|&mines| {
        Settings::new(no_guess(mode, width, height, mines), &Source::Random).is_ok()
    });
    [accepted.next().unwrap(), accepted.next_back().unwrap()]
}

#[test]
fn whatever_is_accepted_is_delivered() {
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
        for (mode, seed) in [Mode::Versus, Mode::Coop]
            .into_iter()
            .flat_map(|mode| (0..6).map(move |seed| (mode, seed)))
        {
            for mines in extremes(mode, width, height) {
                let first = (mode == Mode::Coop).then_some((seed * 2 % width, seed % height));
                let Deal { layout, start } =
                    deal(no_guess(mode, width, height, mines), first, seed);
                assert_eq!(layout.mine_count(), mines);
                assert_needs_no_guess(
                    &layout,
                    start
                        .or(first.and_then(|(x, y)| layout.size().cell(x, y)))
                        .unwrap(),
                );
            }
        }
    }
}

#[test]
fn the_limits_are_as_promised_and_named() {
    assert_eq!(
        [extremes(Mode::Versus, 9, 9), extremes(Mode::Coop, 30, 16)],
        [[3, 35], [1, 170]]
    );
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
        assert!(
            Settings::new(options, &Source::Random)
                .unwrap_err()
                .to_string()
                .contains(limit)
        );
    }
}

#[test]
fn mines_are_spread_evenly_up_to_the_largest_board() {
    for (width, height, mines, boards) in
        [(512, 512, 54_067, 1), (51, 50, 526, 40), (30, 16, 170, 200)]
    {
        let mut bands = [[0.0; 5]; 2];
        for seed in 0..boards {
            let layout = deal(
                no_guess(Mode::Coop, width, height, mines),
                Some((0, 0)),
                seed,
            )
            .layout;
            for (x, y) in layout.mines().map(|mine| layout.size().xy(mine)) {
                bands[0][(x * 5 / width) as usize] += 1.0
                    / (0..width)
                        .filter(|it| it * 5 / width == x * 5 / width)
                        .count() as f64
                    / f64::from(height);
                bands[1][(y * 5 / height) as usize] += 1.0
                    / (0..height)
                        .filter(|it| it * 5 / height == y * 5 / height)
                        .count() as f64
                    / f64::from(width);
            }
        }
        let shares = bands.map(|it| {
            it.map(|sum| sum / f64::from(boards) * f64::from(width * height) / f64::from(mines))
        });
        assert!(
            shares
                .as_flattened()
                .iter()
                .all(|share| (0.93..1.07).contains(share)),
            "{width}x{height}: {shares:.2?}"
        );
    }
}
