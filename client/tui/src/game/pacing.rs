//! When the next frame is drawn.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

/// A busy room is drawn this often, but after a rest a few frames may come at once.
const FRAME: Duration = Duration::from_millis(12);
const BURST: Duration = Duration::from_millis(24);
/// A server that is close answers a move within this, and then one frame shows both.
const ANSWER: Duration = Duration::from_millis(8);
const SLIGHT_CHANGE: Duration = Duration::from_millis(150);

pub struct Pacing {
    /// `None` while the screen stands still.
    next: Option<Instant>,
    earliest: Instant,
}

impl Pacing {
    pub fn new() -> Self {
        Self { next: Some(Instant::now()), earliest: Instant::now() }
    }

    /// Waits until a frame should be drawn.
    pub async fn due(&self) {
        match self.next {
            // The timer would round even a moment that has come up to the next millisecond.
            Some(next) if next <= Instant::now() => {}
            Some(next) => sleep_until(next).await,
            None => std::future::pending().await,
        }
    }

    /// Whether a flood of input or news has held the frame back for too long.
    pub fn is_overdue(&self) -> bool {
        self.next.is_some_and(|next| next + FRAME < Instant::now())
    }

    pub fn changed(&mut self, awaits_answer: bool) {
        if awaits_answer {
            // The press that led to it has already asked for a frame.
            self.next.take_if(|next| *next <= Instant::now() && next.elapsed() < ANSWER);
        }
        self.draw_within(if awaits_answer { ANSWER } else { Duration::ZERO });
    }

    pub fn changed_slightly(&mut self) {
        self.draw_within(SLIGHT_CHANGE);
    }

    /// `next_change` is in how many milliseconds the screen changes by itself.
    pub fn drew(&mut self, next_change: Option<u64>) {
        let now = Instant::now();
        (self.earliest, self.next) = (self.earliest.max(now.checked_sub(BURST).unwrap_or(now)) + FRAME, None);
        next_change.into_iter().for_each(|wait| self.draw_within(Duration::from_millis(wait)));
    }

    fn draw_within(&mut self, wait: Duration) {
        let wanted = (Instant::now() + wait).max(self.earliest);
        self.next = Some(self.next.map_or(wanted, |next| next.min(wanted)));
    }
}
