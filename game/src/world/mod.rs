//! The world: one endless board in sectors, each of which can be cleared without a guess.
//!
//! Nothing here holds the whole of it. [`dig`] looks sectors up through a function, says which it lacks, and
//! returns those that it has changed.

mod deal;
mod dig;
mod place;
mod sector;

pub use deal::Secret;
pub use dig::{Claim, Dug, FREEZE_MS, Lack, MISTAKE_COST, Outcome, Page, begin, dig};
pub use place::{AREA, SIDE, SectorId, Spot};
pub use sector::{DiggerId, Sector};

use crate::{Position, Size, Tile};

/// The hidden cells of a sector that its own numbers prove to be safe, and to be mines. `tile` is what
/// anybody can see. Unless the sector is cleared, there is always a safe one.
pub fn deduce(id: SectorId, tile: impl Fn(Spot) -> Tile) -> (Vec<Spot>, Vec<Spot>) {
    let (size, corner) = (
        Size {
            width: SIDE as u32 + 2,
            height: SIDE as u32 + 2,
        },
        id.corner().offset(-1, -1),
    );
    let spot = |cell| corner.offset(size.xy(cell).0 as i32, size.xy(cell).1 as i32);
    let position = Position::part(size, |cell| match tile(spot(cell)) {
        Tile::Flag => Tile::Exploded,
        tile => tile,
    });
    let (safe, mines) = position.obvious(true).unwrap_or_default();
    let own = |cells: Vec<_>| {
        cells
            .into_iter()
            .map(spot)
            .filter(|it| it.sector() == id)
            .collect()
    };
    (own(safe), own(mines))
}
