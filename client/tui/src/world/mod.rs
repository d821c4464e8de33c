//! The screen for the endless world: its board, the map of its sectors, and the dialogs that it
//! opens.

mod board_painter;
mod board_view;
mod controls;
mod live;
mod map;
mod menus;
mod panels;
mod popups;
mod screen;

pub use live::show_world;
