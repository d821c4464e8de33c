//! A message as it goes on the wire.

use bytes::{BufMut, Bytes};
use prost::Message;

/// gRPC puts a flag for compression and a length before each message.
const PREFIX_BYTES: usize = 5;

/// Clones share their bytes.
#[derive(Clone)]
pub(crate) struct Encoded(Bytes);

impl Encoded {
    pub fn new(message: &impl Message) -> Self {
        // Encoding fails only for want of room.
        Self::framed(message.encoded_len(), |bytes| _ = message.encode(bytes))
    }

    /// Of a message that is encoded already.
    pub fn from_bytes(message: &[u8]) -> Self {
        Self::framed(message.len(), |bytes| bytes.extend_from_slice(message))
    }

    fn framed(length: usize, write: impl FnOnce(&mut Vec<u8>)) -> Self {
        let mut bytes = Vec::with_capacity(PREFIX_BYTES + length);
        bytes.put_u8(0);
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
