//! A gRPC message that is encoded once and can then be sent on many streams.

use bytes::{BufMut, Bytes};
use prost::Message;

/// gRPC puts a one-byte compression flag and a four-byte length before each message.
const PREFIX_BYTES: usize = 5;

/// A message's bytes, with gRPC's prefix. Clones share the bytes.
#[derive(Clone)]
pub(crate) struct Encoded(Bytes);

impl Encoded {
    pub fn new(message: &impl Message) -> Self {
        // Encoding fails only if the buffer is full, and a `Vec` never is.
        Self::framed(message.encoded_len(), |bytes| _ = message.encode(bytes))
    }

    /// Adds the prefix to a message that is already encoded as protobuf.
    pub fn from_bytes(message: &[u8]) -> Self {
        Self::framed(message.len(), |bytes| bytes.extend_from_slice(message))
    }

    fn framed(length: usize, write: impl FnOnce(&mut Vec<u8>)) -> Self {
        let mut bytes = Vec::with_capacity(PREFIX_BYTES + length);
        bytes.put_u8(0); // Not compressed.
        bytes.put_u32(length as u32);
        write(&mut bytes);
        Self(bytes.into())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

impl From<Encoded> for Bytes {
    fn from(message: Encoded) -> Self {
        message.0
    }
}
