//! Tests proofs, drills, reviews and hard boards.

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use sweepers_game::*;

use crate::{safe_cells, showing};

/// Reads rows that are separated by spaces, and in which `o` marks one hidden cell. Returns the
/// position and that cell, in one of eight orientations from 0 to 7.
fn marked_position(rows: &str, mines: u32, orientation: u8) -> (Position, Cell) {
    let mut rows: Vec<Vec<char>> = rows.split(' ').map(|row| row.chars().collect()).collect();
    if orientation & 4 != 0 {
        let column = |x| rows.iter().map(|row: &Vec<char>| row[x]).collect();
        rows = (0..rows[0].len()).map(column).collect();
    }
    if orientation & 2 != 0 {
        rows.reverse();
    }
    if orientation & 1 != 0 {
        for row in &mut rows {
            row.reverse();
        }
    }
    let size = Size::new(rows[0].len() as u32, rows.len() as u32).unwrap();
    let characters = rows.concat();
    let tile = |cell: Cell| Tile::from_char(characters[cell.index()]).unwrap_or(Tile::Hidden);
    let marked = size.cells().find(|cell| characters[cell.index()] == 'o');
    (Position::new(size, mines, tile), marked.unwrap())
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
        for orientation in 0..8 {
            let (position, cell) = marked_position(rows, mines, orientation);
            let proof = position
                .prove(cell)
                .unwrap_or_else(|| panic!("{rows} is not certain"));
            assert_eq!(
                (proof.pattern.name(), proof.clues.len()),
                (name, clues),
                "{rows}, turned {orientation}"
            );
        }
    }
}

/// Checks the proof's conclusions against the odds.
fn assert_is_sound(position: &Position, proof: &Proof) {
    let odds = position.odds().unwrap();
    for &cell in &proof.safe {
        assert_eq!(odds.chance(cell), Some(0.0), "{proof:?}");
    }
    for &cell in &proof.mines {
        assert_eq!(odds.chance(cell), Some(1.0), "{proof:?}");
    }
}

#[test]
fn every_pattern_has_drills_whose_answer_holds_however_they_are_turned_or_stored() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for pattern in Pattern::ALL.repeat(5) {
        let drill =
            Drill::generate(pattern, rng).unwrap_or_else(|| panic!("no drill for {pattern:?}"));
        let bytes = rmp_serde::to_vec(&drill).unwrap();
        assert_eq!(rmp_serde::from_slice::<Drill>(&bytes).unwrap(), drill);
        for orientation in 0..8 {
            assert_drill_is_sound(&drill.turned(orientation), pattern);
        }
    }
}

fn assert_drill_is_sound(drill: &Drill, pattern: Pattern) {
    let position = drill.position();
    assert_is_sound(&position, &drill.answer().unwrap());

    let odds = position.odds().unwrap();
    let wanted_chance = if drill.asks_for_a_mine() { 1.0 } else { 0.0 };
    for cell in position.size().cells() {
        let is_right_answer = odds.chance(cell) == Some(wanted_chance);
        assert_eq!(drill.check(cell).is_some(), is_right_answer);
    }

    if !pattern.is_basic() {
        let (obviously_safe, _) = position.obvious(false).unwrap();
        assert!(obviously_safe.is_empty(), "{:?}", drill.rows());
    }
}

/// Opens the starting area, and then the cells that `choose` returns, until it returns none. Returns
/// whether that cleared the board.
fn play(deal: &Deal, mut choose: impl FnMut(&Position) -> Vec<Cell>) -> bool {
    let layout = &deal.layout;
    let size = layout.size();
    let mut is_open = vec![false; size.area() as usize];
    let mut to_open = vec![deal.start.unwrap()];
    while !to_open.is_empty() {
        while let Some(cell) = to_open.pop() {
            assert!(!layout.is_mine(cell));
            if !is_open[cell.index()] && layout.number(cell) == 0 {
                to_open.extend(size.neighbors(cell));
            }
            is_open[cell.index()] = true;
        }
        to_open = choose(&showing(layout, |cell| is_open[cell.index()]));
    }
    size.cells()
        .all(|cell| is_open[cell.index()] != layout.is_mine(cell))
}

fn deal_hard(width: u32, height: u32, mines: u32, seed: u8) -> Deal {
    let options = Options {
        width,
        height,
        mines,
        no_guess: true,
        hard: true,
        ..Options::default()
    };
    DealRequest::new(&Settings::new(options, &Source::Random).unwrap(), None)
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
        for deal in (0..4).map(|seed| deal_hard(width, height, mines, seed)) {
            let safe_by_pairs = |position: &Position| position.obvious(true).unwrap().0;
            assert!(play(&deal, safe_cells));
            assert!(!play(&deal, safe_by_pairs));
        }
    }
}

#[test]
fn a_review_proves_what_it_calls_certain_and_most_patterns_can_be_cut_out_as_drills() {
    let mut advanced_proofs = 0;
    let mut advanced_drills = 0;
    let mut patterns_seen = BTreeSet::new();
    for deal in (0..6).map(|seed| deal_hard(30, 16, 99, seed)) {
        let mut review = Review::default();
        play(&deal, |position| {
            let Some(advice) = position.advise(deal.start.unwrap()).unwrap() else {
                return Vec::new();
            };
            let cell = advice.cell();
            assert!(review.add(position, &MoveTargets::All(vec![cell]), 100));
            let proof = review.moves().last().unwrap().proof.as_ref().unwrap();
            assert_is_sound(position, proof);
            assert!(proof.safe.contains(&cell));
            if proof.pattern == Pattern::Chain {
                assert!(proof.clues.len() >= 3);
            }
            let drill = Drill::cut_out(&deal.layout, position, proof);
            if let Some(drill) = &drill {
                assert!(drill.answer().is_some());
            }
            if !proof.pattern.is_basic() {
                advanced_proofs += 1;
                advanced_drills += u32::from(drill.is_some());
            }
            patterns_seen.insert(proof.pattern);
            vec![cell]
        });
        assert_eq!(review.luck(), 1.0);
        assert!(review.hesitations().is_empty());
        assert!(!review.worth_practising().unwrap().is_basic());
    }
    assert!(
        2 * advanced_drills > advanced_proofs,
        "{advanced_drills} of {advanced_proofs}"
    );
    assert!(patterns_seen.contains(&Pattern::Chain), "{patterns_seen:?}");
    assert!(patterns_seen.len() >= 7, "{patterns_seen:?}");
}

#[test]
fn a_review_sums_up_the_luck_the_longest_pause_and_what_was_missed() {
    let mut review = Review::default();
    for (rows, mines, thinking_time) in [
        ("o1#", 1, 500),
        ("o1##", 1, 9_000),
        ("o##### 11####", 3, 400),
    ] {
        let (position, cell) = marked_position(rows, mines, 0);
        review.add(&position, &MoveTargets::All(vec![cell]), thinking_time);
    }
    let verdicts = Vec::from_iter(review.moves().iter().map(|it| it.judgement.verdict));
    assert_eq!(
        verdicts,
        [Verdict::Forced, Verdict::Needless, Verdict::Needless]
    );
    assert_eq!(review.luck(), 0.125);
    assert_eq!(review.hesitations(), [1]);
    assert_eq!(review.worth_practising(), Some(Pattern::MineCount));
    assert_eq!(
        review.moves()[2].proof.as_ref().unwrap().pattern,
        Pattern::OneOne
    );
}
