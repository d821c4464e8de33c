//! The state of one client connection, shared between the task that serves it and the handlers of
//! its calls.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use sweepers_limits::Permit;
use tokio::time::Instant;

use crate::limits::LimitsConfig;

/// A connection without a call or a stream for this long is closed. Clients reconnect on demand.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30 * 60);
/// Only messages of at least this size are timed until they are sent. Smaller ones cannot hold much
/// memory, because a connection has a limited number of streams.
const LARGE_MESSAGE_BYTES: usize = 1_024;

/// One accepted connection. Handlers find it in the extensions of their request.
pub(crate) struct Connection {
    pub address: IpAddr,
    /// Whether it comes from a proxy whose header with the client's address is trusted.
    pub is_trusted_proxy: bool,
    state: Mutex<ConnectionState>,
}

struct ConnectionState {
    lifecycle: Lifecycle,
    /// Its share of the limits on connections.
    permit: Option<Permit>,
    /// Wakes the task that serves the connection when `lifecycle` changes.
    waker: Waker,
    has_called: bool,
    last_used: Instant,
    open_streams: usize,
    /// When each large message that is still to be sent was ready, oldest first.
    unsent: BTreeMap<u64, Instant>,
}

/// What should happen to a connection. It only ever moves to a later variant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lifecycle {
    Open,
    /// It takes no new calls, and closes when the others are answered.
    Draining,
    Closed,
}

/// Keeps a connection from counting as idle until it is dropped.
pub(crate) struct InUse(Arc<Connection>);

/// A large message that waits to be sent. HTTP/2 drops it once it is sent, which removes it from
/// the connection's list.
struct UnsentMessage {
    bytes: Bytes,
    connection: Arc<Connection>,
    key: u64,
}

impl Connection {
    pub fn new(address: IpAddr, is_trusted_proxy: bool) -> Arc<Self> {
        let state = ConnectionState {
            lifecycle: Lifecycle::Open,
            permit: None,
            waker: Waker::noop().clone(),
            has_called: false,
            last_used: Instant::now(),
            open_streams: 0,
            unsent: BTreeMap::new(),
        };
        Arc::new(Self {
            address,
            is_trusted_proxy,
            state: Mutex::new(state),
        })
    }

    /// Keeps the connection's share of the limits for as long as the connection exists.
    pub fn set_permit(&self, permit: Permit) {
        self.state.lock().permit = Some(permit);
    }

    /// Counts a gateway's connection against its visitor's address instead of the gateway's.
    pub fn charge_to(&self, address: IpAddr) {
        if let Some(permit) = &mut self.state.lock().permit {
            permit.move_to(address);
        }
    }

    /// Counts one open stream until the result is dropped.
    pub fn in_use(self: &Arc<Self>) -> InUse {
        self.state.lock().open_streams += 1;
        InUse(self.clone())
    }

    /// Closes the connection, with only a moment for its calls to finish.
    pub fn close(&self) {
        self.advance_to(Lifecycle::Closed);
    }

    /// Lets the calls under way finish, and then closes the connection.
    pub fn drain(&self) {
        self.advance_to(Lifecycle::Draining);
    }

    fn advance_to(&self, lifecycle: Lifecycle) {
        let mut state = self.state.lock();
        state.lifecycle = state.lifecycle.max(lifecycle);
        state.waker.wake_by_ref();
    }

    /// What should happen to the connection now. `waker` is woken when it changes.
    pub fn lifecycle(&self, waker: &Waker) -> Lifecycle {
        let mut state = self.state.lock();
        state.waker.clone_from(waker);
        state.lifecycle
    }

    pub fn record_call(&self) {
        let mut state = self.state.lock();
        state.has_called = true;
        state.last_used = Instant::now();
    }

    /// Starts timing how long a message waits for the client to read it. Send the returned bytes in
    /// place of the given ones.
    pub fn track_until_sent(self: &Arc<Self>, bytes: Bytes) -> Bytes {
        if bytes.len() < LARGE_MESSAGE_BYTES {
            return bytes;
        }
        let unsent = &mut self.state.lock().unsent;
        let key = unsent.last_key_value().map_or(0, |(key, _)| key + 1);
        unsent.insert(key, Instant::now());
        Bytes::from_owner(UnsentMessage {
            bytes,
            connection: self.clone(),
            key,
        })
    }

    /// Whether the client has been idle, or has left a message unread, for too long.
    pub fn has_timed_out(&self, limits: &LimitsConfig) -> bool {
        let state = self.state.lock();
        let idle_timeout = if state.has_called {
            IDLE_TIMEOUT
        } else {
            limits.silent_timeout()
        };
        let is_idle = state.open_streams == 0 && state.last_used.elapsed() >= idle_timeout;
        let oldest_unsent = state.unsent.values().next();
        let has_stopped_reading =
            oldest_unsent.is_some_and(|ready_at| ready_at.elapsed() > limits.unread_timeout());
        is_idle || has_stopped_reading
    }
}

impl AsRef<[u8]> for UnsentMessage {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for UnsentMessage {
    fn drop(&mut self) {
        let unsent = &mut self.connection.state.lock().unsent;
        unsent.remove(&self.key);
        if unsent.is_empty() {
            // An emptied `BTreeMap` keeps its last node. Free it, since most connections never need
            // it again.
            unsent.clear();
        }
    }
}

impl Drop for InUse {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.open_streams -= 1;
        state.last_used = Instant::now();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_connection_is_idle_only_after_its_last_stream() {
        let connection = Connection::new([127, 0, 0, 1].into(), false);
        let limits = LimitsConfig::default();
        connection.record_call();
        let stream = connection.in_use();
        tokio::time::advance(IDLE_TIMEOUT).await;
        assert!(!connection.has_timed_out(&limits));
        drop(stream);
        tokio::time::advance(IDLE_TIMEOUT / 2).await;
        assert!(!connection.has_timed_out(&limits));
        tokio::time::advance(IDLE_TIMEOUT / 2).await;
        assert!(connection.has_timed_out(&limits));
    }

    #[tokio::test(start_paused = true)]
    async fn reading_later_messages_does_not_excuse_an_unread_one() {
        let connection = Connection::new([127, 0, 0, 1].into(), false);
        let limits = LimitsConfig::default();
        connection.record_call();
        let unread = connection.track_until_sent(vec![0; LARGE_MESSAGE_BYTES].into());
        tokio::time::advance(2 * limits.unread_timeout()).await;
        drop(connection.track_until_sent(vec![0; LARGE_MESSAGE_BYTES].into()));
        assert!(connection.has_timed_out(&limits));
        drop(unread);
        assert!(!connection.has_timed_out(&limits));
    }
}
