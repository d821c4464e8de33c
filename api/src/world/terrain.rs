//! The [`Terrain`]: the known cells of the world, built from the messages of its feed.
//!
//! A sector is *asleep* until one beside it is half open. Then it *wakes*, and can be played.

use std::collections::HashMap;

use sweepers_game::Tile;
use sweepers_game::world::{self, Claim, SIDE, SectorId, WorldCell};

use crate::pb;

const AREA: usize = world::AREA as usize;

/// What one message of a feed has done to a sector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TerrainEvent {
    /// The terrain did not have this sector before. Unless the message is a feed's first, that
    /// means that the sector has just woken.
    Appeared(SectorId),
    /// The sector's last safe cell has opened. The digger with this id gets the credit.
    Cleared(SectorId, u64),
}

/// The cells of the awake sectors that feeds have shown. Malformed parts of a message are ignored.
#[derive(Clone, Default)]
pub struct Terrain {
    sectors: HashMap<SectorId, Box<[Tile; AREA]>>,
}

/// The index in a sector's tiles of the cell at `(x, y)` within that sector.
fn tile_index((x, y): (i32, i32)) -> usize {
    (y * SIDE + x) as usize
}

/// Parses the rows of a whole sector. Returns `None` if they have the wrong number of cells.
fn parse_tiles(rows: &[String]) -> Option<Box<[Tile; AREA]>> {
    let tiles: Vec<_> = rows
        .iter()
        .flat_map(|row| row.chars())
        .filter_map(Tile::from_char)
        .collect();
    tiles.try_into().ok()
}

/// Writes a run of cells into a sector. It stops at the sector's edge, or at an unknown character.
fn apply_cell_run(tiles: &mut [Tile; AREA], run: &pb::SectorRun) {
    if run.y >= SIDE as u32 {
        return;
    }
    let new_tiles = run.cells.chars().map_while(Tile::from_char);
    for (x, tile) in (run.x..SIDE as u32).zip(new_tiles) {
        tiles[tile_index((x as i32, run.y as i32))] = tile;
    }
}

impl Terrain {
    /// Applies one message from the feed of `window`, and returns what it did to sectors.
    pub fn apply(
        &mut self,
        window: pb::Window,
        message: &pb::WatchWorldResponse,
    ) -> Vec<TerrainEvent> {
        let mut events = Vec::new();
        for sector in &message.sectors {
            let id = SectorId {
                x: sector.x,
                y: sector.y,
            };
            if !id.exists() || !window.contains(id) {
                continue;
            }
            let Some(tiles) = parse_tiles(&sector.rows) else {
                continue;
            };
            let previous = self.sectors.insert(id, tiles);
            if previous.is_none() {
                events.push(TerrainEvent::Appeared(id));
            }
        }
        for change in &message.changes {
            let id = SectorId {
                x: change.x,
                y: change.y,
            };
            let Some(tiles) = self.sectors.get_mut(&id) else {
                continue;
            };
            for run in &change.cells {
                apply_cell_run(tiles, run);
            }
            if change.credited_id != 0 {
                events.push(TerrainEvent::Cleared(id, change.credited_id));
            }
        }
        events
    }

    /// The ids of the known sectors, in no particular order.
    pub fn sectors(&self) -> impl Iterator<Item = SectorId> {
        self.sectors.keys().copied()
    }

    /// What a cell shows, or `None` if its sector is asleep or no feed has shown it.
    pub fn tile(&self, cell: WorldCell) -> Option<Tile> {
        let tiles = self.sectors.get(&cell.sector())?;
        Some(tiles[tile_index(cell.within())])
    }

    /// How many cells of a known sector are hidden. It is 0 once the sector is cleared.
    pub fn hidden_in(&self, id: SectorId) -> Option<usize> {
        let tiles = self.sectors.get(&id)?;
        Some(tiles.iter().filter(|&&tile| tile == Tile::Hidden).count())
    }

    /// The moves that a sector's own numbers prove to be right, with the flags first. An awake
    /// sector always has at least one until it is cleared.
    pub fn certain_moves(&self, id: SectorId) -> Vec<(Claim, WorldCell)> {
        let (safe, mines) = world::deduce(id, |cell| self.tile(cell).unwrap_or(Tile::Hidden));
        let flags = mines.into_iter().map(|cell| (Claim::Flag, cell));
        let opens = safe.into_iter().map(|cell| (Claim::Open, cell));
        flags.chain(opens).collect()
    }
}
