//! Finds a place in the world where a player can make progress without guessing.

use std::collections::VecDeque;

use sweepers_api::Terrain;
use sweepers_game::world::{Claim, SectorId, WorldCell};

use super::session::WorldSession;

/// How many sectors are searched for moves: enough for a cell's own and the three nearest to it.
const SECTORS_SEARCHED: usize = 4;
/// How many of the latest suggestions are not made again while there is another.
const SUGGESTIONS_REMEMBERED: usize = 12;

/// The moves that are certain in the unfinished sectors nearest to `from`, the nearest first.
pub fn certain_moves_near(terrain: &Terrain, from: WorldCell) -> Vec<(Claim, WorldCell)> {
    let mut unfinished: Vec<_> = terrain
        .sectors()
        .filter(|&id| terrain.hidden_in(id) != Some(0))
        .collect();
    unfinished.sort_by_key(|&id| (id.centre().distance(from), id));
    let searched = unfinished.into_iter().take(SECTORS_SEARCHED);
    let mut moves: Vec<_> = searched.flat_map(|id| terrain.certain_moves(id)).collect();
    moves.sort_by_key(|(_, cell)| cell.distance(from));
    moves
}

/// Suggests where to play next. It remembers its suggestions, so asking again gives another place.
#[derive(Default)]
pub struct NextCellFinder {
    recent_cells: VecDeque<WorldCell>,
    recent_sectors: VecDeque<SectorId>,
}

impl NextCellFinder {
    /// A nearby cell that the numbers prove to be safe or a mine, without saying which. It is in
    /// the sector of `from` for as long as that has one. If no sector nearby has, this falls back to
    /// [`NextCellFinder::sector`].
    pub fn cell(&mut self, session: &WorldSession, from: WorldCell) -> WorldCell {
        let moves = certain_moves_near(session.terrain(), from);
        let mut cells: Vec<_> = moves.into_iter().map(|(_, cell)| cell).collect();
        let is_in_same_sector = |cell: &WorldCell| cell.sector() == from.sector();
        if cells.iter().any(is_in_same_sector) {
            cells.retain(is_in_same_sector);
        }
        suggest(&cells, &mut self.recent_cells).unwrap_or_else(|| self.sector(session, from))
    }

    /// The middle of another sector that is not cleared. If the map has none, it is the cell that
    /// the server suggested when the player joined.
    pub fn sector(&mut self, session: &WorldSession, from: WorldCell) -> WorldCell {
        let mut others: Vec<_> = session
            .sector_map
            .sectors
            .values()
            .filter(|sector| sector.safe_left > 0)
            .map(|sector| sector.id())
            .filter(|&id| id != from.sector())
            .collect();
        others.sort_by_key(|id| id.centre().distance(from));
        suggest(&others, &mut self.recent_sectors).map_or(session.suggested_cell, SectorId::centre)
    }
}

/// Returns the first choice that is not in `recent`, and adds it there. Once every choice is
/// recent, it starts again from the first.
fn suggest<T: Copy + PartialEq>(choices: &[T], recent: &mut VecDeque<T>) -> Option<T> {
    if choices.iter().all(|choice| recent.contains(choice)) {
        recent.clear();
    }
    let choice = choices
        .iter()
        .copied()
        .find(|choice| !recent.contains(choice))?;
    recent.push_front(choice);
    recent.truncate(SUGGESTIONS_REMEMBERED);
    Some(choice)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggestions_go_through_every_choice_and_then_start_again() {
        let mut recent = VecDeque::new();
        let suggested: String = (0..5)
            .filter_map(|_| suggest(&['a', 'b', 'c'], &mut recent))
            .collect();
        assert_eq!(suggested, "abcab");
        assert_eq!(suggest(&[], &mut recent), None);
    }
}
