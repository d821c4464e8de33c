//! What a server keeps about past games: scores, replays, the ladder and profiles.

pub mod archive;
pub mod lists;
pub mod profile;
mod rows;
