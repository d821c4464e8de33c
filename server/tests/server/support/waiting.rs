//! Waiting for something to happen, with a timeout so that a broken test fails instead of hanging.

use std::time::{Duration, UNIX_EPOCH};

use sweepers_api::pb::watch_response::Event;
use sweepers_api::{Feed, FeedEvent, View};
use tonic::{Status, Streaming};

/// This is long because the machine may be busy. Only a test that fails waits for all of it.
const WAIT_TIMEOUT: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Awaits `future`, and panics if that takes too long.
pub async fn with_timeout<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(WAIT_TIMEOUT, future)
        .await
        .expect("it did not happen")
}

/// Repeats `attempt` until it returns a value. Use it only for changes that no event announces.
pub async fn eventually<T>(mut attempt: impl AsyncFnMut() -> Option<T>) -> T {
    with_timeout(async {
        loop {
            match attempt().await {
                Some(value) => return value,
                None => tokio::time::sleep(POLL_INTERVAL).await,
            }
        }
    })
    .await
}

/// Like [`eventually`], for a condition that yields no value.
pub async fn poll_until(mut condition: impl AsyncFnMut() -> bool) {
    eventually(async || condition().await.then_some(())).await;
}

/// The next message of a stream, which must neither fail nor end.
pub async fn next_message<T>(stream: &mut Streaming<T>) -> T {
    with_timeout(stream.message()).await.unwrap().unwrap()
}

/// Reads a feed until it fails, and returns that failure.
pub async fn read_to_failure(feed: &mut Feed) -> Result<&View, Status> {
    with_timeout(feed.until(|_| false)).await
}

/// Skips ahead to a feed's next announcement, and returns its text.
pub async fn next_announcement(feed: &mut Feed) -> String {
    loop {
        if let FeedEvent::Message(message) = with_timeout(feed.next()).await.unwrap()
            && let Some(Event::Announcement(announcement)) = message.event
        {
            return announcement.text;
        }
    }
}

/// The time since the Unix epoch, which is how the server stores times.
pub fn now_ms() -> u64 {
    UNIX_EPOCH.elapsed().unwrap().as_millis() as u64
}
