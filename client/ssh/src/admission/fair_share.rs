//! Keeps one visitor, or one address, from monopolising the async threads.
//!
//! Screens are drawn on those threads, and redrawing a huge window is slow. So each poll of a visit
//! is timed and charged to a rate limiter, and a visit that is over its limit is not polled until
//! it has waited long enough.

use std::future::poll_fn;
use std::net::IpAddr;
use std::pin::pin;
use std::task::Poll;
use std::time::Instant;

use sweepers_limits::{KeyedSemaphore, Rate, RateLimiter};
use tokio_util::sync::CancellationToken;

/// The milliseconds of thread time that one visit gets per second.
const VISITOR_RATE: Rate = Rate::new(200.0, 400);
/// The same for all visits from one address together, of which there are at most 64 by default.
const ADDRESS_RATE: Rate = Rate::new(300.0, 1_500);

/// Tracks the thread time that each address has used.
pub struct FairShare {
    allowances: RateLimiter<IpAddr>,
    /// Limits how many visits from one address are polled at once, so that they cannot occupy every
    /// thread.
    turns: KeyedSemaphore<IpAddr>,
}

impl FairShare {
    /// An address gets `scale` times the default share.
    pub fn new(scale: u32) -> Self {
        let rate = Rate::new(
            ADDRESS_RATE.per_second * f64::from(scale),
            ADDRESS_RATE.burst.saturating_mul(scale),
        );
        Self {
            allowances: RateLimiter::new(Some(rate), String::new()),
            turns: KeyedSemaphore::new(scale as usize),
        }
    }

    /// Runs `visit`, and delays it whenever it or its address has used more than its share. Nothing
    /// is delayed once `shutdown` is cancelled.
    pub async fn run<T>(
        &self,
        address: IpAddr,
        visit: impl Future<Output = T>,
        shutdown: &CancellationToken,
    ) -> T {
        let mut visit = pin!(visit);
        let own_allowance = RateLimiter::new(Some(VISITOR_RATE), String::new());
        let turns = self.turns.get(address);
        loop {
            let wait_for_turn = async {
                own_allowance.wait_out_debt(()).await;
                let turn = turns.acquire().await;
                self.allowances.wait_out_debt(address).await;
                turn
            };
            let turn = shutdown.run_until_cancelled(wait_for_turn).await;

            let started = Instant::now();
            // Poll the visit exactly once.
            let polled = poll_fn(|cx| Poll::Ready(visit.as_mut().poll(cx))).await;
            let milliseconds = started.elapsed().as_secs_f64() * 1_000.0;
            own_allowance.charge((), milliseconds);
            self.allowances.charge(address, milliseconds);
            drop(turn);

            match polled {
                Poll::Ready(result) => return result,
                Poll::Pending => until_woken().await,
            }
        }
    }
}

/// Returns when the task is next woken. It registers no waker itself, because the last poll of the
/// visit has registered this task's waker with whatever the visit waits for.
async fn until_woken() {
    let mut has_yielded = false;
    poll_fn(|_| {
        if has_yielded {
            return Poll::Ready(());
        }
        has_yielded = true;
        Poll::Pending
    })
    .await;
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn an_address_in_debt_waits_and_another_does_not() {
        let share = FairShare::new(1);
        let greedy = IpAddr::from([192, 0, 2, 1]);
        let modest = IpAddr::from([192, 0, 2, 2]);
        share.allowances.charge(
            greedy,
            f64::from(ADDRESS_RATE.burst) + 3.0 * ADDRESS_RATE.per_second,
        );

        let started = tokio::time::Instant::now();
        let never = CancellationToken::new();
        let start_of_visit = |address| share.run(address, async { started.elapsed() }, &never);
        let waits = tokio::join!(start_of_visit(greedy), start_of_visit(modest));
        assert_eq!(waits, (Duration::from_secs(3), Duration::ZERO));
    }
}
