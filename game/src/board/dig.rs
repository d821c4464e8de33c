//! What an open or a chord would uncover, and what that is worth.

use crate::board::Board;
use crate::board::cell_set::{CellSet, Runs};
use crate::{Cell, Layout, PlayerId, Scoring, Settings, Tile};

/// Added for the stage's last safe cell.
const CLEAR_BONUS: u64 = 1_000;

pub(crate) enum Dig {
    Nothing,
    Mine(Cell),
    Safe(Uncovered),
}

pub(crate) struct Uncovered {
    pub cells: Runs,
    pub points: u64,
    pub clears: bool,
}

/// Works out a move without making it.
pub(crate) fn dig(
    board: &Board,
    settings: &Settings,
    viewer: PlayerId,
    cell: Cell,
    chord: bool,
) -> Dig {
    let Some(layout) = &board.layout else {
        return Dig::Nothing;
    };
    let sight = board.sight(Some(viewer));
    let targets: Vec<_> = if !chord {
        Some(cell)
            .into_iter()
            .filter(|&cell| sight(cell).can_open())
            .collect()
    } else if !settings.no_chord && is_satisfied(layout, &sight, cell) {
        board
            .size
            .neighbors(cell)
            .filter(|&near| sight(near).can_open())
            .collect()
    } else {
        Vec::new()
    };
    match targets.iter().find(|&&target| layout.is_mine(target)) {
        Some(&mine) => Dig::Mine(mine),
        None if targets.is_empty() => Dig::Nothing,
        None => Dig::Safe(uncover(board, layout, settings, Some(viewer), &targets)),
    }
}

fn is_satisfied(layout: &Layout, sight: &impl Fn(Cell) -> Tile, cell: Cell) -> bool {
    let flags = layout
        .size()
        .neighbors(cell)
        .filter(|&near| sight(near).counts_as_mine())
        .count();
    sight(cell) == Tile::Open(flags as u8)
}

/// Opens safe `targets` in order, each followed by its flood.
pub(crate) fn uncover(
    board: &Board,
    layout: &Layout,
    settings: &Settings,
    viewer: Option<PlayerId>,
    targets: &[Cell],
) -> Uncovered {
    let sight = board.sight(viewer);
    let open_before = u64::from(board.open_count(viewer));
    let (mut taken, mut cells, mut points) = (CellSet::new(board.size), Vec::new(), 0);
    for &target in targets {
        if taken.contains(target) || sight(target).is_open() {
            continue;
        }
        // Beside an open zero there was nothing to risk.
        let is_open_zero =
            |near| layout.is_zero(near) && (taken.contains(near) || sight(near).is_open());
        let free = board.size.neighbors(target).any(is_open_zero);
        let with_target = cells.len() as u64 + 1;
        let reaches = |cell| cell == target || !settings.no_flood;
        layout.flood(target, &mut cells, |cell| {
            reaches(cell) && !sight(cell).is_open() && taken.insert(cell)
        });
        points += if free { 1 } else { open_before + with_target };
        points += cells.len() as u64 - with_target;
    }
    let clears = open_before + cells.len() as u64 == u64::from(layout.safe_count());
    let points = match settings.scoring {
        Scoring::Rising => points + if clears { CLEAR_BONUS } else { 0 },
        Scoring::Even => targets.len() as u64,
    };
    Uncovered {
        cells: Runs::new(cells),
        points,
        clears,
    }
}
