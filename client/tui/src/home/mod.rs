//! The start screen, and the menus that it leads to.

mod archive;
mod join;
mod start;

pub use start::start_screen;
#[cfg(test)]
pub use start::{FIRST_GAME, start_menu};
