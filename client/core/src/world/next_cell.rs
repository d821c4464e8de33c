//! Finding something to do.

use std::collections::VecDeque;

use sweepers_api::Terrain;
use sweepers_game::world::{Claim, SectorId, WorldCell};

use super::session::WorldSession;

/// A cell's own sector and the three that are nearest to it.
const SECTORS_SEARCHED: usize = 4;
const OFFERS_REMEMBERED: usize = 12;

/// The moves that are certain in the unfinished sectors nearest to `from`, the nearest first.
pub fn certain_near(terrain: &Terrain, from: WorldCell) -> Vec<(Claim, WorldCell)> {
    let mut unfinished = Vec::from_iter(
        terrain
            .sectors()
            .filter(|&id| terrain.hidden_in(id) != Some(0)),
    );
    unfinished.sort_by_key(|&id| (id.centre().distance(from), id));
    let searched = unfinished.into_iter().take(SECTORS_SEARCHED);
    let mut moves = Vec::from_iter(searched.flat_map(|id| terrain.certain_moves(id)));
    moves.sort_by_key(|(_, spot)| spot.distance(from));
    moves
}

/// Leads a player to work. Asked again, it leads somewhere else.
#[derive(Default)]
pub struct NextCellFinder {
    cells: VecDeque<WorldCell>,
    sectors: VecDeque<SectorId>,
}

/// The first that was not offered lately, or else the first.
fn offer<T: Copy + PartialEq>(choices: &[T], offered: &mut VecDeque<T>) -> Option<T> {
    if choices.iter().all(|it| offered.contains(it)) {
        offered.clear();
    }
    let choice = choices.iter().copied().find(|it| !offered.contains(it))?;
    offered.push_front(choice);
    offered.truncate(OFFERS_REMEMBERED);
    Some(choice)
}

impl NextCellFinder {
    /// A cell that the numbers decide, without saying how. If none is near, it is as [`NextCellFinder::sector`].
    pub fn cell(&mut self, session: &WorldSession, from: WorldCell) -> WorldCell {
        let cells = Vec::from_iter(
            certain_near(session.terrain(), from)
                .into_iter()
                .map(|(_, spot)| spot),
        );
        offer(&cells, &mut self.cells).unwrap_or_else(|| self.sector(session, from))
    }

    /// The middle of another sector that is not cleared.
    pub fn sector(&mut self, session: &WorldSession, from: WorldCell) -> WorldCell {
        let charted = session
            .chart
            .sectors
            .values()
            .filter(|it| it.safe_left > 0)
            .map(|it| it.id());
        let mut others = Vec::from_iter(charted.filter(|&id| id != from.sector()));
        others.sort_by_key(|id| id.centre().distance(from));
        offer(&others, &mut self.sectors).map_or(session.work, SectorId::centre)
    }
}
