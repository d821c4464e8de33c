//! Tests the solver's odds and advice.

use proptest::prelude::*;
use sweepers_game::*;

use crate::{deal, position, seeded, showing};

/// Brute force tries every subset of the hidden cells, so there must be few.
const MAX_HIDDEN_CELLS: usize = 15;
/// Searching every line of play is affordable only with this few cells that may be safe.
const MAX_ENDGAME_CELLS: usize = 8;

/// Every layout that fits the position.
fn brute_force(position: &Position, mines: u32) -> Vec<Layout> {
    let size = position.size();
    let is_open = |cell| position.tile(cell).is_open();
    let hidden: Vec<_> = size.cells().filter(|&cell| !is_open(cell)).collect();
    let layout_of = |subset: u32| {
        let chosen = (0..hidden.len()).filter(|bit| subset >> bit & 1 == 1);
        Layout::new(size, chosen.map(|bit| hidden[bit]))
    };
    (0..1_u32 << hidden.len())
        .filter(|subset| subset.count_ones() == mines)
        .map(layout_of)
        .filter(|layout| showing(layout, is_open) == *position)
        .collect()
}

/// Small positions from real layouts, each with its mine count. In some, a number or the mine count
/// is falsified.
fn positions() -> impl Strategy<Value = (Position, u32)> {
    let sides = prop::sample::select(vec![(5, 4), (6, 4), (12, 2), (18, 1)]);
    let is_mine = prop::bool::weighted(0.25);
    let is_open = prop::bool::weighted(0.5);
    let cells = prop::collection::vec((is_mine, is_open), 24);
    let lie = prop_oneof![3 => Just((0, 0, 0)), 1 => (0..24_usize, 0..2_u8, -1..=1_i32)];
    (sides, cells, lie).prop_filter_map("too many hidden", |((width, height), cells, lie)| {
        let (is_mine, is_open): (Vec<_>, Vec<_>) = cells.into_iter().unzip();
        let (wrong_cell, number_error, mine_count_error) = lie;
        let size = Size::new(width, height).unwrap();
        let layout = Layout::new(size, size.cells().filter(|cell| is_mine[cell.index()]));
        let truth = showing(&layout, |cell| is_open[cell.index()]);
        let mines = layout.mine_count().saturating_add_signed(mine_count_error);
        let tile = |cell: Cell| match truth.tile(cell) {
            Tile::Open(number) if cell.index() == wrong_cell => Tile::Open(number + number_error),
            tile => tile,
        };
        let hidden = size.cells().filter(|&cell| !tile(cell).is_open()).count();
        (hidden <= MAX_HIDDEN_CELLS).then(|| (Position::new(size, mines, tile), mines))
    })
}

/// In how many of `layouts` perfect play wins after opening `cell`, which is one of `hidden`.
fn wins_after(layouts: &[&Layout], cell: Cell, hidden: &[Cell]) -> usize {
    let mut rest = hidden.to_vec();
    rest.retain(|&other| other != cell);
    let wins_if_it_shows = |number| {
        let mut possible = layouts.to_vec();
        possible.retain(|layout| !layout.is_mine(cell) && layout.number(cell) == number);
        if possible.len() < 2 {
            return possible.len();
        }
        let wins = rest.iter().map(|&next| wins_after(&possible, next, &rest));
        wins.max().unwrap()
    };
    (0..=8).map(wins_if_it_shows).sum()
}

fn is_certain(chance: f64) -> bool {
    chance.fract() == 0.0
}

proptest! {
    #![proptest_config(seeded(1_500))]

    #[test]
    fn odds_and_advice_agree_with_brute_force((position, mines) in positions()) {
        let layouts = brute_force(&position, mines);
        // This must not panic, even if the position is impossible.
        let advice = position.advise(position.size().cell(0, 0).unwrap());
        let Ok(odds) = position.odds() else {
            prop_assert!(layouts.is_empty());
            return Ok(());
        };
        prop_assert!(odds.is_exact());
        prop_assert!(!layouts.is_empty());
        for (cell, chance) in odds.iter() {
            let with_mine = layouts.iter().filter(|layout| layout.is_mine(cell)).count();
            let truth = with_mine as f64 / layouts.len() as f64;
            prop_assert!((chance - truth).abs() < 1e-12);
            prop_assert_eq!(is_certain(chance), is_certain(truth));
        }

        let maybe_safe: Vec<_> = odds
            .iter()
            .filter(|&(_, chance)| chance < 1.0)
            .map(|(cell, _)| cell)
            .collect();
        match advice.unwrap() {
            Some(Advice::Safe(cell)) => prop_assert_eq!(odds.chance(cell), Some(0.0)),
            Some(Advice::Guess(Guess { cell, .. })) => {
                prop_assert!(odds.iter().all(|(_, chance)| chance > 0.0));
                if maybe_safe.len() <= MAX_ENDGAME_CELLS {
                    let layouts: Vec<_> = layouts.iter().collect();
                    let wins = |cell| wins_after(&layouts, cell, &maybe_safe);
                    let is_best = maybe_safe.iter().all(|&other| wins(other) <= wins(cell));
                    prop_assert!(is_best, "an endgame is played perfectly");
                }
            }
            None => prop_assert!(maybe_safe.is_empty()),
        }
    }
}

#[test]
fn an_impossible_position_names_a_cell() {
    assert_eq!(
        position(&["##1", "##4"], 3).odds(),
        Err(Impossible::Number { x: 2, y: 1 })
    );
    assert_eq!(
        position(&["1#", "##"], 2).odds(),
        Err(Impossible::MineCount {
            x: 1,
            y: 0,
            mines: 2
        })
    );
}

/// One component of the frontier, among known mines. It has a mine either in its middle cell, or in
/// both of its outer cells.
const BLOCK: [&str; 3] = ["XXXXXX", "#7#7#X", "XXXXXX"];
const BLOCK_WIDTH: u32 = 6;
const BLOCK_HEIGHT: u32 = 3;
const KNOWN_MINES_PER_BLOCK: u32 = 13;

/// The board has thousands of copies of [`BLOCK`], and an interior of 200,000 cells. By symmetry, the
/// exact odds follow from one recurrence.
#[test]
fn the_largest_board_loses_no_precision() {
    let size = Size::new(512, 512).unwrap();
    let blocks = 3_000;
    let unknown_mines = 50_000;
    let total_mines = unknown_mines + KNOWN_MINES_PER_BLOCK * blocks;
    let blocks_per_row = size.width() / BLOCK_WIDTH;
    let tile = |cell| {
        let (x, y) = size.xy(cell);
        let block_column = x / BLOCK_WIDTH;
        let block = y / BLOCK_HEIGHT * blocks_per_row + block_column;
        if block_column >= blocks_per_row || block >= blocks {
            return Tile::Hidden;
        }
        let row = BLOCK[(y % BLOCK_HEIGHT) as usize].as_bytes();
        Tile::from_char(row[(x % BLOCK_WIDTH) as usize].into()).unwrap()
    };
    let odds = Position::new(size, total_mines, tile).odds().unwrap();
    assert!(odds.is_exact());

    let interior_cells = size.area() - BLOCK_WIDTH * BLOCK_HEIGHT * blocks;
    let expected = chance_of_two_mines(blocks, interior_cells, unknown_mines);
    let outer_cell = size.cell(0, 1).unwrap();
    assert!((odds.chance(outer_cell).unwrap() - expected).abs() < 1e-9);
    let sum_of_chances: f64 = odds.iter().map(|(_, chance)| chance).sum();
    assert!((sum_of_chances - f64::from(total_mines)).abs() < 1e-4);
}

/// The chance that a [`BLOCK`] has two mines and not one, if all the blocks and the interior share
/// `mines`.
fn chance_of_two_mines(blocks: u32, interior_cells: u32, mines: u32) -> f64 {
    // Entry `k` is the log of the relative number of layouts in which `k` blocks have two mines.
    let mut logs = vec![0.0];
    let mut log = 0.0;
    for k in (0..blocks).map(f64::from) {
        let interior_mines = f64::from(mines - blocks) - k;
        let block_ratio = (f64::from(blocks) - k) / (k + 1.0);
        let interior_safe_cells = f64::from(interior_cells) - interior_mines;
        log += (block_ratio * interior_mines / (interior_safe_cells + 1.0)).ln();
        logs.push(log);
    }
    let max_log = logs.iter().copied().fold(0.0, f64::max);
    let mut weighted_blocks = 0.0;
    let mut total_weight = 0.0;
    for (k, log) in logs.iter().enumerate() {
        let weight = (log - max_log).exp();
        weighted_blocks += weight * k as f64;
        total_weight += weight;
    }
    weighted_blocks / total_weight / f64::from(blocks)
}

#[test]
fn odds_that_are_too_hard_to_count_say_so_and_are_still_right_about_certain_cells() {
    let options = Options {
        width: 60,
        height: 60,
        mines: 900,
        ..Options::default()
    };
    let layout = deal(options, Some((0, 0)), 1).layout;
    // With every other cell of every other row open, the frontier is one very wide component.
    let is_open = |cell| {
        let (x, y) = layout.size().xy(cell);
        x % 2 == 0 && y % 2 == 0
    };
    let odds = showing(&layout, is_open).odds().unwrap();
    assert!(!odds.is_exact());
    assert!(odds.iter().all(|(_, chance)| (0.0..=1.0).contains(&chance)));
    let certain: Vec<_> = odds.iter().filter(|&(_, it)| is_certain(it)).collect();
    assert!(!certain.is_empty());
    for (cell, chance) in certain {
        assert_eq!(layout.is_mine(cell), chance == 1.0);
    }
}
