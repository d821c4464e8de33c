//! Works out from a delta of the feed which cells each player has uncovered, so that their move can
//! be marked and animated.

use std::collections::BTreeMap;

use sweepers_api::{View, pb};
use sweepers_core::room::situation;
use sweepers_game::{Cell, Size, Tile};

/// The cells that one player uncovered in one delta.
pub struct Reveal {
    pub player: u32,
    pub cells: Vec<Cell>,
    /// The cell nearest to the middle of `cells`. It stands in for the one that was clicked, which
    /// the feed does not name.
    pub centre: Cell,
    /// The points that the player won. Always 0 in a co-op game.
    pub points: u64,
}

/// One entry for each player who uncovered cells. `view` is the room before `delta`.
pub fn in_delta(view: &View, delta: &pb::Delta) -> Vec<Reveal> {
    let size = view.size();
    let mut cells_by_player = BTreeMap::<u32, Vec<Cell>>::new();
    for run in delta.cells.iter().filter(|run| run.player_id != 0) {
        let cells = cells_by_player.entry(run.player_id).or_default();
        for (x, tile) in (run.x..size.width()).zip(run.cells.chars()) {
            if matches!(Tile::from_char(tile), Some(Tile::Open(_) | Tile::Found(_))) {
                cells.extend(size.cell(x, run.y));
            }
        }
    }
    let mut reveals = Vec::new();
    for (player, cells) in cells_by_player {
        if let Some(centre) = most_central(size, &cells) {
            reveals.push(Reveal {
                player,
                cells,
                centre,
                points: points_won(view, delta, player),
            });
        }
    }
    reveals
}

/// The cell nearest to the average position of `cells`, or `None` if there are none.
fn most_central(size: Size, cells: &[Cell]) -> Option<Cell> {
    if cells.is_empty() {
        return None;
    }
    let mut sum_x = 0;
    let mut sum_y = 0;
    for &cell in cells {
        let (x, y) = size.xy(cell);
        sum_x += u64::from(x);
        sum_y += u64::from(y);
    }
    let count = cells.len() as u64;
    let middle = size.cell((sum_x / count) as u32, (sum_y / count) as u32)?;
    cells
        .iter()
        .copied()
        .min_by_key(|&cell| size.distance(cell, middle))
}

fn points_won(view: &View, delta: &pb::Delta, id: u32) -> u64 {
    let after = delta.players.iter().find(|player| player.id == id);
    match (view.player(id), after) {
        (Some(before), Some(after)) if !situation::is_cooperative(view) => {
            after.score.saturating_sub(before.score)
        }
        _ => 0,
    }
}
