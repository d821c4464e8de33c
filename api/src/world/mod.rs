//! Following the world: the [`Lookout`] that watches a part of it, and the [`Terrain`] that it
//! sees.
//!
//! The world is one huge board that all players share. It is divided into square sectors, and a
//! window is a rectangle of sectors. A sector is asleep, with nothing to show, until play reaches
//! it.

mod convert;
mod lookout;
mod terrain;

pub use lookout::{Lookout, LookoutEvent, NearbyActivity};
pub use terrain::{Terrain, TerrainEvent};
