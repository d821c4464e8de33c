//! Helpers for tests that call actors directly, without a network.

use bytes::Bytes;
use sweepers_game::Identity;

use crate::identity::{Caller, Peer};
use crate::wire::encoded::Encoded;

/// gRPC puts a compression flag and a length before each message.
const GRPC_PREFIX_BYTES: usize = 5;

/// The identity of the test player with this number.
pub(crate) fn identity(player: u8) -> Identity {
    Identity([player; 32])
}

/// A local caller: the test player with this number, or somebody without a token.
pub(crate) fn caller(player: Option<u8>) -> Caller {
    Caller {
        peer: Peer::local(),
        identity: player.map(identity),
        token: None,
    }
}

/// Decodes a message of a feed.
pub(crate) fn decode<M: prost::Message + Default>(message: Encoded) -> M {
    M::decode(Bytes::from(message).slice(GRPC_PREFIX_BYTES..)).unwrap()
}
