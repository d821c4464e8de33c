//! Cells on the screen, for every screen that has a board.

mod diagram;
mod face;
mod paint;
mod scale;
mod viewport;
mod wheel;

pub use diagram::Diagram;
pub use face::Face;
pub use paint::paint;
pub use scale::Scale;
pub use viewport::Viewport;
pub use wheel::wheel;
