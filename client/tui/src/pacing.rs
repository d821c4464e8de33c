//! Decides when the next frame is drawn.
//!
//! The player should see their own input at once, but a busy room must not be drawn for every
//! event. On an SSH gateway many players share the machine. When frames are late there, changes
//! that the player did not cause are drawn less often.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

/// The average time between frames in a busy room.
const FRAME_INTERVAL: Duration = Duration::from_millis(12);
/// After a quiet spell, this much unused time may be spent on frames in quick succession.
const BURST_ALLOWANCE: Duration = Duration::from_millis(24);
/// How long a frame waits for the reply to a move. A nearby server replies within this time, and
/// then one frame shows both the move and its result.
const REPLY_WAIT: Duration = Duration::from_millis(8);
/// How long a change that is not worth its own frame waits for another one.
const SLIGHT_CHANGE_WAIT: Duration = Duration::from_millis(150);
/// A timer can be this late on an idle machine, so that much does not count as lateness.
const TIMER_TOLERANCE: Duration = Duration::from_millis(2);
/// On a shared machine, a change that the player did not cause waits this many times the average
/// lateness of frames.
const BACKOFF_PER_LATENESS: u32 = 200;
const MAX_BACKOFF: Duration = Duration::from_millis(1_000);
/// How many times a move and its reply wait for a thread on their way through a gateway.
const THREAD_WAITS_PER_REPLY: u32 = 16;

/// The schedule of one screen's frames.
pub struct FramePacer {
    /// When the next frame is due. `None` while nothing has changed.
    next: Option<Instant>,
    /// The rate limit allows no frame before this.
    earliest: Instant,
    drawn_at: Instant,
    /// A moving average of how late frames have been. `None` if the machine is not shared.
    lateness: Option<Duration>,
}

impl FramePacer {
    pub fn new(shares_machine: bool) -> Self {
        let now = Instant::now();
        let lateness = shares_machine.then_some(Duration::ZERO);
        Self {
            next: Some(now),
            earliest: now,
            drawn_at: now,
            lateness,
        }
    }

    /// Waits until a frame should be drawn.
    pub async fn due(&self) {
        match self.next {
            // Sleeping would round up to the next millisecond, even for a time that has passed.
            Some(next) if next <= Instant::now() => {}
            Some(next) => sleep_until(next).await,
            None => std::future::pending().await,
        }
    }

    /// Whether a flood of input or events has held the frame back for too long.
    pub fn is_overdue(&self) -> bool {
        self.next
            .is_some_and(|next| next + FRAME_INTERVAL < Instant::now())
    }

    /// Asks for a frame as soon as the rate limit allows.
    pub fn changed(&mut self) {
        self.draw_within(Duration::ZERO);
    }

    /// Asks for a frame, but gives the server a moment to reply to the move first.
    pub fn move_sent(&mut self) {
        // The button press that led to the move may have just asked for a frame. Put that off too.
        self.next
            .take_if(|next| *next <= Instant::now() && next.elapsed() < REPLY_WAIT);
        // On an overloaded machine, the reply takes longer.
        let delay = self.lateness.unwrap_or_default() * THREAD_WAITS_PER_REPLY;
        self.draw_within(REPLY_WAIT + delay);
    }

    /// Asks for a frame for another player's change. An overloaded machine draws those less often,
    /// so that every player's own moves stay quick.
    pub fn changed_by_others(&mut self) {
        self.draw_within(self.backoff_left());
    }

    pub fn changed_slightly(&mut self) {
        self.draw_within(SLIGHT_CHANGE_WAIT.max(self.backoff_left()));
    }

    /// Records that a frame was drawn. The screen will change by itself in `next_change`
    /// milliseconds.
    pub fn frame_drawn(&mut self, next_change: Option<u64>) {
        let now = Instant::now();
        let late = self.next.map_or(Duration::ZERO, |next| {
            now.duration_since(next + TIMER_TOLERANCE)
        });
        self.lateness = self
            .lateness
            .map(|average| (7 * average + late.min(FRAME_INTERVAL)) / 8);
        self.earliest = self
            .earliest
            .max(now.checked_sub(BURST_ALLOWANCE).unwrap_or(now))
            + FRAME_INTERVAL;
        self.drawn_at = now;
        self.next = None;
        if let Some(wait) = next_change {
            self.draw_within(Duration::from_millis(wait).max(self.backoff_left()));
        }
    }

    /// How much longer a change that the player did not cause has to wait.
    fn backoff_left(&self) -> Duration {
        let backoff = (self.lateness.unwrap_or_default() * BACKOFF_PER_LATENESS).min(MAX_BACKOFF);
        backoff.saturating_sub(self.drawn_at.elapsed())
    }

    /// Makes sure that a frame is due after `wait` at the latest, as far as the rate limit allows.
    fn draw_within(&mut self, wait: Duration) {
        let wanted = (Instant::now() + wait).max(self.earliest);
        self.next = Some(self.next.map_or(wanted, |next| next.min(wanted)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Waits for the next frame and draws it `late`. Returns the time until it was due.
    async fn wait(pacer: &mut FramePacer, late: Duration) -> Duration {
        let began = Instant::now();
        pacer.due().await;
        let waited = began.elapsed();
        tokio::time::advance(late).await;
        pacer.frame_drawn(None);
        waited
    }

    #[tokio::test(start_paused = true)]
    async fn an_overloaded_machine_delays_the_moves_of_others_but_not_keys_and_then_recovers() {
        let mut pacer = FramePacer::new(true);
        for _ in 0..10 {
            wait(&mut pacer, 2 * FRAME_INTERVAL).await;
            pacer.changed_by_others();
        }
        assert!(wait(&mut pacer, Duration::ZERO).await >= MAX_BACKOFF);
        pacer.changed_by_others();
        pacer.changed();
        assert!(wait(&mut pacer, Duration::ZERO).await <= FRAME_INTERVAL);
        for _ in 0..60 {
            pacer.changed_by_others();
            wait(&mut pacer, Duration::ZERO).await;
        }
        pacer.changed_by_others();
        assert!(wait(&mut pacer, Duration::ZERO).await < 2 * FRAME_INTERVAL);
    }
}
