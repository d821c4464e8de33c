//! What a room has lately committed, kept once for all of its watchers.
//!
//! The actor appends and never waits. Each watcher takes what it has missed when its stream can
//! send, so a slow one costs nothing but its place in a history that is bounded in bytes.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::task::Waker;
use std::time::Duration;

use parking_lot::Mutex;
use sweepers_api::pb;
use sweepers_api::pb::watch_response::Event;
use sweepers_game::{Identity, PlayerId};
use tokio::time::Instant;
use tonic::Status;

use super::history::{History, Next};
use super::presence::FeedState;
use super::request::Payment;
use crate::encoded::Encoded;
use crate::heartbeats::LastAnswer;
use crate::identity::Peer;
use crate::wire::Update;

const PASSING_KEPT: usize = 64;

/// An event without a version.
pub(super) enum Passing {
    Cursor(pb::Cursor),
    Record(Identity, pb::Record),
}

#[derive(Default)]
pub(super) struct Broadcast(Mutex<State>);

#[derive(Default)]
struct State {
    history: History,
    passing: VecDeque<Passing>,
    passing_count: u64,
    taps: BTreeMap<u64, Tap>,
    next_tap: u64,
    /// The players' feeds that have ended since [`Broadcast::feed_states`] was last called.
    closed: HashMap<Identity, FeedState>,
    /// As last counted.
    spectators: u32,
    announcement: Option<pb::Announcement>,
    ended: Option<Status>,
}

/// One watcher's place.
struct Tap {
    who: Option<Identity>,
    peer: Peer,
    /// `None` for a feed without heartbeats.
    last_answer: Option<LastAnswer>,
    seat: Option<PlayerId>,
    /// The room's version up to which it has been served.
    version: u64,
    /// The room's version when it was last woken, which is as far as it may read. A stream is also
    /// polled for other reasons, and reading ahead then would undo the merging of a crowd's deltas.
    due: u64,
    passing_count: u64,
    needs_snapshot: bool,
    /// How many it has been told of, if it wants to know.
    spectators: Option<u32>,
    /// The time of the last announcement that it got.
    announced_at: u64,
    /// Why its feed ends while the others go on.
    dismissed: Option<Box<Status>>,
    /// When it was woken for something that it has not come for.
    unread_since: Option<Instant>,
    task: Waker,
}

impl Broadcast {
    /// Adds a watcher, which starts by taking a snapshot.
    pub fn tap(
        &self,
        who: Option<Identity>,
        peer: Peer,
        counts_spectators: bool,
        last_answer: Option<LastAnswer>,
    ) -> u64 {
        let state = &mut *self.0.lock();
        let tap = Tap {
            who,
            peer,
            last_answer,
            seat: None,
            version: state.history.version(),
            due: 0,
            passing_count: state.passing_count,
            needs_snapshot: false,
            spectators: counts_spectators.then_some(0),
            announced_at: 0,
            dismissed: None,
            unread_since: None,
            task: Waker::noop().clone(),
        };
        state.next_tap += 1;
        state.taps.insert(state.next_tap, tap);
        state.next_tap
    }

    pub fn untap(&self, tap: u64) {
        let state = &mut *self.0.lock();
        let Some(tap) = state.taps.remove(&tap) else {
            return;
        };
        if let (Some(who), Some(_)) = (tap.who, tap.seat) {
            let last_state = match tap.feed_state() {
                silent @ FeedState::SilentSince(_) => silent,
                _ => FeedState::ClosedAt(Instant::now()),
            };
            keep_greatest(&mut state.closed, who, last_state);
        }
    }

    /// Notes that a watcher has a snapshot of the room at `version`.
    pub fn place(&self, tap: u64, version: u64, seat: Option<PlayerId>) {
        if let Some(tap) = self.0.lock().taps.get_mut(&tap) {
            (tap.version, tap.seat) = (version, seat);
        }
    }

    /// After [`Next::Wait`], `task` is woken when there is more.
    pub fn next(&self, tap: u64, task: &Waker) -> Result<Next, Status> {
        let state = &mut *self.0.lock();
        let Some(tap) = state.taps.get_mut(&tap) else {
            return Ok(Next::Wait);
        };
        tap.unread_since = None;
        tap.task.clone_from(task);
        if let Some(status) = tap.dismissed.take() {
            return Err(*status);
        }
        let next = if std::mem::take(&mut tap.needs_snapshot) {
            Next::Snapshot(Payment::Made)
        } else {
            let due = if state.ended.is_some() {
                u64::MAX
            } else {
                tap.due
            };
            match state.history.take(&mut tap.version, due, tap.who, tap.seat) {
                Next::Wait => tap.take_passing(&state.passing, state.passing_count),
                next => next,
            }
        };
        let unheard = state
            .announcement
            .as_ref()
            .filter(|it| it.made_at_ms != tap.announced_at);
        if let (Next::Wait, Some(announcement)) = (&next, unheard) {
            tap.announced_at = announcement.made_at_ms;
            return Ok(send(Event::Announcement(announcement.clone())));
        }
        match (next, &state.ended) {
            (Next::Wait, None) if tap.spectators.is_some_and(|told| told != state.spectators) => {
                tap.spectators = Some(state.spectators);
                Ok(send(Event::Spectators(pb::Spectators {
                    count: state.spectators,
                })))
            }
            (Next::Wait | Next::Snapshot(_), Some(status)) => Err(status.clone()),
            (next, _) => Ok(next),
        }
    }

    /// Adds what has been committed. Watchers learn of it at the next [`Broadcast::wake`].
    pub fn publish(
        &self,
        updates: impl Iterator<Item = Update>,
        passing: impl Iterator<Item = Passing>,
    ) {
        let state = &mut *self.0.lock();
        state.history.extend(updates);
        for event in passing {
            state.passing_count += 1;
            state.passing.push_back(event);
        }
        state
            .passing
            .drain(..state.passing.len().saturating_sub(PASSING_KEPT));
    }

    /// Of `count` watchers, starting at tap `first`, wakes those that are behind. Returns the tap
    /// to go on from. After the last, it drops the history that all have seen.
    pub fn wake(&self, first: u64, count: usize) -> Option<u64> {
        let (state, now) = (&mut *self.0.lock(), Instant::now());
        let (version, mut taps) = (state.history.version(), state.taps.range_mut(first..));
        for (_, tap) in taps.by_ref().take(count) {
            tap.due = version;
            if tap.version < version || tap.passing_count < state.passing_count {
                tap.unread_since.get_or_insert(now);
                tap.task.wake_by_ref();
            }
        }
        let rest = taps.next().map(|(&tap, _)| tap);
        if rest.is_none() {
            state.history.forget(
                state
                    .taps
                    .values()
                    .map(|tap| tap.version)
                    .min()
                    .unwrap_or(version),
            );
        }
        rest
    }

    /// Starts again from a room that was loaded at `version`.
    pub fn reset(&self, version: u64) {
        let state = &mut *self.0.lock();
        state.history = History::at(version);
        for tap in state.taps.values_mut() {
            (tap.needs_snapshot, tap.due) = (true, 0);
            tap.task.wake_by_ref();
        }
    }

    /// Ends every watcher's stream, once it has had what was committed.
    pub fn end(&self, status: Status) {
        let state = &mut *self.0.lock();
        state.ended.get_or_insert(status);
        state.taps.values().for_each(|tap| tap.task.wake_by_ref());
    }

    /// Counts the watchers without a seat, and wakes those who want to know of a change.
    pub fn count_spectators(&self) {
        let state = &mut *self.0.lock();
        state.spectators = state.taps.values().filter(|tap| tap.seat.is_none()).count() as u32;
        let is_behind = |tap: &&Tap| tap.spectators.is_some_and(|told| told != state.spectators);
        state
            .taps
            .values()
            .filter(is_behind)
            .for_each(|tap| tap.task.wake_by_ref());
    }

    /// Sets what every watcher is told once.
    pub fn announce(&self, announcement: Option<pb::Announcement>) {
        let state = &mut *self.0.lock();
        if std::mem::replace(&mut state.announcement, announcement) != state.announcement {
            state.taps.values().for_each(|tap| tap.task.wake_by_ref());
        }
    }

    /// Ends the feeds of those whom `check` refuses, with its refusal.
    pub fn dismiss(&self, check: impl Fn(Identity) -> Result<(), Status>) {
        for tap in self.0.lock().taps.values_mut() {
            if let Some(Err(refusal)) = tap.who.map(&check) {
                tap.dismissed = Some(refusal.into());
                tap.task.wake_by_ref();
            }
        }
    }

    pub fn watchers(&self) -> usize {
        self.0.lock().taps.len()
    }

    /// Hangs up on watchers that have left something unread for `patience`, or that are `unwelcome`.
    pub fn inspect(&self, patience: Duration, unwelcome: impl Fn(&Peer) -> bool) {
        for tap in self.0.lock().taps.values() {
            let is_unread = tap
                .unread_since
                .is_some_and(|since| since.elapsed() > patience);
            // A stream that is not read cannot carry its own end, so the connection has to go.
            if is_unread || unwelcome(&tap.peer) {
                tap.peer.hang_up();
            }
        }
    }

    /// Everybody who has a feed, or had one since the last call.
    pub fn feed_states(&self) -> HashMap<Identity, FeedState> {
        let state = &mut *self.0.lock();
        let mut feeds = std::mem::take(&mut state.closed);
        for tap in state.taps.values() {
            if let Some(who) = tap.who {
                keep_greatest(&mut feeds, who, tap.feed_state());
            }
        }
        feeds
    }
}

fn keep_greatest(feeds: &mut HashMap<Identity, FeedState>, who: Identity, state: FeedState) {
    let kept = feeds.entry(who).or_insert(state);
    *kept = state.max(*kept);
}

impl Tap {
    fn feed_state(&self) -> FeedState {
        match &self.last_answer {
            None => FeedState::Open,
            Some(answer) if answer.is_overdue() => FeedState::SilentSince(answer.at()),
            Some(answer) => FeedState::AnsweredAt(answer.at()),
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
                    return send(Event::Record(record.clone()));
                }
                Passing::Cursor(cursor) if PlayerId::new(cursor.player_id) != self.seat => {
                    cursors.retain(|earlier| earlier.ping || earlier.player_id != cursor.player_id);
                    cursors.push(*cursor);
                }
                _ => {}
            }
            self.passing_count += 1;
        }
        if cursors.is_empty() {
            Next::Wait
        } else {
            send(Event::Cursors(pb::Cursors { cursors }))
        }
    }
}

fn send(event: Event) -> Next {
    Next::Send(Encoded::new(&pb::WatchResponse { event: Some(event) }))
}

#[cfg(test)]
mod tests {
    use bytes::Bytes;
    use prost::Message;
    use sweepers_game::{Command, Options, Room, RoomKind, Source};

    use super::*;

    #[test]
    fn a_watcher_takes_only_what_it_was_woken_for_until_the_feed_ends() {
        let feed = Broadcast::default();
        let tap = feed.tap(None, Peer::local(), false, None);
        let mut room = Room::new(RoomKind::Lobby, Options::default(), Source::Random).unwrap();
        let mut commit = |player| {
            let join = Command::Join {
                who: Identity([player; 32]),
                name: None,
                bot: false,
            };
            let changes = room.execute(0, &join, None).unwrap().changes;
            feed.publish([Update::new(&room, &changes)].into_iter(), [].into_iter());
        };
        let taken = || {
            let Next::Send(message) = feed.next(tap, Waker::noop()).unwrap() else {
                return None;
            };
            let event = pb::WatchResponse::decode(Bytes::from(message).slice(5..))
                .unwrap()
                .event;
            if let Some(Event::Delta(delta)) = event {
                Some(delta.version)
            } else {
                None
            }
        };
        commit(1);
        commit(2);
        feed.wake(0, usize::MAX);
        commit(3);
        assert_eq!([taken(), taken()], [Some(2), None]);
        feed.end(Status::unavailable(""));
        assert_eq!(taken(), Some(3));
    }
}
