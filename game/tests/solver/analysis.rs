//! Tests drills, reviews and hard boards.

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use sweepers_game::*;

use crate::proofs::{assert_is_sound, marked_position};
use crate::{safe_cells, showing};

#[test]
fn every_pattern_has_drills_whose_answer_holds_however_they_are_turned_or_stored() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for pattern in Pattern::ALL.repeat(3) {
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
    assert_is_sound(&position, &drill.solution().unwrap());
    assert_eq!(drill.solution().unwrap().pattern, pattern);

    let odds = position.odds().unwrap();
    let wanted_chance = if drill.asks_for_a_mine() { 1.0 } else { 0.0 };
    let answers = drill.answers();
    assert_eq!(answers.len(), odds.iter().count());
    for answer in answers {
        assert_eq!(
            answer.is_right,
            odds.chance(answer.cell) == Some(wanted_chance)
        );
        // A right answer is explained by the pattern that was asked for.
        if let Some(proof) = answer.proof.filter(|_| answer.is_right) {
            assert_eq!(proof.pattern, pattern);
        }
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
fn a_wrong_answer_to_a_drill_gets_its_own_reason() {
    let drill = Drill::from_board_text(Pattern::OneOne, "*##*# ..### ..#*#").unwrap();
    let reason = |x, y| {
        let cell = drill.position().size().cell(x, y).unwrap();
        let mut answers = drill.answers().into_iter();
        answers.find(|answer| answer.cell == cell).unwrap().text
    };
    assert_eq!(reason(2, 0), "That cell must be safe.");
    assert_eq!(
        reason(0, 0),
        "The numbers around that cell allow it to be safe or a mine: it has a 50% chance of a mine."
    );
    assert!(reason(4, 0).starts_with("No number touches that cell"));
}

#[test]
fn a_hint_is_proved_on_hard_boards_and_most_patterns_can_be_cut_out_as_drills() {
    let mut advanced_proofs = 0;
    let mut advanced_drills = 0;
    let mut patterns_seen = BTreeSet::new();
    for deal in (0..4).map(|seed| deal_hard(30, 16, 99, seed)) {
        play(&deal, |position| {
            let (obviously_safe, _) = position.obvious(false).unwrap();
            if !obviously_safe.is_empty() {
                return obviously_safe;
            }
            let odds = position.odds().unwrap();
            let Some(hint) = position.hint(&odds, deal.start.unwrap()) else {
                return Vec::new();
            };
            let proof = hint.proof.unwrap();
            assert_is_sound(position, &proof);
            if let Some(drill) = Drill::cut_out(&deal.layout, position, &proof) {
                assert_eq!(drill.solution().unwrap().pattern, proof.pattern);
                advanced_drills += 1;
            }
            advanced_proofs += 1;
            patterns_seen.insert(proof.pattern);
            vec![hint.cell]
        });
    }
    assert!(
        2 * advanced_drills > advanced_proofs,
        "{advanced_drills} of {advanced_proofs}"
    );
    assert!(patterns_seen.contains(&Pattern::Chain), "{patterns_seen:?}");
    assert!(patterns_seen.len() >= 6, "{patterns_seen:?}");
}

/// An open of `cell` that took `thought` milliseconds, and hit no mine.
fn open(cell: Cell, thought: Millis) -> Attempt {
    Attempt {
        targets: MoveTargets::All(vec![cell]),
        chord: None,
        mine: None,
        at: 0,
        thought,
    }
}

/// Shows the builder a position from [`marked_position`], and returns its marked cell.
fn show(builder: &mut ReviewBuilder, rows: &str) -> Cell {
    let (position, marked) = marked_position(rows, 0, 0);
    for cell in position.size().cells() {
        builder.set_tile(cell, position.tile(cell), 0);
    }
    marked
}

#[test]
fn a_review_sums_up_the_luck_the_longest_pause_and_what_was_missed() {
    let budget = &Budget::default();
    let mut builder = ReviewBuilder::new(Size::new(6, 2).unwrap(), 3);
    for (rows, thought) in [
        ("o##### 1#####", 500),
        ("o##### 11####", 9_000),
        ("##o### 11####", 400),
    ] {
        let cell = show(&mut builder, rows);
        builder.add(&open(cell, thought), budget);
    }
    let review = builder.finish(None, budget);
    let verdicts = Vec::from_iter(review.moves.iter().map(|it| it.judgement.verdict));
    assert_eq!(
        verdicts,
        [Verdict::Forced, Verdict::Needless, Verdict::Certain]
    );
    assert!((review.luck() - 1.0 / 3.0).abs() < 1e-9);
    assert_eq!(review.hesitations(), [1]);
    assert_eq!(review.worth_practising(), Some(Pattern::OneOne));
}

#[test]
fn a_forced_guess_says_whose_cell_was_the_mine() {
    let budget = &Budget::default();
    let mut builder = ReviewBuilder::new(Size::new(7, 1).unwrap(), 2);
    let cell = show(&mut builder, "o1#####");
    let fatal = Attempt {
        mine: Some(cell),
        ..open(cell, 0)
    };
    builder.add(&fatal, budget);
    assert_eq!(
        builder.finish(None, budget).moves[0].text(),
        "A forced guess: this cell had a 50% chance of a mine, and it was one. No cell was certainly safe. \
         The solver would have chosen the marked cell, whose risk was only 25%."
    );
}

#[test]
fn a_chord_on_a_wrong_flag_goes_back_to_when_the_flag_was_set() {
    let budget = &Budget::default();
    let layout = Layout::from_rows(&["*....*"]).unwrap();
    let cell = |x| layout.size().cell(x, 0).unwrap();
    let mut builder = ReviewBuilder::new(layout.size(), 2);
    builder.set_tile(cell(1), Tile::Open(1), 0);
    builder.set_tile(cell(2), Tile::Flag, 61_000);
    // A partner opens this cell, which shows that the flag is wrong.
    builder.set_tile(cell(3), Tile::Open(0), 62_000);
    let chord = Attempt {
        chord: Some(cell(1)),
        mine: Some(cell(0)),
        ..open(cell(0), 0)
    };
    builder.add(&chord, budget);

    let chord = builder.finish(Some(&layout), budget).moves.remove(0);
    assert_eq!(
        chord.text(),
        "This chord set off a mine, because the marked flag was wrong. \
         The numbers showed that the flagged cell was safe."
    );
    assert!(chord.proof.unwrap().cells(false).any(|it| it == cell(2)));
    let flag = chord.wrong_flag.unwrap();
    assert_eq!((flag.cell, flag.next_move), (cell(2), 0));
    assert_eq!(
        flag.text(),
        "The flag was set at 01:01, when it was a guess: its cell had a 50% chance of a mine."
    );
}
