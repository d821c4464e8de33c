//! When the next frame is drawn.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

/// A busy room is drawn this often, but after a rest a few frames may come at once.
const FRAME: Duration = Duration::from_millis(12);
const BURST: Duration = Duration::from_millis(24);
/// A server that is close answers a move within this, and then one frame shows both.
const ANSWER: Duration = Duration::from_millis(8);
const SLIGHT_CHANGE: Duration = Duration::from_millis(150);
/// A timer is this late by itself.
const PUNCTUAL: Duration = Duration::from_millis(2);
/// On a shared machine, what the player did not cause waits this many times as long as frames are late.
const REST_PER_LATENESS: u32 = 200;
/// How often a move and its answer wait for a thread, on their way through a gateway.
const TURNS_TO_AN_ANSWER: u32 = 16;
const LONGEST_REST: Duration = Duration::from_millis(1_000);

pub struct Pacing {
    /// `None` while the screen stands still.
    next: Option<Instant>,
    earliest: Instant,
    drawn_at: Instant,
    /// The average by which frames have been late. `None` where one player has the machine.
    lateness: Option<Duration>,
}

impl Pacing {
    pub fn new(shares_machine: bool) -> Self {
        let (now, lateness) = (Instant::now(), shares_machine.then_some(Duration::ZERO));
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
            self.next
                .take_if(|next| *next <= Instant::now() && next.elapsed() < ANSWER);
        }
        // On a machine that is behind, the answer takes longer too.
        let answer = ANSWER + self.lateness.unwrap_or_default() * TURNS_TO_AN_ANSWER;
        self.draw_within(if awaits_answer {
            answer
        } else {
            Duration::ZERO
        });
    }

    /// Somebody else has changed the room. A machine that is behind draws that less often, so that
    /// every player's own moves stay quick.
    pub fn changed_elsewhere(&mut self) {
        self.draw_within(self.rest_left());
    }

    pub fn changed_slightly(&mut self) {
        self.draw_within(SLIGHT_CHANGE.max(self.rest_left()));
    }

    /// `next_change` is in how many milliseconds the screen changes by itself.
    pub fn drew(&mut self, next_change: Option<u64>) {
        let now = Instant::now();
        let late = self
            .next
            .map_or(Duration::ZERO, |next| now.duration_since(next + PUNCTUAL));
        self.lateness = self
            .lateness
            .map(|average| (7 * average + late.min(FRAME)) / 8);
        self.earliest = self.earliest.max(now.checked_sub(BURST).unwrap_or(now)) + FRAME;
        (self.drawn_at, self.next) = (now, None);
        if let Some(wait) = next_change {
            self.draw_within(Duration::from_millis(wait).max(self.rest_left()));
        }
    }

    fn rest_left(&self) -> Duration {
        let rest = (self.lateness.unwrap_or_default() * REST_PER_LATENESS).min(LONGEST_REST);
        rest.saturating_sub(self.drawn_at.elapsed())
    }

    fn draw_within(&mut self, wait: Duration) {
        let wanted = (Instant::now() + wait).max(self.earliest);
        self.next = Some(self.next.map_or(wanted, |next| next.min(wanted)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn wait(pacing: &mut Pacing, late: Duration) -> Duration {
        let began = Instant::now();
        pacing.due().await;
        let waited = began.elapsed();
        tokio::time::advance(late).await;
        pacing.drew(None);
        waited
    }

    #[tokio::test(start_paused = true)]
    async fn a_machine_that_is_behind_puts_off_others_moves_but_not_keys_and_then_recovers() {
        let mut pacing = Pacing::new(true);
        for _ in 0..10 {
            wait(&mut pacing, 2 * FRAME).await;
            pacing.changed_elsewhere();
        }
        assert!(wait(&mut pacing, Duration::ZERO).await >= LONGEST_REST);
        pacing.changed_elsewhere();
        pacing.changed(false);
        assert!(wait(&mut pacing, Duration::ZERO).await <= FRAME);
        for _ in 0..60 {
            pacing.changed_elsewhere();
            wait(&mut pacing, Duration::ZERO).await;
        }
        pacing.changed_elsewhere();
        assert!(wait(&mut pacing, Duration::ZERO).await < 2 * FRAME);
    }
}
