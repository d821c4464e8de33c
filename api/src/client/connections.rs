//! A client's HTTP/2 connections to the nodes of one server.
//!
//! One connection to each node is usually enough. A client that keeps many streams open gets more,
//! because a proxy limits the streams on each connection.

use std::sync::{Arc, Mutex, PoisonError};

use tonic::transport::{Channel, Endpoint};

/// nginx allows 128 streams on one connection by default. This leaves half of them for short calls.
const LONG_STREAMS_PER_CONNECTION: usize = 64;

/// One channel to each node. Every open stream holds a clone, so the reference count says how many
/// streams use these channels.
pub(super) type StreamSlot = Arc<[Channel]>;

pub(super) struct Connections {
    pub endpoints: Vec<Endpoint>,
    /// One channel to each node. They carry every short call, and as many streams as fit.
    pub channels: Vec<Channel>,
    /// The first entry is a copy of `channels`. The others are for streams that do not fit there.
    stream_pool: Mutex<Vec<StreamSlot>>,
}

impl Connections {
    /// Each channel connects when it is first used.
    pub fn new(endpoints: Vec<Endpoint>) -> Self {
        let channels: Vec<_> = endpoints.iter().map(Endpoint::connect_lazy).collect();
        let stream_pool = Mutex::new(vec![channels.as_slice().into()]);
        Self {
            endpoints,
            channels,
            stream_pool,
        }
    }

    /// Returns channels that can take one more stream. They are new if all the others are full.
    pub fn stream_slot(&self) -> StreamSlot {
        let mut pool = self
            .stream_pool
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        // Close the extra connections that no stream uses any more.
        pool.extract_if(1.., |slot| open_streams(slot) == 0)
            .for_each(drop);

        if let Some(slot) = pool
            .iter()
            .find(|slot| open_streams(slot) < LONG_STREAMS_PER_CONNECTION)
        {
            return slot.clone();
        }
        let slot: StreamSlot = self.endpoints.iter().map(Endpoint::connect_lazy).collect();
        pool.push(slot.clone());
        slot
    }
}

/// The pool itself holds one reference, and each open stream holds another.
fn open_streams(slot: &StreamSlot) -> usize {
    Arc::strong_count(slot) - 1
}
