//! What a room has lately committed, kept once for all of its watchers.
//!
//! The actor appends and never waits. Each watcher takes what it has missed when its stream can
//! send, so a slow one costs nothing but its place in a history that is bounded in bytes.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use prost::Message;
use sweepers_api::pb;
use sweepers_api::pb::watch_response::Event;
use sweepers_game::{Identity, PlayerId};
use tokio::sync::Notify;
use tokio::time::Instant;
use tonic::Status;

use crate::caller::Peer;
use crate::wire::{self, MAX_DELTA_BYTES, Update};

/// A watcher that falls further behind than this gets a snapshot.
const HISTORY_BYTES: usize = 2 << 20;
const PASSING_KEPT: usize = 64;

/// An event without a version.
pub(super) enum Passing {
    Cursor(pb::Cursor),
    Record(Identity, pb::Record),
}

/// What a watcher should do next.
#[allow(clippy::large_enum_variant)]
pub(super) enum Next {
    Send(Event),
    Snapshot,
    Wait,
}

#[derive(Default)]
pub(super) struct Feed(Mutex<State>);

#[derive(Default)]
struct State {
    /// Consecutive versions, each with the time of its commit and its size.
    history: VecDeque<(Update, Instant, usize)>,
    bytes: usize,
    version: u64,
    passing: VecDeque<Passing>,
    passing_count: u64,
    taps: HashMap<u64, Tap>,
    next_tap: u64,
    ended: Option<Status>,
}

/// One watcher's place.
struct Tap {
    who: Option<Identity>,
    peer: Peer,
    seat: Option<PlayerId>,
    /// The room's version up to which it has been served.
    version: u64,
    passing_count: u64,
    needs_snapshot: bool,
    /// When it was woken for something that it has not come for.
    unread_since: Option<Instant>,
    wake: Arc<Notify>,
}

impl Feed {
    /// Adds a watcher, which starts by taking a snapshot.
    pub fn tap(&self, who: Option<Identity>, peer: Peer, wake: Arc<Notify>) -> u64 {
        let state = &mut *self.0.lock();
        let State { version, passing_count, .. } = *state;
        let tap = Tap {
            who,
            peer,
            seat: None,
            version,
            passing_count,
            needs_snapshot: false,
            unread_since: None,
            wake,
        };
        state.next_tap += 1;
        state.taps.insert(state.next_tap, tap);
        state.next_tap
    }

    pub fn untap(&self, tap: u64) {
        self.0.lock().taps.remove(&tap);
    }

    /// Notes that a watcher has a snapshot of the room at `version`.
    pub fn place(&self, tap: u64, version: u64, seat: Option<PlayerId>) {
        if let Some(tap) = self.0.lock().taps.get_mut(&tap) {
            (tap.version, tap.seat) = (version, seat);
        }
    }

    pub fn next(&self, tap: u64) -> Result<Next, Status> {
        let state = &mut *self.0.lock();
        let Some(tap) = state.taps.get_mut(&tap) else { return Ok(Next::Wait) };
        tap.unread_since = None;
        let next = match tap.take_updates(&state.history, state.version) {
            Next::Wait => tap.take_passing(&state.passing, state.passing_count),
            next => next,
        };
        match (next, &state.ended) {
            (Next::Wait | Next::Snapshot, Some(status)) => Err(status.clone()),
            (next, _) => Ok(next),
        }
    }

    /// Adds what has been committed. Watchers learn of it at the next [`Feed::wake`].
    pub fn publish(&self, updates: impl Iterator<Item = Update>, passing: impl Iterator<Item = Passing>) {
        let (state, now) = (&mut *self.0.lock(), Instant::now());
        for update in updates {
            let bytes = update.bytes();
            (state.version, state.bytes) = (update.version, state.bytes + bytes);
            state.history.push_back((update, now, bytes));
        }
        for event in passing {
            state.passing_count += 1;
            state.passing.push_back(event);
        }
        state.passing.drain(..state.passing.len().saturating_sub(PASSING_KEPT));
        state.forget(0);
    }

    /// Wakes the watchers that are behind, and drops the history that all have seen.
    pub fn wake(&self) {
        let (state, now) = (&mut *self.0.lock(), Instant::now());
        let mut seen_by_all = state.version;
        for tap in state.taps.values_mut() {
            seen_by_all = seen_by_all.min(tap.version);
            if tap.version < state.version || tap.passing_count < state.passing_count {
                tap.unread_since.get_or_insert(now);
                tap.wake.notify_one();
            }
        }
        state.forget(seen_by_all);
    }

    /// Starts again from a room that was loaded at `version`.
    pub fn reset(&self, version: u64) {
        let state = &mut *self.0.lock();
        state.forget(u64::MAX);
        state.version = version;
        for tap in state.taps.values_mut() {
            tap.needs_snapshot = true;
            tap.wake.notify_one();
        }
    }

    /// Ends every watcher's stream, once it has had what was committed.
    pub fn end(&self, status: Status) {
        let state = &mut *self.0.lock();
        state.ended.get_or_insert(status);
        state.taps.values().for_each(|tap| tap.wake.notify_one());
    }

    pub fn ended(&self) -> Option<Status> {
        self.0.lock().ended.clone()
    }

    pub fn watchers(&self) -> usize {
        self.0.lock().taps.len()
    }

    /// Hangs up on watchers that have left something unread for `patience`, or that are
    /// `unwelcome`. Returns who is still watching.
    pub fn inspect(&self, patience: Duration, unwelcome: impl Fn(&Peer) -> bool) -> HashSet<Identity> {
        let state = self.0.lock();
        let stays = |tap: &&Tap| {
            let goes =
                tap.unread_since.is_some_and(|since| since.elapsed() > patience) || unwelcome(&tap.peer);
            // A stream that is not read cannot carry its own end, so the connection has to go.
            if goes {
                tap.peer.hang_up();
            }
            !goes
        };
        state.taps.values().filter(stays).filter_map(|tap| tap.who).collect()
    }
}

impl State {
    /// Drops the history up to `version`, and whatever else exceeds its bound.
    fn forget(&mut self, version: u64) {
        while let Some((update, _, bytes)) = self.history.front()
            && (update.version <= version || self.bytes > HISTORY_BYTES)
        {
            self.bytes -= bytes;
            self.history.pop_front();
        }
    }
}

impl Tap {
    fn take_updates(&mut self, history: &VecDeque<(Update, Instant, usize)>, version: u64) -> Next {
        let Some(first) = history.len().checked_sub(version.saturating_sub(self.version) as usize) else {
            return Next::Snapshot;
        };
        if std::mem::take(&mut self.needs_snapshot) {
            return Next::Snapshot;
        }
        // What led up to a reset goes out first, or a stage's last move could be missed.
        let (now, missed) = (Instant::now(), history.range(first..));
        let count = missed.clone().take_while(|(update, ..)| !update.resets(self.who)).count();
        let aged = missed.take(count).map(|(update, at, _)| (update, (now - *at).as_millis() as u32));
        self.version += count as u64;
        match wire::merge(aged, self.seat) {
            Some(delta) if delta.encoded_len() <= MAX_DELTA_BYTES => Next::Send(Event::Delta(delta)),
            None if self.version >= version => Next::Wait,
            _ => Next::Snapshot,
        }
    }

    fn take_passing(&mut self, passing: &VecDeque<Passing>, count: u64) -> Next {
        let missed = passing.len().min((count - self.passing_count) as usize);
        self.passing_count = count - missed as u64;
        let mut cursors = Vec::<pb::Cursor>::new();
        for event in passing.range(passing.len() - missed..) {
            match event {
                Passing::Record(who, record) if Some(*who) == self.who => {
                    if !cursors.is_empty() {
                        break;
                    }
                    self.passing_count += 1;
                    return Next::Send(Event::Record(record.clone()));
                }
                Passing::Cursor(cursor) if PlayerId::new(cursor.player_id) != self.seat => {
                    cursors.retain(|earlier| earlier.ping || earlier.player_id != cursor.player_id);
                    cursors.push(*cursor);
                }
                _ => {}
            }
            self.passing_count += 1;
        }
        if cursors.is_empty() { Next::Wait } else { Next::Send(Event::Cursors(pb::Cursors { cursors })) }
    }
}
