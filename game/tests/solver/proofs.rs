//! Tests proofs, hints, and the guesses that nothing can decide.

use std::collections::{BTreeMap, BTreeSet};

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use sweepers_game::*;

use crate::{safe_cells, showing};

/// Reads rows that are separated by spaces, and in which `o` marks one hidden cell. Returns the
/// position and that cell, in one of eight orientations from 0 to 7.
pub fn marked_position(rows: &str, mines: u32, orientation: u8) -> (Position, Cell) {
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
        ("#####o##### 11111111111", 4, "1-1", 2),
        ("#1##o", 1, "mine count", 1),
        ("##o## 33### XX###", 4, "reduced 1-1", 2),
    ] {
        for orientation in 0..8 {
            let (position, cell) = marked_position(rows, mines, orientation);
            let proof = position
                .prove(cell)
                .unwrap_or_else(|| panic!("{rows} is not certain"));
            assert_eq!(
                (
                    proof.pattern.name(),
                    proof.steps.last().unwrap().numbers.len()
                ),
                (name, clues),
                "{rows}, turned {orientation}"
            );
        }
    }
}

fn sentences(rows: &str, mines: u32) -> Vec<String> {
    let (position, cell) = marked_position(rows, mines, 0);
    let steps = position.prove(cell).unwrap().steps;
    steps.into_iter().map(|step| step.text).collect()
}

#[test]
fn a_proof_explains_each_mine_that_it_relies_on() {
    assert_eq!(
        sentences("1#1o#", 2),
        [
            "The 1 touches only 1 hidden cell, so that cell is a mine.",
            "Another 1 already has its mine, so its other neighbours are safe.",
        ]
    );
}

#[test]
fn easy_steps_in_a_row_are_not_a_chain() {
    let (position, cell) = marked_position("1#1#1#1o#", 3, 0);
    let proof = position.prove(cell).unwrap();
    assert_eq!(
        (proof.pattern, proof.steps.len()),
        (Pattern::SatisfiedNumber, 4)
    );
}

#[test]
fn a_reduced_pattern_shows_the_mines_that_it_subtracts() {
    let (position, cell) = marked_position("##o## 33### XX###", 4, 0);
    let step = position.prove(cell).unwrap().steps.remove(0);
    assert_eq!(step.known_mines.len(), 2);
    assert!(
        step.text.starts_with("The left 3 needs 1 more mine"),
        "{}",
        step.text
    );
}

#[test]
fn the_mine_count_names_the_numbers_that_take_the_mines() {
    assert_eq!(
        sentences("#1##o", 1),
        ["1 mine is left and the 1 takes 1, so every cell that it does not touch is safe."]
    );
}

/// Whether some way to fill the cells around a step's numbers satisfies them and agrees with `known`.
fn can_satisfy(position: &Position, numbers: &[Cell], known: &BTreeMap<Cell, bool>) -> bool {
    let state = |cell| match position.tile(cell) {
        Tile::Hidden => known.get(&cell).copied(),
        tile => Some(tile == Tile::Exploded),
    };
    let mut undecided = None;
    for &number in numbers {
        let neighbors = || position.size().neighbors(number);
        let count = |wanted| neighbors().filter(|&cell| state(cell) == wanted).count() as u8;
        let possible = count(Some(true))..=count(Some(true)) + count(None);
        if !possible
            .into_iter()
            .any(|it| position.tile(number) == Tile::Open(it))
        {
            return false;
        }
        undecided = undecided.or(neighbors().find(|&cell| state(cell).is_none()));
    }
    let Some(cell) = undecided else { return true };
    [false, true].into_iter().any(|is_mine| {
        let mut known = known.clone();
        known.insert(cell, is_mine);
        can_satisfy(position, numbers, &known)
    })
}

/// Checks a proof's conclusions against the odds, and each step against its own numbers and the
/// steps before it.
pub fn assert_is_sound(position: &Position, proof: &Proof) {
    let odds = position.odds().unwrap();
    for (is_mine, chance) in [(false, 0.0), (true, 1.0)] {
        for cell in proof.cells(is_mine) {
            assert_eq!(odds.chance(cell), Some(chance), "{proof:?}");
        }
    }
    if proof.pattern == Pattern::MineCount {
        return;
    }
    let mut known = BTreeMap::new();
    for step in &proof.steps {
        for mine in &step.known_mines {
            assert!(
                position.tile(*mine) == Tile::Exploded || known[mine],
                "{proof:?}"
            );
        }
        let is_supposition = step.numbers.is_empty();
        let safe = step.safe.iter().map(|&cell| (cell, false));
        for (cell, is_mine) in safe.chain(step.mines.iter().map(|&cell| (cell, true))) {
            let mut opposite = known.clone();
            opposite.insert(cell, !is_mine);
            let is_refuted = !can_satisfy(position, &step.numbers, &opposite);
            assert!(is_supposition || is_refuted, "{step:?} in {proof:?}");
            known.insert(cell, is_mine);
        }
    }
}

/// Random boards, each with a few of its safe cells open.
fn random_positions(size: Size, mines: usize, count: usize) -> Vec<(Layout, BTreeSet<Cell>)> {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let mut cells: Vec<_> = size.cells().collect();
    let mut positions = Vec::new();
    for index in 0..count {
        cells.shuffle(rng);
        let (mines, safe) = cells.split_at(mines);
        let open = &safe[..safe.len() * (2 + index % 6) / 8];
        let layout = Layout::new(size, mines.iter().copied());
        positions.push((layout, open.iter().copied().collect()));
    }
    positions
}

#[test]
fn every_certain_cell_has_a_proof_in_which_each_step_follows() {
    let mut patterns = BTreeSet::new();
    let mut has_supposed = false;
    for (layout, open) in random_positions(Size::new(7, 6).unwrap(), 11, 150) {
        let position = showing(&layout, |cell| open.contains(&cell));
        for (cell, chance) in position.odds().unwrap().iter() {
            let Some(proof) = position.prove(cell) else {
                assert!(chance > 0.0 && chance < 1.0);
                continue;
            };
            assert_is_sound(&position, &proof);
            let last = proof.steps.last().unwrap();
            assert!(last.safe.contains(&cell) || last.mines.contains(&cell));
            has_supposed |= proof.steps.iter().any(|step| step.is_supposed);
            patterns.insert(proof.pattern);
        }
    }
    assert!(has_supposed && patterns.len() >= 8, "{patterns:?}");
}

#[test]
fn a_fifty_fifty_is_forced_only_if_nothing_can_decide_it() {
    for (rows, mines, verdict) in [
        // Both numbers touch both cells.
        ("o100## #100##", 1, Verdict::Forced),
        // Three cells with one mine, which are walled in by mines.
        ("o#X## #6X## XXX##", 6, Verdict::Forced),
        // The safe cell on the right will tell the two apart.
        ("o1##", 1, Verdict::Needless),
    ] {
        let (position, cell) = marked_position(rows, mines, 0);
        let judgement = position.judge(cell).unwrap();
        assert_eq!(
            (judgement.verdict, judgement.least_risk),
            (verdict, 0.0),
            "{rows}"
        );
    }
}

#[test]
fn a_cell_that_is_called_undecidable_is_still_uncertain_when_no_safe_cell_is_left() {
    let mut undecidable_count = 0;
    for (layout, mut open) in random_positions(Size::new(6, 5).unwrap(), 8, 400) {
        let position = showing(&layout, |cell| open.contains(&cell));
        let is_undecidable =
            |&cell: &Cell| position.judge(cell).is_some_and(|it| it.is_undecidable);
        let undecidable: Vec<_> = layout.size().cells().filter(is_undecidable).collect();
        let mut end = position.clone();
        while let safe @ [_, ..] = &safe_cells(&end)[..] {
            open.extend(safe);
            end = showing(&layout, |cell| open.contains(&cell));
        }
        for &cell in &undecidable {
            let chance = end.odds().unwrap().chance(cell);
            assert!(
                chance.is_some_and(|it| it > 0.0 && it < 1.0),
                "{position:?}"
            );
        }
        undecidable_count += undecidable.len();
    }
    assert!(undecidable_count > 20, "{undecidable_count}");
}

#[test]
fn a_hint_is_a_safe_cell_with_its_proof_or_else_the_best_guess() {
    let hint = |rows, mines| {
        let (position, near) = marked_position(rows, mines, 0);
        let hint = position.hint(&position.odds().unwrap(), near).unwrap();
        (position.size().xy(hint.cell), hint.text)
    };
    let (cell, text) = hint("1o1##", 2);
    assert_eq!(cell, (3, 0));
    assert!(text.starts_with("This cell is safe. The 1 touches only 1 hidden cell"));
    assert_eq!(
        hint("o1#", 1).1,
        "No cell is certainly safe. This is the best guess, with a 50% chance of a mine."
    );
}
