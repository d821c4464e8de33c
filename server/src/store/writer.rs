//! The thread that commits. Whatever has queued up goes into one transaction.

use std::sync::Arc;
use std::time::Instant;

use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot, watch};

use super::sql::{Database, Sql};
use super::{Result, StoreError};
use crate::metrics::Metrics;

/// Bounds how long the first job of a transaction waits for the last.
const MAX_GROUP: usize = 512;

/// Hands a job's result to its caller, once the transaction is committed.
type Release = Box<dyn FnOnce() + Send>;
type Work = Box<dyn FnOnce(&mut dyn Sql) -> Result<Release> + Send>;

pub(super) enum Job {
    Run(Work),
    /// Answers when the database is closed.
    Close(oneshot::Sender<()>),
}

impl Job {
    /// If the transaction fails, the receiver's sender is dropped.
    pub fn new<T: Send + 'static>(
        work: impl FnOnce(&mut dyn Sql) -> Result<T> + Send + 'static,
    ) -> (Self, oneshot::Receiver<T>) {
        let (sender, receiver) = oneshot::channel();
        let work = |sql: &mut dyn Sql| work(sql).map(|value| Box::new(|| _ = sender.send(value)) as Release);
        (Self::Run(Box::new(work)), receiver)
    }
}

pub(super) struct Writer {
    pub connection: Option<Box<dyn Sql>>,
    pub database: Arc<dyn Database>,
    pub healthy: watch::Sender<bool>,
    pub metrics: Arc<Metrics>,
    pub runtime: Handle,
}

impl Writer {
    pub fn run(mut self, mut queue: mpsc::Receiver<Job>) {
        let (mut jobs, mut closed) = (Vec::new(), None);
        while closed.is_none() && queue.blocking_recv_many(&mut jobs, MAX_GROUP) > 0 {
            let mut group = Vec::with_capacity(jobs.len());
            for job in jobs.drain(..) {
                match job {
                    Job::Run(work) => group.push(work),
                    Job::Close(done) => closed = Some(done),
                }
            }
            if !group.is_empty() {
                self.commit(group);
            }
        }
        drop(self);
        closed.map(|done| done.send(()));
    }

    fn commit(&mut self, group: Vec<Work>) {
        let started = Instant::now();
        match self.transact(group) {
            Ok(releases) => {
                if !*self.healthy.borrow() {
                    self.healthy.send_replace(true);
                    tracing::info!("the store commits again");
                }
                self.metrics.commit_seconds.observe(started.elapsed().as_secs_f64());
                // From this thread, each release would be a system call to wake the runtime.
                self.runtime.spawn(async { releases.into_iter().for_each(|release| release()) });
            }
            Err(error) => {
                if self.healthy.send_replace(false) {
                    tracing::error!(%error, "the store cannot commit");
                }
                // Closing rolls back, and a new connection leaves any other trouble behind.
                if self.database.is_shared() {
                    self.connection = None;
                } else if let Some(sql) = &mut self.connection {
                    _ = sql.script("ROLLBACK");
                }
            }
        }
    }

    fn transact(&mut self, group: Vec<Work>) -> Result<Vec<Release>, StoreError> {
        self.connection.take_if(|sql| sql.is_broken());
        let sql = match &mut self.connection {
            Some(sql) => sql,
            none => none.insert(self.database.connect()?),
        };
        sql.begin()?;
        let releases = group.into_iter().map(|work| work(sql.as_mut())).collect::<Result<_>>()?;
        sql.execute("COMMIT", &[])?;
        Ok(releases)
    }
}
