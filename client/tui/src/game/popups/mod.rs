//! The boxes that are drawn over the board. An [`overlay`] is opened by the player and takes the
//! input. A [`phase`] popup appears by itself, and only informs.

pub mod help;
pub mod host_menu;
pub mod overlay;
pub mod phase;
