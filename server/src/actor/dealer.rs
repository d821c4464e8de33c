//! Runs the jobs that deal boards and sectors, and supplies their randomness.

use std::sync::Arc;

use sweepers_limits::{ComputePool, Payer};
use tonic::Status;

#[derive(Clone)]
pub(crate) enum Dealer {
    /// Deals on the compute pool's threads, with fresh entropy.
    Pooled,
    /// Deals on the caller's thread, with entropy from a seeded generator. The simulation needs
    /// both to be reproducible, because another thread finishes at an unpredictable moment.
    #[cfg(test)]
    Seeded(Arc<parking_lot::Mutex<rand::rngs::ChaCha8Rng>>),
}

impl Dealer {
    /// Returns the random bytes for one board.
    pub fn entropy(&self) -> [u8; 32] {
        match self {
            Self::Pooled => rand::random(),
            #[cfg(test)]
            Self::Seeded(rng) => rand::RngExt::random(&mut *rng.lock()),
        }
    }

    /// Runs `job` and charges `payer` for it, even if they are in debt. By the time an actor needs
    /// a deal, it is too late to refuse the move that caused it.
    pub async fn run<T: Send + 'static>(
        &self,
        pool: &Arc<ComputePool>,
        payer: Payer,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Status> {
        match self {
            Self::Pooled => {
                let turn = pool.turn_on_credit(payer).await;
                Ok(turn.run(move |_| job()).await?)
            }
            #[cfg(test)]
            Self::Seeded(_) => {
                // Let other tasks run during the deal, as they do with the pool.
                tokio::task::yield_now().await;
                Ok(job())
            }
        }
    }
}
