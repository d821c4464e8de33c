//! Keeps one visitor from taking the threads that all of them share.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

/// A visitor gets one part in this many of a thread, as for redrawing a huge window without pause.
const SHARE: u32 = 5;
/// How far ahead of that they may get.
const CREDIT: Duration = Duration::from_secs(2);

/// Runs `work`, and lets it rest whenever it has had more than its share, until the gateway is `stopping`.
pub async fn fair_share<T>(work: impl Future<Output = T>, stopping: &CancellationToken) -> T {
    let (mut work, mut paid_until) = (pin!(work), Instant::now());
    loop {
        let turn = poll_fn(|task| {
            let began = Instant::now();
            let polled = work.as_mut().poll(task);
            paid_until = paid_until.max(began) + began.elapsed() * SHARE;
            match polled {
                Poll::Pending if paid_until > began + CREDIT && !stopping.is_cancelled() => {
                    Poll::Ready(Err(paid_until - began - CREDIT))
                }
                polled => polled.map(Ok),
            }
        });
        match turn.await {
            Ok(done) => return done,
            Err(debt) => _ = stopping.run_until_cancelled(tokio::time::sleep(debt)).await,
        }
    }
}
