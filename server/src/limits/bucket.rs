//! Rate limits, one allowance for each key.

use std::collections::HashMap;
use std::hash::Hash;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;
use tonic::Status;

use super::Rate;
use crate::errors;

/// Keys with a spent allowance that are remembered. When there are more, new ones must wait.
const MAX_KEYS: usize = 200_000;

/// Keeps, for each key, only the time at which its allowance will be full again.
pub(crate) struct Buckets<Key> {
    what: &'static str,
    flag: &'static str,
    /// `None` when rate limits are off.
    rate: Option<Rate>,
    full_at: Mutex<HashMap<Key, Instant>>,
}

impl<Key: Eq + Hash> Buckets<Key> {
    pub fn new(what: &'static str, flag: &'static str, rate: Option<Rate>) -> Self {
        Self { what, flag, rate, full_at: Mutex::default() }
    }

    /// Spends `cost`, or refuses and spends nothing. A cost of 0 fails only for a key in debt.
    pub fn take(&self, key: Key, cost: u32) -> Result<(), Status> {
        self.spend(key, cost, false)
    }

    /// Spends `cost` for something that cannot be refused.
    pub fn owe(&self, key: Key, cost: u32) {
        _ = self.spend(key, cost, true);
    }

    /// Spends `cost`, and waits until it is earned. Those who wait are served in turn.
    pub async fn earn(&self, key: Key, cost: u32)
    where
        Key: Copy,
    {
        self.owe(key, cost);
        if let Some(delay) = self.take(key, 0).err().as_ref().and_then(sweepers_api::retry_delay) {
            tokio::time::sleep(delay).await;
        }
    }

    fn spend(&self, key: Key, cost: u32, on_credit: bool) -> Result<(), Status> {
        let Some(Rate { per_second, burst }) = self.rate else { return Ok(()) };
        let time_for = |units: u32| Duration::from_secs_f64(f64::from(units) / per_second);
        let (now, mut keys) = (Instant::now(), self.full_at.lock());
        let known = keys.get(&key).copied();
        // What can be refused costs at most the burst, or it could never be afforded.
        let cost = if on_credit { cost } else { cost.min(burst) };
        let full_at = known.map_or(now, |full_at| full_at.max(now)) + time_for(cost);
        let crowded = known.is_none() && keys.len() >= MAX_KEYS;
        let wait = if crowded {
            Duration::from_secs(1)
        } else {
            full_at.saturating_duration_since(now + time_for(burst))
        };
        if crowded || !(wait.is_zero() || on_credit) {
            let Self { what, flag, .. } = self;
            let why = format!(
                "too many {what}: the limit is {per_second} a second, in bursts of up to {burst} (--{flag})"
            );
            return Err(errors::rate_limited(why, wait));
        }
        if cost > 0 {
            keys.insert(key, full_at);
        }
        Ok(())
    }

    /// Forgets the keys whose allowance is full.
    pub fn tidy(&self) {
        let (now, mut keys) = (Instant::now(), self.full_at.lock());
        keys.retain(|_, full_at| *full_at > now);
        let kept = keys.len();
        keys.shrink_to(2 * kept);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_burst_is_allowed_and_then_refills_at_the_rate() {
        let buckets = Buckets::new("moves", "move-rate", "10/30".parse().ok());
        assert!(buckets.take('a', 29).is_ok() && buckets.take('b', 999).is_ok());
        let refused = buckets.take('a', 3).unwrap_err();
        assert_eq!(
            refused.message(),
            "too many moves: the limit is 10 a second, in bursts of up to 30 (--move-rate)"
        );
        let wait = sweepers_api::retry_delay(&refused).unwrap();
        assert_eq!(wait, Duration::from_millis(200));
        tokio::time::advance(wait).await;
        assert!(buckets.take('a', 3).is_ok() && buckets.take('a', 0).is_ok());
        buckets.owe('a', 1);
        assert!(buckets.take('a', 0).is_err());
    }
}
