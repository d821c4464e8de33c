//! The parts of the game screen that surround the board.

pub mod banner;
pub mod footer;
pub mod header;
pub mod logs;
pub mod stage_stats;
pub mod standings;
