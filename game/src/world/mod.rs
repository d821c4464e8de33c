//! The world: one practically endless board that everybody digs together.
//!
//! It is divided into square sectors, each of which can be cleared without a guess. A sector is
//! *dealt* when its mines are generated. It is then *asleep*, which means that it can be neither seen
//! nor dug. It *wakes*, and opens its starting area, once half of the safe cells are open in a sector
//! that shares a side with it.
//!
//! Nothing here holds the whole world. [`dig()`] looks up sectors through a function that the caller
//! supplies. It returns the sectors that it changed, or else says which ones the caller must load or
//! deal before trying again.

mod coordinates;
mod deal;
mod dig;
mod sector;

pub use coordinates::{AREA, SIDE, SectorId, WorldCell};
pub use deal::WorldSecret;
pub use dig::{
    Claim, ClaimOutcome, DigResult, FREEZE_MS, MISTAKE_COST, MissingSectors, SectorLookup, begin,
    dig,
};
pub use sector::{DiggerId, Mover, Sector};

use crate::{Cell, Position, Size, Tile};

/// Returns the hidden cells of a sector that its own numbers prove to be safe, and those that they
/// prove to be mines. `tile` gives what anybody can see in a cell. Unless the sector is cleared, there
/// is always a safe cell.
pub fn deduce(id: SectorId, tile: impl Fn(WorldCell) -> Tile) -> (Vec<WorldCell>, Vec<WorldCell>) {
    // The numbers along the sector's edge touch a margin of one cell around it.
    let size = Size {
        width: SIDE as u32 + 2,
        height: SIDE as u32 + 2,
    };
    let top_left = id.corner().offset(-1, -1);
    let in_world = |cell| {
        let (x, y) = size.xy(cell);
        top_left.offset(x as i32, y as i32)
    };
    // A flag in the world is always right, so the solver may take it as a known mine.
    let position = Position::partial(size, |cell| match tile(in_world(cell)) {
        Tile::Flag => Tile::Exploded,
        other => other,
    });
    let (safe, mines) = position.obvious(true).unwrap_or_default();
    let within_sector = |cells: Vec<Cell>| {
        cells
            .into_iter()
            .map(in_world)
            .filter(|cell| cell.sector() == id)
            .collect()
    };
    (within_sector(safe), within_sector(mines))
}
