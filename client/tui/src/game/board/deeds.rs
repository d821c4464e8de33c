//! Who did what in a delta, for marking and animating it.

use std::collections::BTreeMap;

use sweepers_api::{View, pb};
use sweepers_core::room::situation;
use sweepers_game::{Cell, Tile};

/// What one player uncovered.
pub struct Deed {
    pub player: u32,
    pub cells: Vec<Cell>,
    /// The feed does not say which was clicked, so this is the one nearest to their middle.
    pub centre: Cell,
    pub points: u64,
}

/// `view` is the room before `delta`.
pub fn deeds(view: &View, delta: &pb::Delta) -> Vec<Deed> {
    let (size, mut uncovered) = (view.size(), BTreeMap::<u32, Vec<Cell>>::new());
    for run in delta.cells.iter().filter(|run| run.player_id != 0) {
        let is_uncovered =
            |tile| matches!(Tile::from_char(tile), Some(Tile::Open(_) | Tile::Found(_)));
        let columns = (run.x..size.width())
            .zip(run.cells.chars())
            .filter(|&(_, tile)| is_uncovered(tile));
        uncovered
            .entry(run.player_id)
            .or_default()
            .extend(columns.filter_map(|(x, _)| size.cell(x, run.y)));
    }
    let deed = |(player, cells): (u32, Vec<Cell>)| {
        let sum = cells
            .iter()
            .map(|&cell| size.xy(cell))
            .fold((0, 0), |sum, (x, y)| {
                (sum.0 + u64::from(x), sum.1 + u64::from(y))
            });
        let middle = size.cell(
            sum.0.checked_div(cells.len() as u64)? as u32,
            (sum.1 / cells.len() as u64) as u32,
        )?;
        let centre = cells
            .iter()
            .copied()
            .min_by_key(|&cell| size.distance(cell, middle))?;
        let scores = delta
            .players
            .iter()
            .find(|it| it.id == player)
            .zip(view.player(player));
        let points = scores
            .filter(|_| !situation::is_cooperative(view))
            .map_or(0, |(new, old)| new.score.saturating_sub(old.score));
        Some(Deed {
            player,
            cells,
            centre,
            points,
        })
    };
    uncovered.into_iter().filter_map(deed).collect()
}
