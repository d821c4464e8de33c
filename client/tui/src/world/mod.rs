//! The world's screen: the board, the map, and the menus that lead elsewhere.

mod controls;
mod field;
mod frame;
mod live;
mod map;
mod menus;
mod notes;
mod scenery;
mod screen;

pub use live::explore;
