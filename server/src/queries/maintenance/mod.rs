//! Work that spans many tables: erasing a player, deleting old history, and merging two databases.

pub(super) mod erasure;
pub(super) mod merge;
pub(super) mod retention;
