//! Limits what the visitors from one IP address may use of the gateway: connections, logins and
//! processor time.

mod fair_share;

use std::net::IpAddr;
use std::sync::Arc;

use sweepers_limits::{Cap, ComputePool, LimitError, Permit, Quota, Rate, RateLimiter};

use self::fair_share::FairShare;
use crate::config::GatewayLimits;

/// The rates below are meant for an address that may have this many connections. If
/// `--max-connections-per-address` allows more, they are multiplied to match.
const DEFAULT_CONNECTIONS_PER_ADDRESS: u32 = 64;
/// New connections per second from one address. Each costs a key exchange, and may create a file.
const LOGIN_RATE: Rate = Rate::new(1.0, 200);
/// The solver time that one address gets, in hundredths of a second per second.
const COMPUTE_RATE: Rate = Rate::new(25.0, 1_000);

pub struct Admission {
    pub connections: Arc<Quota>,
    logins: RateLimiter<IpAddr>,
    pub fair_share: FairShare,
    pub compute: Arc<ComputePool>,
}

impl Admission {
    pub fn new(limits: &GatewayLimits) -> Self {
        let max_connections = limits.max_connections;
        let max_per_address = limits.max_connections_per_address;
        let scale = max_per_address.div_ceil(DEFAULT_CONNECTIONS_PER_ADDRESS);
        let scaled = |rate: Rate| {
            Rate::new(
                rate.per_second * f64::from(scale),
                rate.burst.saturating_mul(scale),
            )
        };
        let total = Cap {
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
            connections: Quota::new(total, Some(per_address)),
            logins: RateLimiter::new(Some(scaled(LOGIN_RATE)), too_many_logins.to_owned()),
            fair_share: FairShare::new(scale),
            compute: ComputePool::new(Some(scaled(COMPUTE_RATE)), String::new()),
        }
    }

    /// Admits a new connection, which must keep the permit while it is open. The text of the error
    /// is meant for the visitor.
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
        let admission = Admission::new(&GatewayLimits::default());
        let logins = (0..1_000).filter(|_| admission.admit([192, 0, 2, 1].into()).is_ok());
        assert_eq!(logins.count(), 200);
        admission.admit([192, 0, 2, 2].into()).unwrap();
    }
}
