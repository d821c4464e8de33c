//! The parts of the game screen that surround the board.

pub mod banner;
pub mod footer;
pub mod header;
pub mod keys;
pub mod logs;
pub mod progress;
pub mod result;
pub mod standings;
