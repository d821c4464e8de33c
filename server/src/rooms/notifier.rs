//! Decides when a room's subscribers are woken for new updates.
//!
//! Each wake-up costs a write to a socket. So a large audience is woken in rounds, and gets the
//! updates since the last round as one delta. A round runs in the actor's task while the actor
//! waits, and yields after every few subscribers, so that neither holds up the other for long.

use std::convert::Infallible;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::task::yield_now;
use tokio::time::{Instant, sleep_until};

use super::feed::RoomFeed;
use crate::actor::SubscriberId;

/// Up to this many subscribers are woken right after each commit.
const MAX_WOKEN_IMMEDIATELY: usize = 16;
/// For more, the time between rounds grows by this for each subscriber, up to the maximum below.
const ROUND_INTERVAL_PER_SUBSCRIBER: Duration = Duration::from_micros(50);
const MAX_ROUND_INTERVAL: Duration = Duration::from_millis(50);
/// Writing to this many takes under a millisecond, which is the longest that a reply is delayed.
const SUBSCRIBERS_PER_YIELD: usize = 64;

#[derive(Default)]
pub(super) struct FeedNotifier {
    round_requested: Notify,
}

impl FeedNotifier {
    /// Wakes a small audience at once, or requests a round for a large one.
    pub fn notify(&self, feed: &RoomFeed) {
        if feed.subscriber_count() <= MAX_WOKEN_IMMEDIATELY {
            feed.wake_all();
        } else {
            self.round_requested.notify_one();
        }
    }

    /// Runs the requested rounds, for as long as it is polled.
    pub async fn run_rounds(&self, feed: &RoomFeed) -> Infallible {
        loop {
            self.round_requested.notified().await;
            let interval = ROUND_INTERVAL_PER_SUBSCRIBER * feed.subscriber_count() as u32;
            let next_round = Instant::now() + interval.min(MAX_ROUND_INTERVAL);
            let mut first = SubscriberId::default();
            while let Some(next) = feed.wake_some(first, SUBSCRIBERS_PER_YIELD) {
                first = next;
                yield_now().await;
            }
            sleep_until(next_round).await;
        }
    }
}
