//! What the visitors at one address may use of the gateway.

use std::net::IpAddr;
use std::sync::Arc;

use sweepers_limits::{
    Cap, ComputePool, KeyedSemaphore, LimitError, Permit, Quota, Rate, RateLimiter,
};

use crate::fair_share::FairShare;

/// The rates below are for an address with up to this many connections. If
/// `--max-connections-per-address` allows more, they grow with it.
const USUAL_CONNECTIONS: u32 = 64;
/// New connections a second. Each costs a key exchange, and may leave a file.
const LOGIN_RATE: Rate = Rate::new(1.0, 200);
/// The solver's time, in hundredths of a second.
const COMPUTE_RATE: Rate = Rate::new(25.0, 1_000);

pub struct Admission {
    pub connections: Arc<Quota>,
    logins: RateLimiter<IpAddr>,
    pub bots: KeyedSemaphore<IpAddr>,
    pub fair_share: FairShare,
    pub compute: Arc<ComputePool>,
}

impl Admission {
    pub fn new(max_connections: u32, max_per_address: u32, max_bots_per_address: u32) -> Self {
        let scale = max_per_address.div_ceil(USUAL_CONNECTIONS);
        let scaled = |rate: Rate| {
            Rate::new(
                rate.per_second * f64::from(scale),
                rate.burst.saturating_mul(scale),
            )
        };
        let in_all = Cap {
            max: max_connections.into(),
            refusal: format!(
                "the gateway is full: it holds {max_connections} connections (--max-connections)"
            ),
        };
        let per_address = Cap {
            max: max_per_address.into(),
            refusal: format!(
                "your address has {max_per_address} connections already (--max-connections-per-address)"
            ),
        };
        let too_many_logins = "your address has logged in too often; try again in a moment";
        Self {
            connections: Quota::new(in_all, Some(per_address)),
            logins: RateLimiter::new(Some(scaled(LOGIN_RATE)), too_many_logins.to_owned()),
            bots: KeyedSemaphore::new(max_bots_per_address as usize),
            fair_share: FairShare::new(scale),
            compute: ComputePool::new(Some(scaled(COMPUTE_RATE)), String::new()),
        }
    }

    /// Lets a new connection in. The error is for its visitor.
    pub fn admit(&self, address: IpAddr) -> Result<Permit, LimitError> {
        let permit = self.connections.take(Some(address), 1)?;
        self.logins.take(address, 1)?;
        Ok(permit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn logins_are_limited_for_each_address_even_if_each_ends_at_once() {
        let admission = Admission::new(2_000, 64, 0);
        let logins = (0..1_000).filter(|_| admission.admit([192, 0, 2, 1].into()).is_ok());
        assert_eq!(logins.count(), 200);
        admission.admit([192, 0, 2, 2].into()).unwrap();
    }
}
