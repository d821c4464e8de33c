//! Keeps one visitor, or one address, from taking the threads that everybody shares.

use std::future::poll_fn;
use std::net::IpAddr;
use std::pin::pin;
use std::task::Poll;
use std::time::Instant;

use sweepers_limits::{KeyedSemaphore, Rate, RateLimiter};
use tokio_util::sync::CancellationToken;

/// The milliseconds of a thread that one visitor gets each second, as for redrawing a huge window.
const VISITOR_RATE: Rate = Rate::new(200.0, 400);
/// The same for all visitors at one address, of whom there are at most 64 by default.
const ADDRESS_RATE: Rate = Rate::new(300.0, 1_500);

/// The time that each address has had on the async threads, where its visitors' screens are drawn.
pub struct FairShare {
    allowances: RateLimiter<IpAddr>,
    /// Keeps the visitors of one address from being on all threads at once.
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

    /// Runs a `visit`, and holds it back whenever it or its address has had more than its share. Once
    /// the gateway is `stopping`, nothing is held back.
    pub async fn run<T>(
        &self,
        address: IpAddr,
        visit: impl Future<Output = T>,
        stopping: &CancellationToken,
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
            let turn = stopping.run_until_cancelled(wait_for_turn).await;

            let began = Instant::now();
            let polled = poll_fn(|task| Poll::Ready(visit.as_mut().poll(task))).await;
            let milliseconds = began.elapsed().as_secs_f64() * 1_000.0;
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

/// Returns when the task is next woken. The visit has registered the task's waker with whatever it waits for.
async fn until_woken() {
    let mut has_slept = false;
    poll_fn(|_| {
        if std::mem::replace(&mut has_slept, true) {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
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

        let began = tokio::time::Instant::now();
        let never = CancellationToken::new();
        let start_of_visit = |address| share.run(address, async { began.elapsed() }, &never);
        let waits = tokio::join!(start_of_visit(greedy), start_of_visit(modest));
        assert_eq!(waits, (Duration::from_secs(3), Duration::ZERO));
    }
}
