//! Works out what an open or a chord would uncover on a room's board, and how many points that is
//! worth. Nothing here changes the board.

use crate::board::Board;
use crate::board::cell_set::{CellSet, Runs};
use crate::{Cell, Layout, PlayerId, Scoring, Settings, Tile};

/// The extra points for opening a stage's last safe cell, under rising scoring.
const CLEAR_BONUS: u64 = 1_000;

/// What an open or a chord would do.
pub(crate) enum Dig {
    /// It would change nothing.
    Nothing,
    /// It would set off this mine, and open no cell.
    Mine(Cell),
    Safe(Uncovered),
}

/// The safe cells that a move opens, floods included.
pub(crate) struct Uncovered {
    pub cells: Runs,
    pub points: u64,
    /// Whether they are the last safe cells of the board.
    pub clears: bool,
}

/// Works out what would happen if `player` opened `cell`, or chorded on it.
pub(crate) fn dig(
    board: &Board,
    settings: &Settings,
    player: PlayerId,
    cell: Cell,
    is_chord: bool,
) -> Dig {
    let Some(layout) = &board.layout else {
        return Dig::Nothing;
    };
    let tile = board.sight(Some(player));
    let mut targets = Vec::new();
    if is_chord {
        if !settings.no_chord && is_satisfied(layout, &tile, cell) {
            let neighbors = board.size.neighbors(cell);
            targets.extend(neighbors.filter(|&neighbor| tile(neighbor).can_open()));
        }
    } else if tile(cell).can_open() {
        targets.push(cell);
    }
    if targets.is_empty() {
        return Dig::Nothing;
    }
    match targets.iter().find(|&&target| layout.is_mine(target)) {
        Some(&mine) => Dig::Mine(mine),
        None => Dig::Safe(uncover(board, layout, settings, Some(player), &targets)),
    }
}

/// Whether `cell` is a number with exactly that many flags and known mines around it.
fn is_satisfied(layout: &Layout, tile: &impl Fn(Cell) -> Tile, cell: Cell) -> bool {
    let flags = layout
        .size()
        .neighbors(cell)
        .filter(|&neighbor| tile(neighbor).counts_as_mine())
        .count();
    tile(cell) == Tile::Open(flags as u8)
}

/// Works out what opening the safe cells `targets` would uncover. They are opened in order, each
/// followed by its flood.
///
/// Under rising scoring, a target is worth as many points as there are open cells once it is open,
/// and each cell of its flood is worth 1. Under even scoring, only the targets count, with 1 each.
pub(crate) fn uncover(
    board: &Board,
    layout: &Layout,
    settings: &Settings,
    viewer: Option<PlayerId>,
    targets: &[Cell],
) -> Uncovered {
    let tile = board.sight(viewer);
    let open_before = u64::from(board.open_count(viewer));
    // The cells that this move opens, both as a list and as a set.
    let mut cells = Vec::new();
    let mut opened = CellSet::new(board.size);
    let mut rising_points = 0;
    for &target in targets {
        if opened.contains(target) || tile(target).is_open() {
            continue;
        }
        // A cell next to an open zero is obviously safe, so it is worth only 1 point.
        let is_open_zero =
            |cell| layout.is_zero(cell) && (opened.contains(cell) || tile(cell).is_open());
        let is_obvious = board.size.neighbors(target).any(is_open_zero);
        let opened_with_target = cells.len() as u64 + 1;
        layout.flood(target, &mut cells, |cell| {
            let is_reached = cell == target || !settings.no_flood;
            is_reached && !tile(cell).is_open() && opened.insert(cell)
        });
        let target_points = if is_obvious {
            1
        } else {
            open_before + opened_with_target
        };
        let flood_points = cells.len() as u64 - opened_with_target;
        rising_points += target_points + flood_points;
    }
    let clears = open_before + cells.len() as u64 == u64::from(layout.safe_count());
    let points = match settings.scoring {
        Scoring::Rising if clears => rising_points + CLEAR_BONUS,
        Scoring::Rising => rising_points,
        Scoring::Even => targets.len() as u64,
    };
    Uncovered {
        cells: Runs::new(cells),
        points,
        clears,
    }
}
