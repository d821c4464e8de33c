//! Gets the solver's answers in the background, so that frames never wait for them.

use std::time::Duration;

use anyhow::Result;
use sweepers_api::{Client, Status};
use sweepers_core::platform::compute::Compute;
use sweepers_limits::JobSize;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::query::{HelpRequest, SolverAnswer, SolverQuery};

/// Keys wait for a hint, so the server gets only this long to send it.
const HELP_TIMEOUT: Duration = Duration::from_secs(5);

/// Answers a screen's queries, one at a time. Dropping it stops the solver.
pub struct SolverTask {
    compute: Compute,
    /// The room that gives hints and odds. A replay has none.
    room: Option<Client>,
    /// Holds at most one task, which stays here until its answer has been collected.
    running: JoinSet<Result<SolverAnswer>>,
}

impl SolverTask {
    pub fn new(compute: Compute, room: Option<Client>) -> Self {
        Self {
            compute,
            room,
            running: JoinSet::new(),
        }
    }

    /// Starts on the query that `next_query` returns. That is only called once the previous answer
    /// has been collected, so the screen never has two queries outstanding.
    pub fn start_if_idle(&mut self, next_query: impl FnOnce() -> Option<SolverQuery>) {
        if !self.running.is_empty() {
            return;
        }
        match (next_query(), self.room.clone()) {
            (Some(SolverQuery::Local(query)), _) => {
                let compute = self.compute.clone();
                let solve = |budget: &_| query.solve(budget);
                self.running
                    .spawn(async move { compute.run(JobSize::Small, solve).await });
            }
            (Some(SolverQuery::Server(help)), Some(room)) => {
                self.running
                    .spawn(async move { Ok(ask_server(&room, help).await) });
            }
            (Some(SolverQuery::Server(_)), None) | (None, _) => {}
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

async fn ask_server(room: &Client, help: HelpRequest) -> SolverAnswer {
    match timeout(HELP_TIMEOUT, room.call(help.request.clone())).await {
        Ok(Ok(response)) => help.answer(response),
        Ok(Err(status)) => SolverAnswer::Refused(status),
        Err(_elapsed) => SolverAnswer::Refused(Status::deadline_exceeded(
            "the server took too long to answer",
        )),
    }
}
