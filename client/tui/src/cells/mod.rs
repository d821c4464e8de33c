//! Draws cells, for every screen that has a board. A [`CellLook`] says how one cell looks, a [`Scale`]
//! how large it is, and a [`Viewport`] which cells are in view. [`paint()`] puts them on the
//! screen.

mod cell_look;
mod diagram;
mod paint;
mod scale;
mod viewport;
mod wall;
mod wheel;

pub use cell_look::CellLook;
pub use diagram::Diagram;
pub use paint::{add_cells, paint, paint_border};
pub use scale::{CellSize, Scale};
pub use viewport::Viewport;
pub use wall::{RacerBoard, board_wall};
pub use wheel::wheel;
