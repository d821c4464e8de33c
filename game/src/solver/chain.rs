//! Which few numbers settle a cell, without the mine count.

use std::collections::HashMap;

/// Steps of one search. A proof that a person can follow takes far fewer.
const STEPS: u32 = 20_000;
/// The most numbers that are looked at together.
const LONGEST: usize = 64;

/// What one number still says: so many of these cells are mines.
pub(crate) struct Constraint {
    pub need: i8,
    pub cells: Vec<usize>,
}

/// The places of some `constraints` from which it follows that `cell` is a mine, or that it is not.
/// None of them can be left out.
pub(crate) fn chain(constraints: &[Constraint], cell: usize, is_mine: bool) -> Option<Vec<usize>> {
    let nearest = nearest_first(constraints, cell);
    let settle = |places: &[usize]| {
        refute(
            places.iter().map(|&place| &constraints[place]),
            cell,
            !is_mine,
        )
    };
    let enough = [2, 4, 8, 16, 32, LONGEST]
        .map(|length| length.min(nearest.len()))
        .into_iter()
        .find(|&length| settle(&nearest[..length]))?;
    let mut places = nearest[..enough].to_vec();
    for at in (0..enough).rev() {
        let left_out = places.remove(at);
        if !settle(&places) {
            places.insert(at, left_out);
        }
    }
    Some(places)
}

/// Those that touch `cell`, then those that share a cell with them, and so on.
fn nearest_first(constraints: &[Constraint], cell: usize) -> Vec<usize> {
    let (mut cells, mut places, mut next) = (vec![cell], Vec::new(), 0);
    while let Some(&cell) = cells.get(next).filter(|_| places.len() < LONGEST) {
        for (place, constraint) in constraints.iter().enumerate() {
            if constraint.cells.contains(&cell) && !places.contains(&place) {
                places.push(place);
                cells.extend(Vec::from_iter(
                    constraint
                        .cells
                        .iter()
                        .filter(|other| !cells.contains(other)),
                ));
            }
        }
        next += 1;
    }
    places
}

/// Whether no layout fits with this content in `cell`. False too if that cannot be told in time.
fn refute<'a>(
    constraints: impl Iterator<Item = &'a Constraint>,
    cell: usize,
    is_mine: bool,
) -> bool {
    let mut search = Search {
        numbers_of: vec![Vec::new()],
        left: Vec::new(),
        steps: STEPS,
    };
    let mut order = HashMap::from([(cell, 0)]);
    for (number, Constraint { need, cells }) in constraints.enumerate() {
        search.left.push((*need, cells.len() as i8));
        for &other in cells {
            let at = *order.entry(other).or_insert(search.numbers_of.len());
            search
                .numbers_of
                .resize(search.numbers_of.len().max(at + 1), Vec::new());
            search.numbers_of[at].push(number);
        }
    }
    !search.may_fit(0, is_mine)
}

struct Search {
    /// For each cell, in the order in which they are tried.
    numbers_of: Vec<Vec<usize>>,
    /// For each number: the mines that it still needs, and its cells that are still to be tried.
    left: Vec<(i8, i8)>,
    steps: u32,
}

impl Search {
    fn may_fit(&mut self, at: usize, is_mine: bool) -> bool {
        if at == self.numbers_of.len() || self.steps == 0 {
            return true;
        }
        self.steps -= 1;
        self.count(at, is_mine, -1);
        let holds = self.numbers_of[at]
            .iter()
            .map(|&number| self.left[number])
            .all(|(need, room)| (0..=room).contains(&need));
        let fits = holds && (self.may_fit(at + 1, false) || self.may_fit(at + 1, true));
        self.count(at, is_mine, 1);
        fits
    }

    fn count(&mut self, at: usize, is_mine: bool, change: i8) {
        for &number in &self.numbers_of[at] {
            let (need, room) = &mut self.left[number];
            (*need, *room) = (*need + change * i8::from(is_mine), *room + change);
        }
    }
}
