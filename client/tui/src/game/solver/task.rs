//! Runs the solver in the background, so that input and frames never wait for it.

use anyhow::Result;
use sweepers_core::platform::compute::Compute;
use sweepers_limits::JobSize;
use tokio::task::JoinSet;

use super::query::{SolverAnswer, SolverQuery};

/// Answers a screen's queries, one at a time. Dropping it stops the solver.
pub struct SolverTask {
    compute: Compute,
    /// Holds at most one task, which stays here until its answer has been collected.
    running: JoinSet<Result<SolverAnswer>>,
}

impl SolverTask {
    pub fn new(compute: Compute) -> Self {
        Self {
            compute,
            running: JoinSet::new(),
        }
    }

    /// Starts on the query that `next_query` returns. That is only called once the previous answer
    /// has been collected, so the screen never has two queries outstanding.
    pub fn start_if_idle(&mut self, next_query: impl FnOnce() -> Option<SolverQuery>) {
        if self.running.is_empty()
            && let Some(query) = next_query()
        {
            let compute = self.compute.clone();
            self.running.spawn(async move {
                compute
                    .run(JobSize::Small, |budget| query.solve(budget))
                    .await
            });
        }
    }

    /// Waits for the answer, and waits forever if nothing was asked. Cancel-safe.
    pub async fn next_answer(&mut self) -> Result<SolverAnswer> {
        match self.running.join_next().await {
            Some(finished) => finished?,
            None => std::future::pending().await,
        }
    }
}
