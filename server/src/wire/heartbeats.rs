//! Heartbeats, by which the server learns that the client of a feed is still running.
//!
//! HTTP/2's own pings stop at the first proxy, which answers them even if the client froze long
//! ago. So a feed carries heartbeats as messages, and the client answers each with a call.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::stream::BoxStream;
use futures_util::{Stream, StreamExt};
use parking_lot::Mutex;
use sweepers_api::pb;
use tokio::time::{Instant, Interval, MissedTickBehavior, interval_at};
use tonic::Status;

use crate::errors;

/// A client that has not answered for this long has missed a heartbeat.
const OVERDUE_AFTER: Duration = Duration::from_secs(7);
/// A feed ends when its client has not answered for this long.
const END_AFTER: Duration = Duration::from_secs(30);

/// The feeds with heartbeats that this node serves, by feed id. The limits on feeds bound their
/// number.
#[derive(Default)]
pub(crate) struct Heartbeats(Mutex<HashMap<String, LastAnswer>>);

/// When a feed's client last answered. Clones share the time.
#[derive(Clone)]
pub(crate) struct LastAnswer(Arc<Mutex<Instant>>);

/// One feed's entry in [`Heartbeats`]. Dropping it removes the entry.
pub(crate) struct Registration {
    heartbeats: Arc<Heartbeats>,
    feed_id: String,
    last_answer: LastAnswer,
}

impl Heartbeats {
    /// Registers a feed of the room, the world or the queue called `owner`. The id begins with that
    /// name, so that any node of a cluster can route an answer.
    pub fn register(self: &Arc<Self>, owner: &str) -> Registration {
        let feed_id = format!("{owner}/{}", hex::encode(rand::random::<[u8; 16]>()));
        let last_answer = LastAnswer(Arc::new(Mutex::new(Instant::now())));
        self.0.lock().insert(feed_id.clone(), last_answer.clone());
        Registration {
            heartbeats: self.clone(),
            feed_id,
            last_answer,
        }
    }

    /// Records that a feed's client has answered. Returns false if this node serves no such feed.
    pub fn note_answer(&self, feed_id: &str) -> bool {
        let feeds = self.0.lock();
        let Some(last_answer) = feeds.get(feed_id) else {
            return false;
        };
        *last_answer.0.lock() = Instant::now();
        true
    }
}

/// The name of the room, the world or the queue that a feed was registered for.
pub(crate) fn owner_of(feed_id: &str) -> Option<&str> {
    feed_id.split_once('/').map(|(owner, _)| owner)
}

impl LastAnswer {
    pub fn at(&self) -> Instant {
        *self.0.lock()
    }

    pub fn is_overdue(&self) -> bool {
        self.at().elapsed() >= OVERDUE_AFTER
    }
}

impl Registration {
    pub fn last_answer(&self) -> LastAnswer {
        self.last_answer.clone()
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.heartbeats.0.lock().remove(&self.feed_id);
    }
}

/// Mixes heartbeats into `feed` if it has a registration, and ends it once they go unanswered.
/// `to_message` wraps a heartbeat in the type that the feed carries.
pub(crate) fn with_heartbeats<Message: 'static>(
    feed: impl Stream<Item = Result<Message, Status>> + Send + 'static,
    registration: Option<Registration>,
    to_message: fn(pb::Heartbeat) -> Message,
) -> BoxStream<'static, Result<Message, Status>> {
    match registration {
        Some(registration) => WithHeartbeats {
            feed: feed.boxed(),
            registration,
            to_message,
            schedule: Schedule::AfterFirstMessage,
        }
        .boxed(),
        None => feed.boxed(),
    }
}

struct WithHeartbeats<Message> {
    feed: BoxStream<'static, Result<Message, Status>>,
    registration: Registration,
    to_message: fn(pb::Heartbeat) -> Message,
    schedule: Schedule,
}

/// When a feed's next heartbeat comes.
enum Schedule {
    /// The feed's own first message, such as its snapshot, goes before any heartbeat.
    AfterFirstMessage,
    Now,
    Regularly(Interval),
}

impl Schedule {
    /// Whether a heartbeat should be sent now. A `true` also schedules the next one.
    fn is_due(&mut self, context: &mut Context<'_>) -> bool {
        match self {
            Self::AfterFirstMessage => false,
            Self::Now => {
                let mut beats = interval_at(
                    Instant::now() + pb::HEARTBEAT_INTERVAL,
                    pb::HEARTBEAT_INTERVAL,
                );
                beats.set_missed_tick_behavior(MissedTickBehavior::Delay);
                *self = Self::Regularly(beats);
                true
            }
            Self::Regularly(beats) => beats.poll_tick(context).is_ready(),
        }
    }
}

impl<Message> Stream for WithHeartbeats<Message> {
    type Item = Result<Message, Status>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        if self.schedule.is_due(context) {
            if self.registration.last_answer.at().elapsed() >= END_AFTER {
                return Poll::Ready(Some(Err(errors::unanswered(END_AFTER))));
            }
            let heartbeat = pb::Heartbeat {
                feed_id: self.registration.feed_id.clone(),
            };
            return Poll::Ready(Some(Ok((self.to_message)(heartbeat))));
        }
        let next = self.feed.poll_next_unpin(context);
        if next.is_ready() && matches!(self.schedule, Schedule::AfterFirstMessage) {
            self.schedule = Schedule::Now;
        }
        next
    }
}

#[cfg(test)]
mod tests {
    use futures_util::stream;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_feed_lasts_while_it_is_answered_and_ends_30_seconds_after_the_last_answer() {
        let heartbeats = Arc::new(Heartbeats::default());
        let messages = stream::iter([Ok("snapshot".to_owned())]).chain(stream::pending());
        let mut feed = with_heartbeats(messages, Some(heartbeats.register("room")), |beat| {
            beat.feed_id
        });
        assert_eq!(feed.next().await.unwrap().unwrap(), "snapshot");

        let mut feed_id = String::new();
        for _ in 0..20 {
            feed_id = feed.next().await.unwrap().unwrap();
            assert!(heartbeats.note_answer(&feed_id));
        }
        assert_eq!(owner_of(&feed_id), Some("room"));

        let last_answer = Instant::now();
        while feed.next().await.unwrap().is_ok() {}
        assert_eq!(last_answer.elapsed(), END_AFTER);
        drop(feed);
        assert!(!heartbeats.note_answer(&feed_id));
    }
}
