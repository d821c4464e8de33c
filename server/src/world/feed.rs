//! The world's feeds: who watches which sectors, and what each has yet to be sent.
//!
//! Protobuf messages that are concatenated decode as one merged message. So each update is encoded
//! only once, and a subscriber's queue is a plain buffer of bytes.

use std::collections::{BTreeSet, HashMap};
use std::task::Waker;
use std::time::Duration;

use parking_lot::Mutex;
use prost::Message;
use sweepers_api::pb;
use sweepers_game::world::SectorId;
use tonic::Status;

use crate::actor::{FeedAction, Notices, Subscriber, SubscriberId, Subscribers};
use crate::identity::Caller;

/// The limit on one subscriber's queue. A whole window fits in this, so beyond it, sending the
/// window again is no more expensive than sending the updates.
const MAX_QUEUED_BYTES: usize = 96 << 10;

/// The message is an encoded `WatchWorldResponse`.
pub(super) type WorldFeedAction = FeedAction<Vec<u8>, ()>;
pub(super) type WorldSubscriber = Subscriber<WindowSubscription>;

#[derive(Default)]
pub(super) struct WorldFeed(Mutex<WorldFeedState>);

#[derive(Default)]
struct WorldFeedState {
    subscribers: Subscribers<WindowSubscription>,
    /// The subscribers whose window includes each sector. No set is empty.
    by_sector: HashMap<SectorId, BTreeSet<SubscriberId>>,
}

/// What the world keeps for one subscriber.
pub(super) struct WindowSubscription {
    window: pb::Window,
    outbox: Outbox,
    /// Whether it has been sent its first message, which must be its window.
    has_started: bool,
}

enum Outbox {
    Empty,
    Queued(Vec<u8>),
    /// The subscriber has missed something. It gets no updates until it is sent its window again.
    Stale,
}

impl WorldFeed {
    /// Adds a subscriber. It gets no updates before [`WorldFeed::send_window`].
    pub fn subscribe(&self, caller: &Caller, window: pb::Window) -> SubscriberId {
        let state = &mut *self.0.lock();
        let subscription = WindowSubscription {
            window,
            outbox: Outbox::Stale,
            has_started: false,
        };
        let id = state.subscribers.add(caller, subscription);
        for sector in window.sectors() {
            state.by_sector.entry(sector).or_default().insert(id);
        }
        id
    }

    pub fn unsubscribe(&self, id: SubscriberId) {
        let state = &mut *self.0.lock();
        let Some(subscriber) = state.subscribers.remove(id) else {
            return;
        };
        for sector in subscriber.state.window.sectors() {
            if let Some(ids) = state.by_sector.get_mut(&sector) {
                ids.remove(&id);
                if ids.is_empty() {
                    state.by_sector.remove(&sector);
                }
            }
        }
    }

    /// Tells a subscriber's stream what to do next. See [`Subscribers::next_action`].
    pub fn next_action(&self, id: SubscriberId, waker: &Waker) -> Result<WorldFeedAction, Status> {
        self.0
            .lock()
            .subscribers
            .next_action(id, waker, choose_action)
    }

    /// Queues an update for those who watch `sector`. If nobody does, `encode` is not called.
    pub fn publish(&self, sector: SectorId, encode: impl FnOnce() -> Vec<u8>) {
        let state = &mut *self.0.lock();
        let Some(ids) = state.by_sector.get(&sector) else {
            return;
        };
        let update = encode();
        for &id in ids {
            if let Some(subscriber) = state.subscribers.get_mut(id) {
                enqueue(subscriber, &update);
            }
        }
    }

    pub fn publish_to_all(&self, update: &[u8]) {
        for subscriber in self.0.lock().subscribers.iter_mut() {
            enqueue(subscriber, update);
        }
    }

    /// Replaces a subscriber's queue by a message that holds its whole window.
    pub fn send_window(&self, id: SubscriberId, message: Vec<u8>) {
        if let Some(subscriber) = self.0.lock().subscribers.get_mut(id) {
            set_outbox(subscriber, Outbox::Queued(message));
        }
    }

    /// Makes every subscriber ask for its window again. This is needed after a reload, because a
    /// commit that reported failure may have been stored without being published.
    pub fn resync_all(&self) {
        for subscriber in self.0.lock().subscribers.iter_mut() {
            set_outbox(subscriber, Outbox::Stale);
        }
    }

    pub fn announce(&self, announcement: Option<pb::Announcement>) {
        self.0.lock().subscribers.announce(announcement);
    }

    pub fn end(&self, status: &Status) {
        self.0.lock().subscribers.end(status);
    }

    pub fn dismiss(&self, check: impl Fn(&WorldSubscriber) -> Result<(), Status>) {
        self.0.lock().subscribers.dismiss(check);
    }

    pub fn disconnect_stalled(&self, timeout: Duration) {
        self.0.lock().subscribers.disconnect_stalled(timeout);
    }
}

fn choose_action(subscriber: &mut WorldSubscriber, notices: &Notices) -> WorldFeedAction {
    if subscriber.state.has_started
        && let Some(announcement) = subscriber.take_announcement(notices)
    {
        let message = pb::WatchWorldResponse {
            announcement: Some(announcement),
            ..Default::default()
        };
        return FeedAction::Send(message.encode_to_vec());
    }
    let subscription = &mut subscriber.state;
    match &mut subscription.outbox {
        Outbox::Empty => FeedAction::Wait,
        Outbox::Stale => FeedAction::Resync(()),
        Outbox::Queued(queue) => {
            let message = std::mem::take(queue);
            subscription.outbox = Outbox::Empty;
            subscription.has_started = true;
            FeedAction::Send(message)
        }
    }
}

fn enqueue(subscriber: &mut WorldSubscriber, update: &[u8]) {
    match &mut subscriber.state.outbox {
        Outbox::Empty => set_outbox(subscriber, Outbox::Queued(update.to_vec())),
        Outbox::Queued(queue) if queue.len() + update.len() <= MAX_QUEUED_BYTES => {
            queue.extend_from_slice(update);
        }
        Outbox::Queued(_) => set_outbox(subscriber, Outbox::Stale),
        Outbox::Stale => {}
    }
}

fn set_outbox(subscriber: &mut WorldSubscriber, outbox: Outbox) {
    subscriber.state.outbox = outbox;
    subscriber.mark_unread();
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::actor::testing::caller;

    #[test]
    fn a_subscriber_gets_only_updates_in_its_window_and_its_queue_is_bounded() {
        let feed = WorldFeed::default();
        let watched = SectorId::default();
        let id = feed.subscribe(&caller(None), pb::Window::between(watched, watched));
        let next_action = || feed.next_action(id, Waker::noop()).unwrap();

        feed.send_window(id, vec![1]);
        feed.publish(watched, || vec![2]);
        feed.publish(watched.offset(1, 0), || unreachable!());
        assert!(matches!(next_action(), FeedAction::Send(bytes) if bytes == [1, 2]));

        for _ in 0..100 {
            feed.publish(watched, || vec![0; 1_024]);
        }
        assert!(matches!(next_action(), FeedAction::Resync(())));

        feed.unsubscribe(id);
        assert!(feed.0.lock().by_sector.is_empty());
    }
}
