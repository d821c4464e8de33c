//! The player's side of a room: planning one, entering it, and the session with it.

pub mod chat;
pub mod entry;
pub mod invitation;
pub mod modes;
pub mod plan;
pub mod race_boards;
pub mod request;
pub mod session;
pub mod situation;
