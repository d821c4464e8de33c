//! A room's feed: what it has recently committed, kept once for all of its subscribers.
//!
//! The actor appends to it and never waits. Each subscriber takes what it has missed whenever its
//! stream can send. So a slow one costs only its position in a history whose size is limited.

use std::collections::{HashMap, VecDeque};
use std::task::Waker;
use std::time::Duration;

use parking_lot::Mutex;
use sweepers_api::pb;
use sweepers_api::pb::watch_response::Event;
use sweepers_game::{Identity, PlayerId};
use tokio::time::Instant;
use tonic::Status;

use super::history::{History, RoomFeedAction};
use super::presence::FeedLiveness;
use super::request::SnapshotCharge;
use crate::actor::{FeedAction, Notices, Subscriber, SubscriberId, Subscribers};
use crate::identity::{Caller, Peer};
use crate::wire::Update;
use crate::wire::encoded::Encoded;
use crate::wire::heartbeats::LastAnswer;

/// A subscriber who falls further behind than this many ephemeral events misses the oldest.
const MAX_EPHEMERAL_EVENTS: usize = 64;

/// An event that is not stored, and does not change the room's version.
pub(super) enum EphemeralEvent {
    /// A player's cursor, for everybody else.
    Cursor(pb::Cursor),
    /// A new record, for the player who set it.
    Record(Identity, pb::Record),
}

#[derive(Default)]
pub(super) struct RoomFeed(Mutex<RoomFeedState>);

#[derive(Default)]
struct RoomFeedState {
    subscribers: Subscribers<RoomSubscription>,
    history: History,
    ephemeral: EphemeralEvents,
    /// The players whose feeds have closed since [`RoomFeed::take_liveness`] was last called.
    recently_closed: HashMap<Identity, FeedLiveness>,
    /// The result of the last [`RoomFeed::count_spectators`].
    spectator_count: u32,
}

#[derive(Default)]
struct EphemeralEvents {
    recent: VecDeque<EphemeralEvent>,
    /// How many there have ever been.
    total: u64,
}

/// What a room keeps for one subscriber.
struct RoomSubscription {
    /// When the client last answered a heartbeat. It is `None` for a feed without heartbeats.
    last_answer: Option<LastAnswer>,
    seat: Option<PlayerId>,
    /// The version of the room up to which it has been sent everything.
    sent_version: u64,
    /// The version of the room when it was last woken, which is as far as it may read. Streams are
    /// also polled for other reasons. Reading further then would send more and smaller deltas,
    /// which it could not share with other subscribers.
    readable_version: u64,
    /// How many of the [`EphemeralEvents::total`] it has read or skipped.
    ephemeral_read: u64,
    needs_snapshot: bool,
    /// The number of spectators that it was last sent. It is `None` if it did not ask for that.
    sent_spectator_count: Option<u32>,
}

impl RoomFeed {
    /// Adds a subscriber. It must then get a snapshot, and call [`RoomFeed::note_snapshot`].
    pub fn subscribe(
        &self,
        caller: &Caller,
        wants_spectator_count: bool,
        last_answer: Option<LastAnswer>,
    ) -> SubscriberId {
        let state = &mut *self.0.lock();
        let subscription = RoomSubscription {
            last_answer,
            seat: None,
            sent_version: state.history.version(),
            readable_version: 0,
            ephemeral_read: state.ephemeral.total,
            needs_snapshot: false,
            sent_spectator_count: wants_spectator_count.then_some(0),
        };
        state.subscribers.add(caller, subscription)
    }

    pub fn unsubscribe(&self, id: SubscriberId) {
        let state = &mut *self.0.lock();
        if let Some(subscriber) = state.subscribers.remove(id)
            && let Some(who) = subscriber.identity
            && subscriber.state.seat.is_some()
        {
            let liveness = match subscriber.state.liveness() {
                // Closing is no sign of life from a client that had already gone silent.
                silent @ FeedLiveness::SilentSince(_) => silent,
                FeedLiveness::ClosedAt(_) | FeedLiveness::AnsweredAt(_) | FeedLiveness::Open => {
                    FeedLiveness::ClosedAt(Instant::now())
                }
            };
            keep_liveliest(&mut state.recently_closed, who, liveness);
        }
    }

    pub fn subscriber_count(&self) -> usize {
        self.0.lock().subscribers.count()
    }

    /// Notes that a subscriber has a snapshot of the room at `version`, as seen from `seat`.
    pub fn note_snapshot(&self, id: SubscriberId, version: u64, seat: Option<PlayerId>) {
        if let Some(subscriber) = self.0.lock().subscribers.get_mut(id) {
            subscriber.state.sent_version = version;
            subscriber.state.seat = seat;
        }
    }

    /// Tells a subscriber's stream what to do next. See [`Subscribers::next_action`].
    ///
    /// Changes to the room go out first, then ephemeral events, then the operator's announcement,
    /// and last the number of spectators.
    pub fn next_action(&self, id: SubscriberId, waker: &Waker) -> Result<RoomFeedAction, Status> {
        let state = &mut *self.0.lock();
        state
            .subscribers
            .next_action(id, waker, |subscriber, notices| {
                let action = take_changes(&mut state.history, subscriber, notices);
                if !matches!(action, FeedAction::Wait) {
                    return action;
                }
                if let Some(event) = state.ephemeral.take_next(subscriber) {
                    return send(event);
                }
                if let Some(announcement) = subscriber.take_announcement(notices) {
                    return send(Event::Announcement(announcement));
                }
                let count = state.spectator_count;
                if !notices.has_ended() && subscriber.state.needs_spectator_count(count) {
                    subscriber.state.sent_spectator_count = Some(count);
                    return send(Event::Spectators(pb::Spectators { count }));
                }
                FeedAction::Wait
            })
    }

    /// Adds what has been committed. Subscribers learn of it at the next [`RoomFeed::wake_some`].
    pub fn publish(
        &self,
        updates: impl Iterator<Item = Update>,
        events: impl Iterator<Item = EphemeralEvent>,
    ) {
        let state = &mut *self.0.lock();
        state.history.extend(updates);
        for event in events {
            state.ephemeral.push(event);
        }
    }

    /// Wakes every subscriber that is behind.
    pub fn wake_all(&self) {
        self.wake_some(SubscriberId::default(), usize::MAX);
    }

    /// Goes through `count` subscribers, starting at `first`, and wakes those that are behind.
    /// Returns the subscriber to continue from. If none is left, it drops the part of the history
    /// that all have been sent.
    pub fn wake_some(&self, first: SubscriberId, count: usize) -> Option<SubscriberId> {
        let state = &mut *self.0.lock();
        let version = state.history.version();
        for (index, (&id, subscriber)) in state.subscribers.iter_mut_from(first).enumerate() {
            if index == count {
                return Some(id);
            }
            let subscription = &mut subscriber.state;
            subscription.readable_version = version;
            if subscription.sent_version < version
                || subscription.ephemeral_read < state.ephemeral.total
            {
                subscriber.mark_unread();
            }
        }
        let sent_to_all = state
            .subscribers
            .iter()
            .map(|subscriber| subscriber.state.sent_version)
            .min();
        state.history.discard_up_to(sent_to_all.unwrap_or(version));
        None
    }

    /// Starts again from a room that was loaded at `version`. Every subscriber gets a snapshot.
    pub fn reset(&self, version: u64) {
        let state = &mut *self.0.lock();
        state.history = History::starting_at(version);
        for subscriber in state.subscribers.iter_mut() {
            subscriber.state.needs_snapshot = true;
            subscriber.state.readable_version = 0;
            subscriber.wake();
        }
    }

    /// Counts the subscribers without a seat, and wakes those who want to know that it changed.
    pub fn count_spectators(&self) {
        let state = &mut *self.0.lock();
        let spectators = state
            .subscribers
            .iter()
            .filter(|subscriber| subscriber.state.seat.is_none());
        state.spectator_count = spectators.count() as u32;
        for subscriber in state.subscribers.iter_mut() {
            if subscriber
                .state
                .needs_spectator_count(state.spectator_count)
            {
                subscriber.wake();
            }
        }
    }

    pub fn announce(&self, announcement: Option<pb::Announcement>) {
        self.0.lock().subscribers.announce(announcement);
    }

    pub fn end(&self, status: &Status) {
        self.0.lock().subscribers.end(status);
    }

    /// Ends the feeds of each player for whom `check` returns an error, with that error.
    pub fn dismiss(&self, check: impl Fn(Identity) -> Result<(), Status>) {
        let subscribers = &mut self.0.lock().subscribers;
        subscribers.dismiss(|subscriber| subscriber.identity.map_or(Ok(()), &check));
    }

    pub fn disconnect_stalled(&self, timeout: Duration) {
        self.0.lock().subscribers.disconnect_stalled(timeout);
    }

    pub fn disconnect_if(&self, should_disconnect: impl Fn(&Peer) -> bool) {
        for subscriber in self.0.lock().subscribers.iter() {
            if should_disconnect(&subscriber.peer) {
                subscriber.peer.hang_up();
            }
        }
    }

    /// Returns the liveness of everybody who has a feed, or has had one since the last call.
    pub fn take_liveness(&self) -> HashMap<Identity, FeedLiveness> {
        let state = &mut *self.0.lock();
        let mut feeds = std::mem::take(&mut state.recently_closed);
        for subscriber in state.subscribers.iter() {
            if let Some(who) = subscriber.identity {
                keep_liveliest(&mut feeds, who, subscriber.state.liveness());
            }
        }
        feeds
    }
}

/// Takes the changes to the room that a subscriber has missed and may read.
fn take_changes(
    history: &mut History,
    subscriber: &mut Subscriber<RoomSubscription>,
    notices: &Notices,
) -> RoomFeedAction {
    let subscription = &mut subscriber.state;
    if subscription.needs_snapshot {
        subscription.needs_snapshot = false;
        return FeedAction::Resync(SnapshotCharge::Paid);
    }
    // Once the room has ended, nobody is woken again, so all that is left may be read.
    let up_to = if notices.has_ended() {
        u64::MAX
    } else {
        subscription.readable_version
    };
    history.take_missed(
        &mut subscription.sent_version,
        up_to,
        subscriber.identity,
        subscription.seat,
    )
}

/// Records the liveness of one of a player's feeds. Of several, the most alive counts.
fn keep_liveliest(
    feeds: &mut HashMap<Identity, FeedLiveness>,
    who: Identity,
    liveness: FeedLiveness,
) {
    let kept = feeds.entry(who).or_insert(liveness);
    *kept = liveness.max(*kept);
}

fn send(event: Event) -> RoomFeedAction {
    FeedAction::Send(Encoded::new(&pb::WatchResponse { event: Some(event) }))
}

impl RoomSubscription {
    fn liveness(&self) -> FeedLiveness {
        match &self.last_answer {
            None => FeedLiveness::Open,
            Some(answer) if answer.is_overdue() => FeedLiveness::SilentSince(answer.at()),
            Some(answer) => FeedLiveness::AnsweredAt(answer.at()),
        }
    }

    fn needs_spectator_count(&self, count: u32) -> bool {
        self.sent_spectator_count.is_some_and(|sent| sent != count)
    }
}

impl EphemeralEvents {
    fn push(&mut self, event: EphemeralEvent) {
        if self.recent.len() == MAX_EPHEMERAL_EVENTS {
            self.recent.pop_front();
        }
        self.recent.push_back(event);
        self.total += 1;
    }

    /// Takes a subscriber's next message: either one record, or all cursors up to the next record.
    fn take_next(&self, subscriber: &mut Subscriber<RoomSubscription>) -> Option<Event> {
        let subscription = &mut subscriber.state;
        // Skip the events that are no longer kept.
        let unread = self
            .recent
            .len()
            .min((self.total - subscription.ephemeral_read) as usize);
        subscription.ephemeral_read = self.total - unread as u64;

        let mut cursors = Vec::<pb::Cursor>::new();
        for event in self.recent.range(self.recent.len() - unread..) {
            match event {
                EphemeralEvent::Record(who, record) if Some(*who) == subscriber.identity => {
                    if !cursors.is_empty() {
                        break;
                    }
                    subscription.ephemeral_read += 1;
                    return Some(Event::Record(record.clone()));
                }
                EphemeralEvent::Cursor(cursor)
                    if PlayerId::new(cursor.player_id) != subscription.seat =>
                {
                    // Only a player's latest position matters, but every ping is delivered.
                    cursors.retain(|earlier| earlier.ping || earlier.player_id != cursor.player_id);
                    cursors.push(*cursor);
                }
                // This is somebody else's record, or the subscriber's own cursor.
                EphemeralEvent::Record(..) | EphemeralEvent::Cursor(_) => {}
            }
            subscription.ephemeral_read += 1;
        }
        if cursors.is_empty() {
            return None;
        }
        Some(Event::Cursors(pb::Cursors { cursors }))
    }
}

#[cfg(test)]
mod tests {
    use sweepers_game::{Command, Options, Room, RoomKind, Source};

    use super::*;
    use crate::actor::testing::{caller, decode, identity};

    #[test]
    fn a_subscriber_reads_only_what_it_was_woken_for_until_the_feed_ends() {
        let feed = RoomFeed::default();
        let id = feed.subscribe(&caller(None), false, None);
        let mut room = Room::new(RoomKind::Lobby, Options::default(), Source::Random).unwrap();
        let mut commit_join = |player| {
            let join = Command::Join {
                who: identity(player),
                name: None,
                bot: false,
            };
            let changes = room.execute(0, &join, None).unwrap().changes;
            feed.publish([Update::new(&room, &changes)].into_iter(), [].into_iter());
        };
        let next_delta_version = || {
            let FeedAction::Send(message) = feed.next_action(id, Waker::noop()).unwrap() else {
                return None;
            };
            match decode::<pb::WatchResponse>(message).event {
                Some(Event::Delta(delta)) => Some(delta.version),
                _ => None,
            }
        };
        commit_join(1);
        commit_join(2);
        feed.wake_all();
        commit_join(3);
        assert_eq!(next_delta_version(), Some(2));
        assert_eq!(next_delta_version(), None);
        feed.end(&Status::unavailable(""));
        assert_eq!(next_delta_version(), Some(3));
    }
}
