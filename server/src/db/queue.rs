//! One connection and the queue before it. Whatever has queued up goes in one flight, so the number
//! of round trips does not grow with the number of callers.

use std::collections::BTreeSet;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc::error::TrySendError;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, timeout, timeout_at};

use super::engine::{Connection, Database, Done, Job, Purpose};
use super::{DbError, Result};
use crate::backlog::{Backlog, LATE};
use crate::metrics::Metrics;

/// More than the rooms of a server with the default limits, each of which has one job at a time.
const QUEUED_JOBS: usize = 16_384;
const FLIGHT_WRITES: usize = 4_096;
const FLIGHT_BYTES: usize = 16 << 20;
/// Fewer than the writes, since nobody knows beforehand how much they bring back.
const FLIGHT_READS: usize = 256;
/// How long a caller waits for a database that hangs.
pub(crate) const QUERY_TIMEOUT: Duration = Duration::from_secs(15);

/// The lanes that play needs, and whose last flight failed or was late.
pub(crate) type Troubled = BTreeSet<Purpose>;

struct Waiting {
    job: Job,
    came_in: Instant,
    caller: oneshot::Sender<Done>,
}

#[derive(Clone)]
pub(crate) struct DbQueue {
    /// `None` closes it.
    queue: mpsc::Sender<Option<Waiting>>,
    pub backlog: Arc<Backlog>,
}

impl DbQueue {
    /// It connects when its first job comes.
    pub fn start(
        database: Arc<dyn Database>,
        purpose: Purpose,
        troubled: watch::Sender<Troubled>,
        metrics: Arc<Metrics>,
    ) -> Self {
        let ((queue, queued), backlog) = (mpsc::channel(QUEUED_JOBS), Arc::<Backlog>::default());
        let worker = Worker {
            connection: None,
            database,
            purpose,
            backlog: backlog.clone(),
            troubled,
            metrics,
        };
        tokio::spawn(worker.run(queued));
        Self { queue, backlog }
    }

    /// Refuses while the lane is late or full.
    pub fn admit(&self) -> Result<(), DbError> {
        if self.backlog.is_late() || self.queue.capacity() == 0 {
            Err(DbError::Overloaded)
        } else {
            Ok(())
        }
    }

    /// Refuses at once what [`DbQueue::admit`] would.
    pub async fn offer(&self, job: Job) -> Done {
        self.admit()?;
        self.submit(job).await
    }

    /// For work that was let in earlier, and would cost more to refuse than to do.
    pub async fn submit(&self, job: Job) -> Done {
        let (caller, done) = oneshot::channel();
        let waiting = Some(Waiting {
            job,
            came_in: Instant::now(),
            caller,
        });
        let answered = async {
            if let Err(TrySendError::Full(waiting)) = self.queue.try_send(waiting) {
                _ = Box::pin(self.queue.send(waiting)).await;
            }
            done.await
                .map_err(|_| DbError::Failed("it is closed".to_owned()))?
        };
        let too_late = |_| DbError::Failed("the database did not answer in time".to_owned());
        timeout(QUERY_TIMEOUT, answered).await.map_err(too_late)?
    }

    /// Finishes what is queued, and lets go of the database.
    pub async fn close(&self) {
        _ = self.queue.send(None).await;
        self.queue.closed().await;
    }
}

struct Worker {
    connection: Option<Box<dyn Connection>>,
    database: Arc<dyn Database>,
    purpose: Purpose,
    backlog: Arc<Backlog>,
    troubled: watch::Sender<Troubled>,
    metrics: Arc<Metrics>,
}

impl Worker {
    async fn run(mut self, mut queue: mpsc::Receiver<Option<Waiting>>) {
        let most = if self.purpose.writes() {
            FLIGHT_WRITES
        } else {
            FLIGHT_READS
        };
        let mut is_open = true;
        while is_open && let Some(Some(first)) = queue.recv().await {
            let (mut bytes, mut flight) = (first.job.bytes(), vec![first]);
            while is_open && flight.len() < most && bytes < FLIGHT_BYTES {
                match queue.try_recv() {
                    Ok(Some(next)) => {
                        bytes += next.job.bytes();
                        flight.push(next);
                    }
                    Ok(None) => is_open = false,
                    Err(_) => break,
                }
            }
            let queued = flight.len();
            flight.retain(|waiting| !waiting.caller.is_closed());
            self.metrics.dropped.inc_by((queued - flight.len()) as u64);
            self.fly(flight).await;
        }
        // The last connection to a SQLite file copies its log back as it closes.
        _ = tokio::task::spawn_blocking(|| drop(self)).await;
    }

    async fn fly(&mut self, flight: Vec<Waiting>) {
        let Some(came_in) = flight.first().map(|oldest| oldest.came_in) else {
            return;
        };
        self.backlog.take_up(came_in);
        let (jobs, callers): (Vec<_>, Vec<_>) =
            flight.into_iter().map(|it| (it.job, it.caller)).unzip();
        let (started, mut connection) = (Instant::now(), self.connection.take());
        let done = {
            let mut running = pin!(run(&mut connection, &*self.database, self.purpose, jobs));
            match timeout_at(came_in + LATE, &mut running).await {
                Ok(done) => done,
                Err(_) => {
                    note_trouble(&self.troubled, self.purpose, &DbError::Overloaded);
                    running.await
                }
            }
        };
        self.backlog.clear();
        match done {
            Ok(done) => {
                self.connection = connection;
                self.note_success(came_in, started);
                callers
                    .into_iter()
                    .zip(done)
                    .for_each(|(caller, done)| _ = caller.send(done));
            }
            // A new connection leaves any trouble behind.
            Err(error) => {
                note_trouble(&self.troubled, self.purpose, &error);
                for caller in callers {
                    _ = caller.send(Err(DbError::Failed(error.to_string())));
                }
            }
        }
    }

    fn note_success(&self, came_in: Instant, started: Instant) {
        if self.purpose == Purpose::Moves {
            self.metrics
                .commit_seconds
                .observe(started.elapsed().as_secs_f64());
        }
        if came_in.elapsed() < LATE
            && self
                .troubled
                .send_if_modified(|lanes| lanes.remove(&self.purpose))
        {
            tracing::info!(lane = ?self.purpose, "the store works again");
        }
    }
}

fn note_trouble(troubled: &watch::Sender<Troubled>, lane: Purpose, error: &DbError) {
    if lane.is_needed_to_play() && troubled.send_if_modified(|lanes| lanes.insert(lane)) {
        tracing::error!(?lane, %error, "the store is failing");
    }
}

async fn run(
    connection: &mut Option<Box<dyn Connection>>,
    database: &dyn Database,
    purpose: Purpose,
    jobs: Vec<Job>,
) -> Result<Vec<Done>> {
    connection.take_if(|connection| connection.is_broken());
    let connection = match connection {
        Some(connection) => connection,
        none => none.insert(database.connect(purpose).await?),
    };
    connection.run(jobs).await
}
