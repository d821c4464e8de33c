//! What the gRPC services have in common: admitting a call, taking it to its handler, and the work
//! that several handlers share.

pub(super) mod dispatch;
mod erasure;
pub(super) mod fields;
pub(super) mod gate;
pub(super) mod guests;
mod moderation;
pub(super) mod player_ids;
pub(super) mod replay_reader;
pub(super) mod streams;
