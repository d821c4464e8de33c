use proptest::prelude::*;
use rand::SeedableRng;
use sweepers_game::*;

use crate::*;

/// Every layout that fits.
fn brute_force(position: &Position, mines: u32) -> Vec<Layout> {
    let size = position.size();
    let hidden: Vec<_> = size
        .cells()
        .filter(|&cell| !position.tile(cell).is_open())
        .collect();
    let subsets = (0..1_u32 << hidden.len()).filter(|subset| subset.count_ones() == mines);
    let layouts = subsets.map(|subset| {
        Layout::new(
            size,
            (0..hidden.len())
                .filter(|at| subset >> at & 1 == 1)
                .map(|at| hidden[at]),
        )
    });
    layouts
        .filter(|layout| showing(layout, |cell| position.tile(cell).is_open()) == *position)
        .collect()
}

/// Small positions from real layouts, some with a number or the mine count falsified.
fn positions() -> impl Strategy<Value = (Position, u32)> {
    let cells = prop::collection::vec((prop::bool::weighted(0.25), prop::bool::weighted(0.5)), 24);
    let lie = prop_oneof![3 => Just((0, 0, 0)), 1 => (0..24_usize, 0..2_u8, -1..=1_i32)];
    (
        prop::sample::select(vec![(5, 4), (6, 4), (12, 2), (18, 1)]),
        cells,
        lie,
    )
        .prop_filter_map("too many hidden", |(sides, cells, lie)| {
            let size = Size::new(sides.0, sides.1).unwrap();
            let layout = Layout::new(size, size.cells().filter(|cell| cells[cell.index()].0));
            let (truth, mines) = (
                showing(&layout, |cell| cells[cell.index()].1),
                layout.mine_count().saturating_add_signed(lie.2),
            );
            let tile = |cell: Cell| match truth.tile(cell) {
                Tile::Open(number) if cell.index() == lie.0 => Tile::Open(number + lie.1),
                tile => tile,
            };
            (size.cells().filter(|&cell| !tile(cell).is_open()).count() <= 15)
                .then(|| (Position::new(size, mines, tile), mines))
        })
}

/// In how many layouts perfect play wins after opening `cell`.
fn wins_after(layouts: &[&Layout], cell: Cell, hidden: &[Cell]) -> usize {
    let rest: Vec<_> = hidden
        .iter()
        .copied()
        .filter(|&other| other != cell)
        .collect();
    let wins = |number| {
        let part: Vec<_> = layouts
            .iter()
            .copied()
            .filter(|it| !it.is_mine(cell) && it.number(cell) == number)
            .collect();
        if part.len() < 2 {
            part.len()
        } else {
            rest.iter()
                .map(|&next| wins_after(&part, next, &rest))
                .max()
                .unwrap()
        }
    };
    (0..=8).map(wins).sum()
}

proptest! {
    #![proptest_config(seeded(1_500))]

    #[test]
    fn odds_and_advice_agree_with_brute_force((position, mines) in positions()) {
        let layouts = brute_force(&position, mines);
        let Ok(odds) = position.odds() else {
            prop_assert!(layouts.is_empty());
            _ = position.advise(position.size().cell(0, 0).unwrap());
            return Ok(());
        };
        prop_assert!(odds.is_exact() && !layouts.is_empty());
        for (cell, chance) in odds.iter() {
            let truth = layouts.iter().filter(|layout| layout.is_mine(cell)).count() as f64 / layouts.len() as f64;
            prop_assert!((chance - truth).abs() < 1e-12 && (chance.fract() == 0.0) == (truth.fract() == 0.0));
        }
        let hidden: Vec<_> = odds.iter().filter(|&(_, chance)| chance < 1.0).map(|(cell, _)| cell).collect();
        match position.advise(position.size().cell(0, 0).unwrap()).unwrap() {
            Some(Advice::Safe(cell, _)) => prop_assert_eq!(odds.chance(cell), Some(0.0)),
            Some(Advice::Guess(cell, _)) => {
                prop_assert!(odds.iter().all(|(_, chance)| chance > 0.0));
                let wins = |cell| wins_after(&layouts.iter().collect::<Vec<_>>(), cell, &hidden);
                prop_assert!(hidden.len() > 8 || hidden.iter().all(|&other| wins(other) <= wins(cell)), "an endgame is played perfectly");
            }
            None => prop_assert!(hidden.is_empty()),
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

/// Thousands of parts that hold 1 mine or 2, before an interior of 200,000 cells. By symmetry
/// the answer is a ratio of sums that can be had from one recurrence.
#[test]
fn the_largest_board_loses_no_precision() {
    let (parts, mines) = (3_000_u32, 50_000_u32);
    // Each is `# 1 # 1 #` between known mines.
    let blocks = |cell: Cell| {
        (
            cell.index() / 512 / 3 * 85 + cell.index() % 512 / 6,
            cell.index() % 512 % 6,
            cell.index() / 512 % 3,
        )
    };
    let in_part = |cell: Cell| blocks(cell).0 < parts as usize && cell.index() % 512 < 510;
    let size = Size::new(512, 512).unwrap();
    let tile = |cell| match blocks(cell) {
        _ if !in_part(cell) => Tile::Hidden,
        (_, 1 | 3, 1) => Tile::Open(7),
        (_, 0 | 2 | 4, 1) => Tile::Hidden,
        _ => Tile::Exploded,
    };
    let odds = Position::new(size, mines + 13 * parts, tile)
        .odds()
        .unwrap();

    let interior = f64::from(size.area() - 18 * parts);
    let (mut log, mut logs) = (0.0, vec![0.0]);
    for twos in (0..parts).map(f64::from) {
        let inside = f64::from(mines - parts) - twos;
        log += ((f64::from(parts) - twos) / (twos + 1.0) * inside / (interior - inside + 1.0)).ln();
        logs.push(log);
    }
    let top = logs.iter().copied().fold(0.0, f64::max);
    let weights = logs.iter().map(|log| (log - top).exp());
    let twos = weights
        .clone()
        .zip(0..)
        .map(|(weight, twos)| weight * f64::from(twos))
        .sum::<f64>()
        / weights.sum::<f64>();
    assert!(odds.is_exact());
    assert!(
        (odds.chance(size.cell(0, 1).unwrap()).unwrap() - twos / f64::from(parts)).abs() < 1e-9
    );
    assert!(
        (odds.iter().map(|(_, chance)| chance).sum::<f64>() - f64::from(mines + 13 * parts)).abs()
            < 1e-4
    );
}

#[test]
fn past_its_bound_it_says_so_and_what_it_calls_certain_is() {
    let layout = deal(
        Options {
            width: 60,
            height: 60,
            mines: 900,
            ..Options::default()
        },
        Some((0, 0)),
        1,
    )
    .layout;
    let odds = showing(&layout, |cell| {
        cell.index() % 2 == 0 && cell.index() / 60 % 2 == 0
    })
    .odds()
    .unwrap();
    let certain: Vec<_> = odds
        .iter()
        .filter(|(_, chance)| chance.fract() == 0.0)
        .collect();
    assert!(
        !odds.is_exact()
            && !certain.is_empty()
            && odds.iter().all(|(_, chance)| (0.0..=1.0).contains(&chance))
    );
    assert!(
        certain
            .iter()
            .all(|&(cell, chance)| layout.is_mine(cell) == (chance == 1.0))
    );
}

#[test]
fn a_hint_gives_the_simplest_reason() {
    let hint = |rows: &[&str], mines| {
        let position = position(rows, mines);
        let Some(Advice::Safe(cell, reason)) = position
            .advise(position.size().cell(0, 0).unwrap())
            .unwrap()
        else {
            panic!()
        };
        (position.size().xy(cell), reason)
    };
    assert!(matches!(hint(&["1#1##"], 2), ((3, 0), Reason::Satisfied(by)) if by.index() == 2));
    assert!(matches!(
        hint(&["11#", "###", "###"], 3),
        ((2, 0), Reason::Overlap(..))
    ));
    assert!(matches!(
        hint(&["1###"], 1),
        ((2, 0), Reason::AllMinesKnown)
    ));
    assert!(matches!(hint(&["#1##"], 1), ((3, 0), Reason::EveryLayout)));
}

#[test]
fn a_stronger_bot_is_faster_and_makes_fewer_mistakes() {
    let mut rng = rand_chacha::ChaCha12Rng::seed_from_u64(1);
    let [easy, medium, hard] = [Level::Easy, Level::Medium, Level::Hard].map(|level| {
        let (mut mistakes, mut time) = (0, 0);
        for seed in 0..10 {
            let Deal { layout, start } = deal(
                Options {
                    no_guess: true,
                    ..Options::default()
                }
                .on(Preset::BEGINNER),
                None,
                seed,
            );
            let mut open = vec![start.unwrap()];
            while open.len() < 71 {
                let plan = level
                    .sweep(
                        &showing(&layout, |cell| open.contains(&cell)),
                        open[open.len() - 1],
                        &mut rng,
                    )
                    .unwrap();
                time += plan.delay;
                if layout.is_mine(plan.cell) {
                    mistakes += 1
                } else {
                    open.push(plan.cell)
                }
            }
        }
        (mistakes, time)
    });
    assert!(
        easy.0 > medium.0 && hard.0 == 0 && easy.1 > medium.1 && medium.1 > hard.1,
        "{easy:?} {medium:?} {hard:?}"
    );
}
