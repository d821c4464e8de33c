//! What handlers know about a connection, and can do to it.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::limits::LimitsConfig;
use sweepers_limits::Permit;

/// A connection without a call or a stream for this long is closed. Clients reconnect on demand.
const IDLE: Duration = Duration::from_secs(30 * 60);
/// Smaller messages are not worth timing, since a connection has only so many streams to hold them.
const LARGE_MESSAGE: usize = 1_024;

pub(crate) struct Connection {
    pub address: IpAddr,
    /// Whether it comes from a proxy that is believed about its clients' addresses.
    pub is_trusted_proxy: bool,
    state: Mutex<State>,
}

struct State {
    fate: Fate,
    /// Its share of the limits on connections.
    place: Option<Permit>,
    task: Waker,
    has_called: bool,
    last_used: Instant,
    streams: usize,
    /// When each large message that is still to be sent was ready, oldest first.
    unsent: BTreeMap<u64, Instant>,
}

/// It only ever moves down this list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fate {
    Open,
    /// It takes no new calls, and closes when the others are answered.
    Draining,
    Closed,
}

/// Keeps a connection from counting as idle.
pub(crate) struct InUse(Arc<Connection>);

/// A large message, which HTTP/2 drops once it is sent.
struct Unsent {
    bytes: Bytes,
    connection: Arc<Connection>,
    key: u64,
}

impl Connection {
    pub fn new(address: IpAddr, is_trusted_proxy: bool) -> Arc<Self> {
        let (task, last_used) = (Waker::noop().clone(), Instant::now());
        let state = State {
            fate: Fate::Open,
            place: None,
            task,
            has_called: false,
            last_used,
            streams: 0,
            unsent: BTreeMap::new(),
        };
        Arc::new(Self {
            address,
            is_trusted_proxy,
            state: Mutex::new(state),
        })
    }

    pub fn hold(&self, place: Permit) {
        self.state.lock().place = Some(place);
    }

    /// Counts a gateway's connection for the visitor whom it is for.
    pub fn charge_to(&self, address: IpAddr) {
        self.state
            .lock()
            .place
            .iter_mut()
            .for_each(|place| place.move_to(address));
    }

    pub fn in_use(self: &Arc<Self>) -> InUse {
        self.state.lock().streams += 1;
        InUse(self.clone())
    }

    pub fn close(&self) {
        self.decide(Fate::Closed);
    }

    pub fn drain(&self) {
        self.decide(Fate::Draining);
    }

    fn decide(&self, fate: Fate) {
        let mut state = self.state.lock();
        state.fate = state.fate.max(fate);
        state.task.wake_by_ref();
    }

    /// `task` is woken when this changes.
    pub fn fate(&self, task: &Waker) -> Fate {
        let mut state = self.state.lock();
        state.task.clone_from(task);
        state.fate
    }

    pub fn note_call(&self) {
        let mut state = self.state.lock();
        (state.has_called, state.last_used) = (true, Instant::now());
    }

    /// Starts timing how long `bytes` wait for the client to read them.
    pub fn note_message(self: &Arc<Self>, bytes: Bytes) -> Bytes {
        if bytes.len() < LARGE_MESSAGE {
            return bytes;
        }
        let unsent = &mut self.state.lock().unsent;
        let key = unsent.last_key_value().map_or(0, |(key, _)| key + 1);
        unsent.insert(key, Instant::now());
        Bytes::from_owner(Unsent {
            bytes,
            connection: self.clone(),
            key,
        })
    }

    /// Whether the client has made no call, or has left a message unread, for too long.
    pub fn is_neglected(&self, limits: &LimitsConfig) -> bool {
        let state = self.state.lock();
        let silence = if state.has_called {
            IDLE
        } else {
            limits.silent_timeout()
        };
        (state.streams == 0 && state.last_used.elapsed() >= silence)
            || state
                .unsent
                .values()
                .next()
                .is_some_and(|ready| ready.elapsed() > limits.unread_timeout())
    }
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for Unsent {
    fn drop(&mut self) {
        let unsent = &mut self.connection.state.lock().unsent;
        unsent.remove(&self.key);
        if unsent.is_empty() {
            // An emptied map keeps its last node, and most connections never need it again.
            unsent.clear();
        }
    }
}

impl Drop for InUse {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        (state.streams, state.last_used) = (state.streams - 1, Instant::now());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_connection_is_idle_only_after_its_last_stream() {
        let (connection, limits) = (
            Connection::new([127, 0, 0, 1].into(), false),
            LimitsConfig::default(),
        );
        connection.note_call();
        let stream = connection.in_use();
        tokio::time::advance(IDLE).await;
        assert!(!connection.is_neglected(&limits));
        drop(stream);
        tokio::time::advance(IDLE / 2).await;
        assert!(!connection.is_neglected(&limits));
        tokio::time::advance(IDLE / 2).await;
        assert!(connection.is_neglected(&limits));
    }

    #[tokio::test(start_paused = true)]
    async fn reading_later_messages_does_not_excuse_an_unread_one() {
        let (connection, limits) = (
            Connection::new([127, 0, 0, 1].into(), false),
            LimitsConfig::default(),
        );
        connection.note_call();
        let unread = connection.note_message(vec![0; LARGE_MESSAGE].into());
        tokio::time::advance(2 * limits.unread_timeout()).await;
        drop(connection.note_message(vec![0; LARGE_MESSAGE].into()));
        assert!(connection.is_neglected(&limits));
        drop(unread);
        assert!(!connection.is_neglected(&limits));
    }
}
