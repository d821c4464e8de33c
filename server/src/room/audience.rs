//! When a room's watchers are told of its news.
//!
//! Telling one costs a write to a socket, so a crowd is told in rounds, and gets merged deltas.
//! A round goes a slice at a time, and the room answers its calls in between.

use std::time::Duration;

use tokio::time::Instant;

use super::feed::Feed;

/// Up to this many watchers are told of each commit at once.
const SMALL: usize = 16;
/// For a larger audience, rounds begin this far apart for each watcher, up to the bound.
const TICK_PER_WATCHER: Duration = Duration::from_micros(50);
const LONGEST_TICK: Duration = Duration::from_millis(50);
/// About half a millisecond of writing, which is the most that a reply waits behind.
const SLICE: usize = 64;

pub(super) struct Audience {
    round_began: Instant,
    /// The next watcher of the round that is under way.
    resume_at: Option<u64>,
    /// When the next round begins, if there is news for one.
    due: Option<Instant>,
}

impl Audience {
    pub fn new() -> Self {
        Self { round_began: Instant::now(), resume_at: None, due: None }
    }

    pub fn note_news(&mut self, feed: &Feed) {
        self.due.get_or_insert_with(|| self.round_began + tick(feed.watchers()));
    }

    /// Wakes the next slice of watchers, if it is time to.
    pub fn tell(&mut self, feed: &Feed) {
        let now = Instant::now();
        if self.resume_at.is_none() && self.due.take_if(|due| *due <= now).is_some() {
            (self.round_began, self.resume_at) = (now, Some(0));
        }
        self.resume_at = self.resume_at.and_then(|first| feed.wake(first, SLICE));
    }

    /// Whether [`Audience::tell`] has more to do as soon as other tasks have had a turn.
    pub fn is_being_told(&self) -> bool {
        self.resume_at.is_some()
    }

    /// When [`Audience::tell`] has more to do otherwise.
    pub fn due(&self) -> Option<Instant> {
        self.due.filter(|_| !self.is_being_told())
    }
}

fn tick(watchers: usize) -> Duration {
    if watchers <= SMALL { Duration::ZERO } else { LONGEST_TICK.min(TICK_PER_WATCHER * watchers as u32) }
}
