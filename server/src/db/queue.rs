//! A queue of jobs in front of one connection. All jobs that have queued up are sent as one batch,
//! so the number of round trips does not grow with the number of callers.

use std::collections::BTreeSet;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc::error::TrySendError;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, timeout, timeout_at};

use super::engine::{Connection, Database, Job, JobResult, QueueKind};
use super::{DbError, Result};
use crate::metrics::Metrics;
use crate::util::backlog::{Backlog, MAX_BACKLOG_AGE};

/// More than the rooms of a server with the default limits, each of which has one job at a time.
const MAX_QUEUED_JOBS: usize = 16_384;
const MAX_BATCH_WRITES: usize = 4_096;
/// A batch takes no further job once it has this size.
const MAX_BATCH_BYTES: usize = 16 << 20;
/// Lower than the limit for writes, because the size of their results is not known in advance.
const MAX_BATCH_READS: usize = 256;
/// How long a caller waits for a database that hangs.
pub(crate) const QUERY_TIMEOUT: Duration = Duration::from_secs(15);

/// The queues that play depends on, and whose last batch failed or was late.
pub(crate) type FailingQueues = BTreeSet<QueueKind>;

struct QueuedJob {
    job: Job,
    queued_at: Instant,
    reply: oneshot::Sender<JobResult>,
}

enum QueueMessage {
    Run(QueuedJob),
    Close,
}

/// A handle to a queue. A task of its own takes the jobs out and runs them.
#[derive(Clone)]
pub(crate) struct DbQueue {
    commands: mpsc::Sender<QueueMessage>,
    pub backlog: Arc<Backlog>,
}

impl DbQueue {
    /// Spawns the queue's task, which connects when the first job arrives.
    pub fn start(
        database: Arc<dyn Database>,
        purpose: QueueKind,
        failing: watch::Sender<FailingQueues>,
        metrics: Arc<Metrics>,
    ) -> Self {
        let (commands, receiver) = mpsc::channel(MAX_QUEUED_JOBS);
        let backlog = Arc::<Backlog>::default();
        let worker = Worker {
            connection: None,
            database,
            purpose,
            backlog: backlog.clone(),
            failing,
            metrics,
        };
        tokio::spawn(worker.run(receiver));
        Self { commands, backlog }
    }

    /// Fails if the queue is overloaded, which means that it is late or full.
    pub fn admit(&self) -> Result<()> {
        if self.backlog.is_overloaded() || self.commands.capacity() == 0 {
            Err(DbError::Overloaded)
        } else {
            Ok(())
        }
    }

    /// Runs a job, or fails at once if the queue is overloaded.
    pub async fn try_submit(&self, job: Job) -> JobResult {
        self.admit()?;
        self.submit(job).await
    }

    /// Runs a job even if the queue is overloaded. This is for work that was admitted earlier, and
    /// would cost more to refuse than to do.
    pub async fn submit(&self, job: Job) -> JobResult {
        let (reply, result) = oneshot::channel();
        let command = QueueMessage::Run(QueuedJob {
            job,
            queued_at: Instant::now(),
            reply,
        });
        let answered = async {
            if let Err(TrySendError::Full(command)) = self.commands.try_send(command) {
                // Boxing this rare case keeps the future of every caller small.
                _ = Box::pin(self.commands.send(command)).await;
            }
            result
                .await
                .map_err(|_| DbError::Failed("it is closed".to_owned()))?
        };
        let too_late = |_| DbError::Failed("the database did not answer in time".to_owned());
        timeout(QUERY_TIMEOUT, answered).await.map_err(too_late)?
    }

    /// Finishes the queued jobs, and closes the connection.
    pub async fn close(&self) {
        _ = self.commands.send(QueueMessage::Close).await;
        self.commands.closed().await;
    }
}

/// The state of a queue's task.
struct Worker {
    connection: Option<Box<dyn Connection>>,
    database: Arc<dyn Database>,
    purpose: QueueKind,
    backlog: Arc<Backlog>,
    failing: watch::Sender<FailingQueues>,
    metrics: Arc<Metrics>,
}

impl Worker {
    async fn run(mut self, mut commands: mpsc::Receiver<QueueMessage>) {
        let max_jobs = if self.purpose.writes() {
            MAX_BATCH_WRITES
        } else {
            MAX_BATCH_READS
        };
        let mut is_open = true;
        while is_open && let Some(QueueMessage::Run(first)) = commands.recv().await {
            let mut bytes = first.job.bytes();
            let mut batch = vec![first];
            while is_open && batch.len() < max_jobs && bytes < MAX_BATCH_BYTES {
                match commands.try_recv() {
                    Ok(QueueMessage::Run(next)) => {
                        bytes += next.job.bytes();
                        batch.push(next);
                    }
                    Ok(QueueMessage::Close) => is_open = false,
                    Err(_) => break,
                }
            }
            // Skip the jobs whose callers have stopped waiting.
            let taken = batch.len();
            batch.retain(|queued| !queued.reply.is_closed());
            self.metrics.dropped.inc_by((taken - batch.len()) as u64);
            self.run_batch(batch).await;
        }
        // Closing can block: the last connection to a SQLite file copies the write-ahead log back.
        _ = tokio::task::spawn_blocking(|| drop(self)).await;
    }

    /// Runs the jobs, and answers their callers.
    async fn run_batch(&mut self, batch: Vec<QueuedJob>) {
        let Some(queued_at) = batch.first().map(|oldest| oldest.queued_at) else {
            return;
        };
        self.backlog.begin_batch(queued_at);
        let (jobs, replies): (Vec<_>, Vec<_>) = batch
            .into_iter()
            .map(|queued| (queued.job, queued.reply))
            .unzip();
        let started_at = Instant::now();
        let mut connection = self.connection.take();
        let outcome = {
            let mut running = pin!(connect_and_run(
                &mut connection,
                &*self.database,
                self.purpose,
                jobs
            ));
            match timeout_at(queued_at + MAX_BACKLOG_AGE, &mut running).await {
                Ok(outcome) => outcome,
                // Report the delay now, but let the batch finish.
                Err(_) => {
                    mark_failing(&self.failing, self.purpose, &DbError::Overloaded);
                    running.await
                }
            }
        };
        self.backlog.clear();
        match outcome {
            Ok(results) => {
                self.connection = connection;
                self.record_success(queued_at, started_at);
                for (reply, result) in replies.into_iter().zip(results) {
                    _ = reply.send(result);
                }
            }
            // The connection is dropped after an error. The next batch reconnects.
            Err(error) => {
                mark_failing(&self.failing, self.purpose, &error);
                for reply in replies {
                    _ = reply.send(Err(DbError::Failed(error.to_string())));
                }
            }
        }
    }

    /// Times the commit, and marks the queue as healthy again unless the batch was late.
    fn record_success(&self, queued_at: Instant, started_at: Instant) {
        if self.purpose == QueueKind::Moves {
            self.metrics
                .commit_seconds
                .observe(started_at.elapsed().as_secs_f64());
        }
        if queued_at.elapsed() >= MAX_BACKLOG_AGE {
            return;
        }
        let was_failing = self
            .failing
            .send_if_modified(|queues| queues.remove(&self.purpose));
        if was_failing {
            tracing::info!(queue = ?self.purpose, "the store works again");
        }
    }
}

fn mark_failing(failing: &watch::Sender<FailingQueues>, purpose: QueueKind, error: &DbError) {
    if !purpose.is_needed_to_play() {
        return;
    }
    let was_healthy = failing.send_if_modified(|queues| queues.insert(purpose));
    if was_healthy {
        tracing::error!(queue = ?purpose, %error, "the store is failing");
    }
}

/// Runs the jobs on `connection`, which is opened first if it is missing or broken.
async fn connect_and_run(
    connection: &mut Option<Box<dyn Connection>>,
    database: &dyn Database,
    purpose: QueueKind,
    jobs: Vec<Job>,
) -> Result<Vec<JobResult>> {
    connection.take_if(|connection| connection.is_broken());
    let connection = match connection {
        Some(connection) => connection,
        None => connection.insert(database.connect(purpose).await?),
    };
    connection.run(jobs).await
}
