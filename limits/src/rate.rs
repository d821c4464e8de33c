//! Rate limits, with one allowance for each key.

use std::collections::HashMap;
use std::fmt;
use std::hash::Hash;
use std::str::FromStr;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use crate::LimitError;

/// How many keys with a partly spent allowance are remembered. Further keys are refused until there
/// is room.
const MAX_KEYS: usize = 200_000;
const RETRY_WHEN_TOO_MANY_KEYS: Duration = Duration::from_secs(1);
/// How often the keys whose allowance is full again are forgotten.
const PRUNE_INTERVAL: Duration = Duration::from_secs(5);
/// No single charge takes longer than this to pay off, which keeps the sums of times from
/// overflowing.
const MAX_DEBT: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// An allowance that refills. On the command line it is written `RATE/BURST`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rate {
    /// The units that are earned each second.
    pub per_second: f64,
    /// The most units that can be saved up.
    pub burst: u32,
}

impl Rate {
    /// An allowance of `per_second` units a second, in bursts of up to `burst`.
    pub const fn new(per_second: f64, burst: u32) -> Self {
        Self { per_second, burst }
    }

    fn time_to_earn(self, units: f64) -> Duration {
        let time = Duration::try_from_secs_f64(units / self.per_second).unwrap_or(MAX_DEBT);
        time.min(MAX_DEBT)
    }
}

impl FromStr for Rate {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const USAGE: &str =
            "write RATE/BURST, such as 50/200 for 50 a second in bursts of up to 200";
        let (per_second, burst) = text.split_once('/').ok_or(USAGE)?;
        match (per_second.parse(), burst.parse()) {
            (Ok(per_second @ 0.001..=1e9), Ok(burst @ 1..=1_000_000_000)) => {
                Ok(Self { per_second, burst })
            }
            _ => Err(USAGE),
        }
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.per_second, self.burst)
    }
}

/// A token bucket for each key. A key can go into debt for work that cannot be refused, and is
/// then refused other work until the debt is paid off.
pub struct RateLimiter<Key> {
    /// `None` if the limit is turned off.
    rate: Option<Rate>,
    refusal: String,
    buckets: Mutex<Buckets<Key>>,
}

struct Buckets<Key> {
    /// When each key's allowance will be full again. That one time is the whole state of a bucket.
    full_at: HashMap<Key, Instant>,
    next_prune: Instant,
}

impl<Key: Eq + Hash> RateLimiter<Key> {
    /// Without a `rate` it allows everything. `refusal` is the message of its errors.
    pub fn new(rate: Option<Rate>, refusal: String) -> Self {
        let buckets = Buckets {
            full_at: HashMap::new(),
            next_prune: Instant::now(),
        };
        Self {
            rate,
            refusal,
            buckets: Mutex::new(buckets),
        }
    }

    /// Spends `cost`, or refuses and spends nothing.
    pub fn take(&self, key: Key, cost: impl Into<f64>) -> Result<(), LimitError> {
        let Some(rate) = self.rate else { return Ok(()) };
        // A cost above the burst could never be afforded, so it counts as one whole burst.
        let cost = cost.into().min(rate.burst.into());
        let now = Instant::now();
        let mut buckets = self.buckets.lock();
        let Some(full_at) = buckets.full_at(&key, now) else {
            return Err(self.refuse(RETRY_WHEN_TOO_MANY_KEYS));
        };
        let full_at = full_at + rate.time_to_earn(cost);
        // An empty bucket is full again at this time. Any later time means debt.
        let latest_allowed = now + rate.time_to_earn(rate.burst.into());
        let shortfall = full_at.saturating_duration_since(latest_allowed);
        if !shortfall.is_zero() {
            return Err(self.refuse(shortfall));
        }
        if cost > 0.0 {
            buckets.full_at.insert(key, full_at);
        }
        Ok(())
    }

    /// Refuses a key that is in debt, and spends nothing.
    pub fn check(&self, key: Key) -> Result<(), LimitError> {
        self.take(key, 0)
    }

    /// Spends `cost`, even if that puts the key in debt.
    pub fn charge(&self, key: Key, cost: impl Into<f64>) {
        let Some(rate) = self.rate else { return };
        let mut buckets = self.buckets.lock();
        if let Some(full_at) = buckets.full_at(&key, Instant::now()) {
            buckets
                .full_at
                .insert(key, full_at + rate.time_to_earn(cost.into()));
        }
    }

    /// Waits for as long as the key's present debt takes to pay off.
    pub async fn wait_out_debt(&self, key: Key) {
        if let Err(LimitError::RateLimited { retry_after, .. }) = self.check(key) {
            sleep(retry_after).await;
        }
    }

    /// Spends `cost`, and waits until any debt is paid off. Callers resume in the order in which
    /// they called.
    pub async fn charge_and_wait(&self, key: Key, cost: impl Into<f64>)
    where
        Key: Copy,
    {
        self.charge(key, cost);
        self.wait_out_debt(key).await;
    }

    fn refuse(&self, retry_after: Duration) -> LimitError {
        LimitError::RateLimited {
            message: self.refusal.clone(),
            retry_after,
        }
    }
}

impl<Key: Eq + Hash> Buckets<Key> {
    /// When the key's allowance will be full, which is `now` if it already is. Returns `None` if
    /// the key is new and there is no room for it.
    fn full_at(&mut self, key: &Key, now: Instant) -> Option<Instant> {
        if now >= self.next_prune {
            self.next_prune = now + PRUNE_INTERVAL;
            self.full_at.retain(|_, full_at| *full_at > now);
            self.full_at.shrink_to(2 * self.full_at.len());
        }
        match self.full_at.get(key) {
            Some(&full_at) => Some(full_at.max(now)),
            None => (self.full_at.len() < MAX_KEYS).then_some(now),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_burst_is_allowed_and_then_refills_at_the_rate() {
        let limiter = RateLimiter::new("10/30".parse().ok(), "too many moves".to_owned());
        limiter.take('a', 29).unwrap();
        limiter.take('b', 999).unwrap();

        let retry_after = Duration::from_millis(200);
        let message = "too many moves".to_owned();
        assert_eq!(
            limiter.take('a', 3),
            Err(LimitError::RateLimited {
                message,
                retry_after
            })
        );

        tokio::time::advance(retry_after).await;
        limiter.take('a', 3).unwrap();
        limiter.check('a').unwrap();
    }

    #[tokio::test(start_paused = true)]
    async fn a_debt_is_refused_until_it_is_paid_off() {
        let limiter = RateLimiter::new("10/30".parse().ok(), String::new());
        limiter.charge('a', 50);
        limiter.check('a').unwrap_err();

        let began = Instant::now();
        limiter.wait_out_debt('a').await;
        assert_eq!(began.elapsed(), Duration::from_secs(2));
        limiter.check('a').unwrap();
    }
}
