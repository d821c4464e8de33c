//! Boards: their cells, where the mines lie, how they are dealt and saved, and what each viewer sees.

pub(crate) mod cell_set;
mod deal;
mod difficulty;
pub(crate) mod dig;
mod files;
mod grid;
pub(crate) mod layer;
mod layers;
mod layout;
mod tile;

pub(crate) use deal::Opening;
pub use deal::{Deal, DealError, Order, Source};
pub use difficulty::Difficulty;
pub use files::{FileError, PositionFile};
pub use grid::{Cell, MAX_SIDE, Size};
pub use layers::{Audience, CellRun};
pub(crate) use layers::{Board, draw};
pub use layout::{Figures, Layout, LayoutError};
pub use tile::{Mark, Side, Tile};
