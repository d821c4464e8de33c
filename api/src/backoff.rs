//! The retry policy: which errors are worth another attempt, and how long to wait before it.

use std::time::Duration;

use tokio::time::Instant;
use tonic::{Code, Status};

use crate::refusal::retry_delay;

/// The pause after a first failure, if the server named no delay. It doubles with each failure.
const FIRST_PAUSE: Duration = Duration::from_millis(25);
const MAX_PAUSE: Duration = Duration::from_secs(1);

/// The most random time added to a delay that the server named, after a first failure. It doubles
/// with each failure. Clients that are refused together are all told the same delay, and would
/// otherwise all come back together.
const FIRST_JITTER: Duration = Duration::from_millis(100);
const MAX_JITTER: Duration = Duration::from_secs(3);

/// Decides whether to retry after an error, and how long to wait first.
///
/// - If the server named a delay (see [`retry_delay`]), the wait is that delay plus a random part.
/// - If the error may go away by itself (`UNAVAILABLE`, `RESOURCE_EXHAUSTED`, `UNKNOWN`, `INTERNAL`
///   or `CANCELLED`), the wait doubles with each failure, up to a second. Half of it is random.
/// - Any other error is not retried.
///
/// A call that failed with `UNAVAILABLE` may still have happened. If a request is not safe to
/// repeat, check the error yourself before you ask for a delay.
///
/// ```no_run
/// use std::time::Duration;
/// use sweepers_api::{Backoff, Client, Status, pb};
///
/// async fn look(client: &Client) -> Result<pb::Snapshot, Status> {
///     let mut backoff = Backoff::new(Duration::from_secs(30));
///     loop {
///         let status = match client.look().await {
///             Ok(snapshot) => return Ok(snapshot),
///             Err(status) => status,
///         };
///         match backoff.next_delay(&status) {
///             Some(delay) => tokio::time::sleep(delay).await,
///             None => return Err(status),
///         }
///     }
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Backoff {
    limit: Duration,
    /// When the current run of failures began.
    failing_since: Option<Instant>,
    pause: Duration,
    jitter: Duration,
}

impl Backoff {
    /// Makes a policy that retries for at most `limit`, counted from the first failure. With
    /// [`Duration::MAX`] it never runs out of time.
    pub fn new(limit: Duration) -> Self {
        Self {
            limit,
            failing_since: None,
            pause: FIRST_PAUSE,
            jitter: FIRST_JITTER,
        }
    }

    /// Records a failure, and returns how long to wait before the next attempt.
    ///
    /// Returns `None` if the error is not worth retrying, if the limit has passed, or if the delay
    /// that the server named would pass it.
    pub fn next_delay(&mut self, status: &Status) -> Option<Duration> {
        let (least, spread) = match retry_delay(status) {
            Some(delay) => (delay, self.jitter),
            None if is_transient(status.code()) => (self.pause / 2, self.pause / 2),
            None => return None,
        };
        let failing_since = self.failing_since.get_or_insert_with(Instant::now);
        let time_left = self.limit.saturating_sub(failing_since.elapsed());
        if least >= time_left {
            return None;
        }
        self.pause = MAX_PAUSE.min(2 * self.pause);
        self.jitter = MAX_JITTER.min(2 * self.jitter);
        let delay = least.saturating_add(spread.mul_f64(rand::random()));
        Some(delay.min(time_left))
    }

    /// Records a success. The next failure starts again with the shortest wait and the whole limit.
    pub fn reset(&mut self) {
        *self = Self::new(self.limit);
    }
}

/// Whether an error with this code may go away without the caller changing anything.
fn is_transient(code: Code) -> bool {
    matches!(
        code,
        Code::Unavailable
            | Code::ResourceExhausted
            | Code::Unknown
            | Code::Internal
            | Code::Cancelled
    )
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;
    use crate::refusal::refusal;

    const LIMIT: Duration = Duration::from_secs(60);

    fn outage() -> Status {
        Status::unavailable("the server is down")
    }

    fn too_soon(delay: Duration) -> Status {
        refusal(Code::FailedPrecondition, "TOO_SOON", "wait", Some(delay))
    }

    #[tokio::test(start_paused = true)]
    async fn the_pause_doubles_up_to_a_second() {
        let mut backoff = Backoff::new(Duration::MAX);
        for millis in [25, 50, 100, 200, 400, 800, 1000, 1000] {
            let pause = Duration::from_millis(millis);
            let delay = backoff.next_delay(&outage()).unwrap();
            assert!((pause / 2..=pause).contains(&delay), "{delay:?}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn the_servers_delay_is_honoured_with_growing_jitter() {
        let named = Duration::from_secs(5);
        let mut backoff = Backoff::new(LIMIT);
        for millis in [100, 200, 400, 800, 1600, 3000, 3000] {
            let longest = named + Duration::from_millis(millis);
            let delay = backoff.next_delay(&too_soon(named)).unwrap();
            assert!((named..=longest).contains(&delay), "{delay:?}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn clients_that_fail_together_do_not_return_together() {
        for status in [outage(), too_soon(Duration::from_secs(1))] {
            let delay = || Backoff::new(LIMIT).next_delay(&status);
            let first = delay();
            assert!((0..20).any(|_| delay() != first));
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_permanent_error_is_not_retried() {
        let status = Status::not_found("no such room");
        assert_eq!(Backoff::new(LIMIT).next_delay(&status), None);
    }

    #[tokio::test(start_paused = true)]
    async fn a_delay_beyond_the_limit_is_not_waited_for() {
        assert_eq!(Backoff::new(LIMIT).next_delay(&too_soon(LIMIT)), None);
    }

    #[tokio::test(start_paused = true)]
    async fn the_limit_counts_from_the_first_failure() {
        let mut backoff = Backoff::new(LIMIT);
        advance(2 * LIMIT).await;
        assert!(backoff.next_delay(&outage()).is_some());
        advance(LIMIT / 2).await;
        assert!(backoff.next_delay(&outage()).is_some());
        advance(LIMIT / 2).await;
        assert_eq!(backoff.next_delay(&outage()), None);
    }

    #[tokio::test(start_paused = true)]
    async fn a_reset_restores_the_first_pause_and_the_limit() {
        let mut backoff = Backoff::new(LIMIT);
        while let Some(delay) = backoff.next_delay(&outage()) {
            advance(delay).await;
        }
        backoff.reset();
        assert!(backoff.next_delay(&outage()).unwrap() <= FIRST_PAUSE);
    }
}
