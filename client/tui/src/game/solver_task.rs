//! Runs the solver for a game screen in the background, so that input and frames never wait for it.

use anyhow::Result;
use sweepers_core::platform::compute::Compute;
use sweepers_limits::JobSize;
use tokio::task::JoinSet;

use super::insight::Finding;
use super::screen::GameScreen;

/// Answers a screen's questions, one at a time. Dropping it stops the solver.
pub struct SolverTask {
    compute: Compute,
    running: JoinSet<Result<Finding>>,
}

impl SolverTask {
    pub fn new(compute: Compute) -> Self {
        Self {
            compute,
            running: JoinSet::new(),
        }
    }

    /// Starts on the screen's next question, if it has one and the solver is free.
    pub fn ask(&mut self, screen: &mut GameScreen) {
        if self.running.is_empty()
            && let Some(question) = screen.question()
        {
            let compute = self.compute.clone();
            self.running.spawn(async move {
                compute
                    .run(JobSize::Small, |budget| question.answer(budget))
                    .await
            });
        }
    }

    /// Waits for the answer, and waits forever if nothing was asked. Cancel-safe.
    pub async fn finding(&mut self) -> Result<Finding> {
        match self.running.join_next().await {
            Some(finished) => finished?,
            None => std::future::pending().await,
        }
    }
}
