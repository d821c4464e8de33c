//! Patterns, drills, reviews and hard boards.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use sweepers_game::*;

/// Reads rows in which `o` is the hidden cell in question, turned in one of eight ways.
fn drawn(rows: &str, mines: u32, way: u8) -> (Position, Cell) {
    let mut rows: Vec<Vec<char>> = rows.split(' ').map(|row| row.chars().collect()).collect();
    if way & 4 != 0 {
        rows = (0..rows[0].len())
            .map(|x| rows.iter().map(|row| row[x]).collect())
            .collect();
    }
    if way & 2 != 0 {
        rows.reverse();
    }
    if way & 1 != 0 {
        rows.iter_mut().for_each(|row| row.reverse());
    }
    let (size, cells) = (
        Size::new(rows[0].len() as u32, rows.len() as u32).unwrap(),
        rows.concat(),
    );
    let position = Position::new(size, mines, |cell| {
        Tile::from_char(cells[cell.index()]).unwrap_or(Tile::Hidden)
    });
    (
        position,
        size.cells()
            .find(|cell| cells[cell.index()] == 'o')
            .unwrap(),
    )
}

#[test]
fn each_pattern_has_its_name_and_its_numbers_in_all_eight_orientations() {
    for (rows, mines, name, clues) in [
        ("1o## 11##", 2, "full number", 1),
        ("1#o# 111#", 1, "satisfied number", 1),
        ("##o## 11111", 2, "1-1", 2),
        ("#o###### 11122211", 4, "1-2", 2),
        ("####o### 11122211", 4, "1-2", 2),
        ("####o#### 111121111", 4, "1-2-1", 3),
        ("###o#### 11122111", 4, "1-2-2-1", 4),
        ("##o## 34443 XXXXX", 7, "reduced 1-1", 2),
        ("#o###### 34455543 XXXXXXXX", 12, "reduced 1-2", 2),
        ("####o#### 344454443 XXXXXXXXX", 13, "reduced 1-2-1", 3),
        ("###o#### 34455443 XXXXXXXX", 12, "reduced 1-2-2-1", 4),
        ("#####o##### 11111111111", 4, "chain", 4),
        ("#1##o", 1, "mine count", 0),
        ("##o## 33### XX###", 4, "reduced 1-1", 2),
    ] {
        for way in 0..8 {
            let (position, cell) = drawn(rows, mines, way);
            let proof = position
                .prove(cell)
                .unwrap_or_else(|| panic!("{rows} is not certain"));
            assert_eq!(
                (proof.pattern.name(), proof.clues.len()),
                (name, clues),
                "{rows}, turned {way}"
            );
        }
    }
}

fn assert_is_sound(position: &Position, proof: &Proof) {
    let odds = position.odds().unwrap();
    assert!(
        proof
            .safe
            .iter()
            .all(|&cell| odds.chance(cell) == Some(0.0)),
        "{proof:?}"
    );
    assert!(
        proof
            .mines
            .iter()
            .all(|&cell| odds.chance(cell) == Some(1.0)),
        "{proof:?}"
    );
}

#[test]
fn every_pattern_has_drills_whose_answer_holds_however_they_are_turned_or_stored() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for &pattern in Pattern::ALL.iter().cycle().take(5 * Pattern::ALL.len()) {
        let drill =
            Drill::make_up(pattern, rng).unwrap_or_else(|| panic!("no drill for {pattern:?}"));
        assert_eq!(
            rmp_serde::from_slice::<Drill>(&rmp_serde::to_vec(&drill).unwrap()).unwrap(),
            drill
        );
        for drill in (0..8).map(|way| drill.turned(way)) {
            let (position, answer) = (drill.position(), drill.answer().unwrap());
            assert_is_sound(&position, &answer);
            let (odds, wanted) = (
                position.odds().unwrap(),
                Some(f64::from(drill.asks_for_a_mine())),
            );
            assert!(
                position
                    .size()
                    .cells()
                    .all(|cell| drill.check(cell).is_some() == (odds.chance(cell) == wanted))
            );
            assert!(
                pattern.is_basic() || position.obvious(false).unwrap().0.is_empty(),
                "{:?}",
                drill.rows()
            );
        }
    }
}

/// Opens what `choose` names until the board is cleared, or it names nothing. Returns whether it is cleared.
fn play(deal: &Deal, mut choose: impl FnMut(&Position) -> Vec<Cell>) -> bool {
    let (layout, size) = (&deal.layout, deal.layout.size());
    let (mut open, mut next) = (vec![false; size.area() as usize], vec![deal.start.unwrap()]);
    while !next.is_empty() {
        while let Some(cell) = next.pop() {
            assert!(!layout.is_mine(cell));
            if !std::mem::replace(&mut open[cell.index()], true) && layout.number(cell) == 0 {
                next.extend(size.neighbors(cell));
            }
        }
        let tile = |cell: Cell| {
            if open[cell.index()] {
                Tile::Open(layout.number(cell))
            } else {
                Tile::Hidden
            }
        };
        next = choose(&Position::new(size, layout.mine_count(), tile));
    }
    size.cells()
        .all(|cell| open[cell.index()] != layout.is_mine(cell))
}

fn safe_cells(position: &Position) -> Vec<Cell> {
    position
        .odds()
        .unwrap()
        .iter()
        .filter(|&(_, risk)| risk == 0.0)
        .map(|(cell, _)| cell)
        .collect()
}

fn hard(width: u32, height: u32, mines: u32, seed: u8) -> Deal {
    let options = Options {
        width,
        height,
        mines,
        no_guess: true,
        hard: true,
        ..Options::default()
    };
    Order::new(&Settings::new(options, &Source::Random).unwrap(), None)
        .fill([seed; 32])
        .unwrap()
}

#[test]
fn a_hard_board_needs_no_guess_but_more_than_pairs_of_numbers() {
    for (width, height, mines) in [
        (9, 9, 10),
        (9, 9, 20),
        (16, 16, 40),
        (30, 16, 99),
        (32, 32, 123),
        (128, 8, 256),
    ] {
        for deal in (0..4).map(|seed| hard(width, height, mines, seed)) {
            assert!(
                play(&deal, safe_cells)
                    && !play(&deal, |position| position.obvious(true).unwrap().0)
            );
        }
    }
}

#[test]
fn a_review_proves_what_it_calls_certain_and_most_patterns_can_be_cut_out_as_drills() {
    let (mut missed, mut cut_out, mut seen) = (0, 0, std::collections::BTreeSet::new());
    for deal in (0..6).map(|seed| hard(30, 16, 99, seed)) {
        let mut review = Review::default();
        play(&deal, |position| {
            let cell = position
                .advise(deal.start.unwrap())
                .unwrap()
                .map(Advice::cell);
            if let Some(cell) =
                cell.filter(|&cell| review.add(position, &Targets::All(vec![cell]), 100))
            {
                let proof = review.moves().last().unwrap().proof.as_ref().unwrap();
                assert_is_sound(position, proof);
                assert!(
                    proof.safe.contains(&cell)
                        && (proof.pattern != Pattern::Chain || proof.clues.len() >= 3)
                );
                let drill = Drill::cut_out(&deal.layout, position, proof);
                assert!(drill.iter().all(|drill| drill.answer().is_some()));
                (missed, cut_out) = (
                    missed + u32::from(!proof.pattern.is_basic()),
                    cut_out + u32::from(!proof.pattern.is_basic() && drill.is_some()),
                );
                seen.insert(proof.pattern);
            }
            Vec::from_iter(cell)
        });
        assert!(
            review.luck() == 1.0
                && review.hesitations().is_empty()
                && !review.worth_practising().unwrap().is_basic()
        );
    }
    assert!(
        2 * cut_out > missed && seen.contains(&Pattern::Chain) && seen.len() >= 7,
        "{cut_out} of {missed}, {seen:?}"
    );
}

#[test]
fn a_review_sums_up_the_luck_the_longest_pause_and_what_was_missed() {
    let mut review = Review::default();
    for (rows, mines, thought) in [
        ("o1#", 1, 500),
        ("o1##", 1, 9_000),
        ("o##### 11####", 3, 400),
    ] {
        let (position, cell) = drawn(rows, mines, 0);
        review.add(&position, &Targets::All(vec![cell]), thought);
    }
    let verdicts = Vec::from_iter(review.moves().iter().map(|it| it.judgement.verdict));
    assert_eq!(
        verdicts,
        [Verdict::Forced, Verdict::Needless, Verdict::Needless]
    );
    assert_eq!(
        (
            review.luck(),
            review.hesitations(),
            review.worth_practising()
        ),
        (0.125, vec![1], Some(Pattern::MineCount))
    );
    assert_eq!(
        review.moves()[2].proof.as_ref().unwrap().pattern,
        Pattern::OneOne
    );
}
