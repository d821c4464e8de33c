//! Boards: their cells, where the mines lie, how they are dealt and saved, and what each viewer sees.

pub(crate) mod cell_set;
mod deal;
mod difficulty;
pub(crate) mod dig;
mod files;
mod grid;
pub(crate) mod layer;
mod layout;
mod state;
mod tile;

pub(crate) use deal::StartRule;
pub use deal::{Deal, DealError, DealRequest, Source};
pub use difficulty::Difficulty;
pub use files::{FileError, PositionFile};
pub(crate) use grid::neighbor_bits;
pub use grid::{Cell, MAX_SIDE, Size};
pub use layout::{Layout, LayoutError, LayoutStats};
pub use state::{Audience, CellRun};
pub(crate) use state::{Board, draw};
pub use tile::{Mark, Side, Tile};
