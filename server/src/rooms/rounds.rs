//! When a room's watchers are told of its news.
//!
//! Telling one costs a write to a socket, so a crowd is told in rounds, and gets merged deltas.
//! A round runs beside the room, a slice at a time, so neither waits for the other.

use std::convert::Infallible;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::task::yield_now;
use tokio::time::{Instant, sleep_until};

use super::broadcast::Broadcast;

/// Up to this many watchers are told of each commit at once.
const SMALL: usize = 16;
/// For a larger audience, rounds begin this far apart for each watcher, up to the bound.
const TICK_PER_WATCHER: Duration = Duration::from_micros(50);
const LONGEST_TICK: Duration = Duration::from_millis(50);
/// Under a millisecond of writing, which is the most that a reply waits behind.
const SLICE: usize = 64;

#[derive(Default)]
pub(super) struct Rounds {
    news: Notify,
}

impl Rounds {
    /// Wakes a few watchers at once, and asks for a round for more.
    pub fn tell(&self, broadcast: &Broadcast) {
        if broadcast.watchers() <= SMALL {
            broadcast.wake(0, usize::MAX);
        } else {
            self.news.notify_one();
        }
    }

    /// Tells a crowd, for as long as it is polled.
    pub async fn run(&self, broadcast: &Broadcast) -> Infallible {
        loop {
            self.news.notified().await;
            let next_round =
                Instant::now() + LONGEST_TICK.min(TICK_PER_WATCHER * broadcast.watchers() as u32);
            let mut first = 0;
            while let Some(next) = broadcast.wake(first, SLICE) {
                first = next;
                yield_now().await;
            }
            sleep_until(next_round).await;
        }
    }
}
