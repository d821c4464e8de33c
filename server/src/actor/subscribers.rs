//! The registry of the clients who watch an actor. Rooms and the world both use it.
//!
//! It does what all feeds have in common: it wakes streams, delivers the operator's announcement
//! once to each, ends one feed or all of them, and disconnects clients that have stopped reading.
//! What a subscriber has yet to be sent is up to the owner, which keeps that in
//! [`Subscriber::state`]: a position in a shared history for a room, and a queue for the world.
//!
//! The registry has no lock of its own. The owner keeps it under one lock with the feed's data.

use std::collections::BTreeMap;
use std::task::Waker;
use std::time::Duration;

use sweepers_api::pb;
use sweepers_game::Identity;
use tokio::time::Instant;
use tonic::Status;

use crate::identity::{Caller, Peer};

/// Identifies a subscriber within one registry. Later subscribers have greater ids.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SubscriberId(u64);

/// What a subscriber's stream should do next.
pub(crate) enum FeedAction<Message, Reason> {
    Send(Message),
    /// The subscriber cannot go on from what it has, and must ask the actor for a new snapshot.
    Resync(Reason),
    /// There is nothing to send. The stream is woken when there is.
    Wait,
}

/// The open feeds of one actor. `S` is what the owner keeps for each of them.
pub(crate) struct Subscribers<S> {
    by_id: BTreeMap<SubscriberId, Subscriber<S>>,
    last_id: SubscriberId,
    notices: Notices,
}

/// What applies to every subscriber of an actor.
#[derive(Default)]
pub(crate) struct Notices {
    announcement: Option<pb::Announcement>,
    /// The error with which all feeds end, once the actor has ended.
    ended: Option<Status>,
}

impl Notices {
    pub fn has_ended(&self) -> bool {
        self.ended.is_some()
    }
}

/// One open feed.
pub(crate) struct Subscriber<S> {
    /// `None` for a client without a token.
    pub identity: Option<Identity>,
    pub peer: Peer,
    pub state: S,
    /// The timestamp of the last announcement that it was sent.
    announced_at_ms: u64,
    /// The error with which this feed ends while the others go on.
    dismissal: Option<Box<Status>>,
    /// Since when it has had something to read without reading it.
    unread_since: Option<Instant>,
    waker: Waker,
    /// Whether its stream was told to wait, and has not been woken since.
    is_waiting: bool,
}

impl<S> Subscriber<S> {
    /// Wakes the stream if it is waiting. Otherwise it will read again by itself.
    pub fn wake(&mut self) {
        if self.is_waiting {
            self.is_waiting = false;
            self.waker.wake_by_ref();
        }
    }

    /// Wakes the stream for something that it must read, or else
    /// [`Subscribers::disconnect_stalled`] will close its connection.
    pub fn mark_unread(&mut self) {
        self.unread_since.get_or_insert_with(Instant::now);
        self.wake();
    }

    /// Returns the operator's announcement, unless this subscriber has had it already.
    pub fn take_announcement(&mut self, notices: &Notices) -> Option<pb::Announcement> {
        let announcement = notices.announcement.as_ref()?;
        if announcement.made_at_ms == self.announced_at_ms {
            return None;
        }
        self.announced_at_ms = announcement.made_at_ms;
        Some(announcement.clone())
    }
}

impl<S> Default for Subscribers<S> {
    fn default() -> Self {
        Self {
            by_id: BTreeMap::new(),
            last_id: SubscriberId::default(),
            notices: Notices::default(),
        }
    }
}

impl<S> Subscribers<S> {
    pub fn add(&mut self, caller: &Caller, state: S) -> SubscriberId {
        let subscriber = Subscriber {
            identity: caller.identity,
            peer: caller.peer.clone(),
            state,
            announced_at_ms: 0,
            dismissal: None,
            unread_since: None,
            waker: Waker::noop().clone(),
            is_waiting: false,
        };
        self.last_id.0 += 1;
        self.by_id.insert(self.last_id, subscriber);
        self.last_id
    }

    pub fn remove(&mut self, id: SubscriberId) -> Option<Subscriber<S>> {
        self.by_id.remove(&id)
    }

    pub fn count(&self) -> usize {
        self.by_id.len()
    }

    pub fn get_mut(&mut self, id: SubscriberId) -> Option<&mut Subscriber<S>> {
        self.by_id.get_mut(&id)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Subscriber<S>> {
        self.by_id.values()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Subscriber<S>> {
        self.by_id.values_mut()
    }

    /// The subscribers whose id is `first` or greater, in order.
    pub fn iter_mut_from(
        &mut self,
        first: SubscriberId,
    ) -> impl Iterator<Item = (&SubscriberId, &mut Subscriber<S>)> {
        self.by_id.range_mut(first..)
    }

    /// Tells a subscriber's stream what to do next, which `choose` works out from the owner's data.
    /// After [`FeedAction::Wait`], `waker` is woken when there is more.
    ///
    /// An error ends the stream. A dismissed subscriber gets it at once. When the actor has ended,
    /// a subscriber first gets all that can still be sent.
    pub fn next_action<Message, Reason>(
        &mut self,
        id: SubscriberId,
        waker: &Waker,
        choose: impl FnOnce(&mut Subscriber<S>, &Notices) -> FeedAction<Message, Reason>,
    ) -> Result<FeedAction<Message, Reason>, Status> {
        let Some(subscriber) = self.by_id.get_mut(&id) else {
            return Ok(FeedAction::Wait);
        };
        subscriber.unread_since = None;
        if let Some(status) = subscriber.dismissal.take() {
            return Err(*status);
        }
        let action = choose(subscriber, &self.notices);
        subscriber.is_waiting = matches!(action, FeedAction::Wait);
        if subscriber.is_waiting {
            subscriber.waker.clone_from(waker);
        }
        match (action, &self.notices.ended) {
            (FeedAction::Wait | FeedAction::Resync(_), Some(status)) => Err(status.clone()),
            (action, _) => Ok(action),
        }
    }

    /// Sets or clears the operator's announcement, which every subscriber is sent once.
    pub fn announce(&mut self, announcement: Option<pb::Announcement>) {
        if self.notices.announcement != announcement {
            self.notices.announcement = announcement;
            self.wake_all();
        }
    }

    /// Ends every feed with `status`, once it has been sent what was committed.
    pub fn end(&mut self, status: &Status) {
        self.notices.ended.get_or_insert_with(|| status.clone());
        self.wake_all();
    }

    /// Ends the feed of each subscriber for whom `check` returns an error, with that error.
    pub fn dismiss(&mut self, check: impl Fn(&Subscriber<S>) -> Result<(), Status>) {
        for subscriber in self.iter_mut() {
            if let Err(status) = check(subscriber) {
                subscriber.dismissal.get_or_insert(Box::new(status));
                subscriber.mark_unread();
            }
        }
    }

    /// Disconnects the subscribers who have left something unread for longer than `timeout`. A
    /// stream that nobody reads cannot deliver an error, so the whole connection has to close.
    pub fn disconnect_stalled(&self, timeout: Duration) {
        for subscriber in self.iter() {
            if let Some(since) = subscriber.unread_since
                && since.elapsed() > timeout
            {
                subscriber.peer.hang_up();
            }
        }
    }

    fn wake_all(&mut self) {
        for subscriber in self.iter_mut() {
            subscriber.wake();
        }
    }
}

#[cfg(test)]
mod tests {
    use tonic::Code;

    use super::*;
    use crate::actor::testing::caller;

    /// Each subscriber has at most one number to be sent.
    type Registry = Subscribers<Option<u64>>;

    /// Reads the queued number, or else the timestamp of a new announcement.
    fn read(registry: &mut Registry, id: SubscriberId) -> Result<Option<u64>, Code> {
        let action = registry.next_action(id, Waker::noop(), |subscriber, notices| {
            if let Some(number) = subscriber.state.take() {
                FeedAction::Send(number)
            } else if let Some(announcement) = subscriber.take_announcement(notices) {
                FeedAction::Send(announcement.made_at_ms)
            } else {
                FeedAction::Wait
            }
        });
        match action {
            Ok(FeedAction::Send(number)) => Ok(Some(number)),
            Ok(FeedAction::Wait | FeedAction::Resync(())) => Ok(None),
            Err(status) => Err(status.code()),
        }
    }

    #[test]
    fn a_feed_is_sent_what_is_queued_before_it_ends() {
        let mut registry = Registry::default();
        let id = registry.add(&caller(Some(1)), Some(7));
        registry.end(&Status::unavailable(""));
        assert_eq!(read(&mut registry, id), Ok(Some(7)));
        assert_eq!(read(&mut registry, id), Err(Code::Unavailable));
    }

    #[test]
    fn a_dismissed_feed_ends_at_once_and_the_others_go_on() {
        let mut registry = Registry::default();
        let banned = registry.add(&caller(Some(1)), Some(7));
        let other = registry.add(&caller(Some(2)), Some(8));
        registry.dismiss(|subscriber| match subscriber.identity {
            Some(Identity([1, ..])) => Err(Status::permission_denied("")),
            _ => Ok(()),
        });
        assert_eq!(read(&mut registry, banned), Err(Code::PermissionDenied));
        assert_eq!(read(&mut registry, other), Ok(Some(8)));
    }

    #[test]
    fn an_announcement_is_sent_once() {
        let mut registry = Registry::default();
        let id = registry.add(&caller(Some(1)), None);
        registry.announce(Some(pb::Announcement {
            made_at_ms: 5,
            ..Default::default()
        }));
        assert_eq!(read(&mut registry, id), Ok(Some(5)));
        assert_eq!(read(&mut registry, id), Ok(None));
    }
}
