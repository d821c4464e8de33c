//! Runs the solver off the async threads. At a gateway, visitors take turns on a shared pool.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;

use anyhow::{Context, Result};
use sweepers_game::Budget;
use sweepers_limits::{ComputePool, JobSize, Payer};
use tokio_util::sync::CancellationToken;

/// One player's access to a pool of threads.
#[derive(Clone)]
pub struct Compute {
    pub pool: Arc<ComputePool>,
    /// The address that is charged for the time.
    pub address: IpAddr,
    /// Cancelled when the player has gone, which stops their jobs.
    pub has_gone: CancellationToken,
}

/// For a player on their own machine, who has no limits.
impl Default for Compute {
    fn default() -> Self {
        Self {
            pool: ComputePool::unlimited(),
            address: Ipv4Addr::LOCALHOST.into(),
            has_gone: CancellationToken::new(),
        }
    }
}

impl Compute {
    /// Runs `job` once it is the player's turn. A player who is over their allowance waits.
    pub async fn run<T: Send + 'static>(
        &self,
        size: JobSize,
        job: impl FnOnce(&Budget) -> T + Send + 'static,
    ) -> Result<T> {
        let payer = Payer {
            address: self.address,
            size,
        };
        let running = async { self.pool.turn_when_affordable(payer).await.run(job).await };
        let result = self.has_gone.run_until_cancelled(running).await;
        Ok(result.context("the visit has ended")??)
    }
}
