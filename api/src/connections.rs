//! A client's connections to the nodes of one server.

use std::sync::{Arc, Mutex, PoisonError};

use tonic::transport::{Channel, Endpoint};

/// Proxies limit the streams on one connection, nginx to 128 by default. This leaves half for calls.
const LONG_STREAMS_PER_CONNECTION: usize = 64;

/// A share of a connection to each node, held for as long as a stream is open.
pub(crate) type StreamSlot = Arc<[Channel]>;

pub(crate) struct Connections {
    pub endpoints: Vec<Endpoint>,
    /// One for each node. They carry every call, and the first streams.
    pub channels: Vec<Channel>,
    /// The first entry has `channels`. The others are for streams that do not fit there.
    for_streams: Mutex<Vec<StreamSlot>>,
}

impl Connections {
    pub fn new(endpoints: Vec<Endpoint>) -> Self {
        let channels: Vec<_> = endpoints.iter().map(Endpoint::connect_lazy).collect();
        let for_streams = Mutex::new(vec![channels.as_slice().into()]);
        Self {
            endpoints,
            channels,
            for_streams,
        }
    }

    /// Finds room for one more stream, on a new connection if the others are full.
    pub fn stream_slot(&self) -> StreamSlot {
        let mut connections = self
            .for_streams
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        // The list itself holds one reference, and each open stream another.
        let open_streams = |channels: &StreamSlot| Arc::strong_count(channels) - 1;
        connections
            .extract_if(1.., |channels| open_streams(channels) == 0)
            .for_each(drop);
        if let Some(free) = connections
            .iter()
            .find(|it| open_streams(it) < LONG_STREAMS_PER_CONNECTION)
        {
            return free.clone();
        }
        let fresh: StreamSlot = self.endpoints.iter().map(Endpoint::connect_lazy).collect();
        connections.push(fresh.clone());
        fresh
    }
}
