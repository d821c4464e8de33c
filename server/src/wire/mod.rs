//! Builds what the server sends to clients: a room's snapshots and deltas, heartbeats, and their
//! bytes on the wire.
//!
//! A room's messages are built only from what the rules show to a viewer, so they cannot leak a
//! hidden mine. Nothing here depends on the room's mode.

pub(crate) mod encoded;
pub(crate) mod heartbeats;
mod room;
mod update;

pub(crate) use room::{
    MAX_RESULTS, cell_run, player_result, race_boards, replay_move, settings, snapshot,
};
pub(crate) use update::{MAX_DELTA_BYTES, Update, merge};
