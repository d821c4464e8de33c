//! The thread that commits. Whatever has queued up goes into one transaction.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot, watch};

use super::sql::{Database, Sql, params};
use super::{Result, StoreError, unix_ms};
use crate::metrics::Metrics;

/// Bounds how long the first job of a transaction waits for the last.
const MAX_GROUP: usize = 512;
const MAINTAIN_EVERY: Duration = Duration::from_secs(1);

type Read = Box<dyn FnOnce(&mut dyn Sql) + Send>;

pub(super) enum Job {
    Write(Box<dyn Write>),
    /// For a database that no other connection can see.
    Read(Read),
    /// Answers when the database is closed.
    Close(oneshot::Sender<()>),
}

impl Job {
    /// If the transaction fails, the receiver's sender is dropped.
    pub fn write<T: Send + 'static>(
        work: impl FnMut(&mut dyn Sql) -> Result<T> + Send + 'static,
    ) -> (Self, oneshot::Receiver<Result<T>>) {
        let (caller, receiver) = oneshot::channel();
        (Self::Write(Box::new(Writing { work, result: None, caller })), receiver)
    }

    pub fn read<T: Send + 'static>(
        work: impl FnOnce(&mut dyn Sql) -> Result<T> + Send + 'static,
    ) -> (Self, oneshot::Receiver<Result<T>>) {
        let (caller, receiver) = oneshot::channel();
        (Self::Read(Box::new(|sql| _ = caller.send(work(sql)))), receiver)
    }
}

/// One caller's part of a transaction.
pub(super) trait Write: Send {
    /// Keeps its result, and returns whether that is a success.
    fn run(&mut self, sql: &mut dyn Sql) -> bool;
    /// Hands the last result to the caller, once the transaction is committed.
    fn release(self: Box<Self>);
}

struct Writing<Work, T> {
    work: Work,
    result: Option<Result<T>>,
    caller: oneshot::Sender<Result<T>>,
}

impl<Work: FnMut(&mut dyn Sql) -> Result<T> + Send, T: Send> Write for Writing<Work, T> {
    fn run(&mut self, sql: &mut dyn Sql) -> bool {
        self.result.insert((self.work)(sql)).is_ok()
    }

    fn release(self: Box<Self>) {
        if let Some(result) = self.result {
            _ = self.caller.send(result);
        }
    }
}

/// A small write, which shows whether the database takes any.
pub(super) fn probe(sql: &mut dyn Sql) -> Result<()> {
    sql.execute("UPDATE server SET probed_at = $1", params![unix_ms()]).map(drop)
}

pub(super) struct Writer {
    pub connection: Option<Box<dyn Sql>>,
    pub database: Arc<dyn Database>,
    pub healthy: watch::Sender<bool>,
    pub metrics: Arc<Metrics>,
    pub runtime: Handle,
    pub maintained: Option<Instant>,
}

impl Writer {
    pub fn run(mut self, mut queue: mpsc::Receiver<Job>) {
        let (mut jobs, mut closed) = (Vec::new(), None);
        while closed.is_none() && queue.blocking_recv_many(&mut jobs, MAX_GROUP) > 0 {
            let mut group = Vec::with_capacity(jobs.len());
            for job in jobs.drain(..) {
                match job {
                    Job::Write(write) => group.push(write),
                    Job::Read(read) => _ = self.connect().map(read),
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

    fn connect(&mut self) -> Result<&mut dyn Sql> {
        self.connection.take_if(|sql| sql.is_broken());
        Ok(match &mut self.connection {
            Some(sql) => sql.as_mut(),
            none => none.insert(self.database.connect()?).as_mut(),
        })
    }

    fn maintain(&mut self) {
        let (database, has_failed) = (self.database.clone(), !*self.healthy.borrow());
        if has_failed || self.maintained.is_none_or(|at| at.elapsed() >= MAINTAIN_EVERY) {
            self.maintained = Some(Instant::now());
            // If it matters, the commit fails too, and says why.
            _ = self.connect().and_then(|sql| database.maintain(sql, has_failed));
        }
    }

    fn commit(&mut self, mut group: Vec<Box<dyn Write>>) {
        self.maintain();
        let started = Instant::now();
        match self.connect().and_then(|sql| transact(sql, &mut group)) {
            Ok(()) => {
                if !*self.healthy.borrow() {
                    self.healthy.send_replace(true);
                    tracing::info!("the store commits again");
                }
                self.metrics.commit_seconds.observe(started.elapsed().as_secs_f64());
                // From this thread, each release would be a system call to wake the runtime.
                self.runtime.spawn(async { group.into_iter().for_each(Write::release) });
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
}

/// Commits those of `group` that succeed. An error means that the database as a whole is failing.
fn transact(sql: &mut dyn Sql, group: &mut [Box<dyn Write>]) -> Result<(), StoreError> {
    sql.begin()?;
    if !group.iter_mut().all(|write| write.run(sql)) {
        // A savepoint for each job costs as much as the job, so they are used only after a failure.
        // SQLite has rolled back by itself if the disk is full, and then refuses to do so again.
        _ = sql.script("ROLLBACK");
        sql.begin()?;
        probe(sql)?;
        for write in group {
            sql.script("SAVEPOINT job")?;
            let succeeded = write.run(sql);
            sql.script(if succeeded { "RELEASE job" } else { "ROLLBACK TO job; RELEASE job" })?;
        }
    }
    sql.execute("COMMIT", &[]).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::sqlite::Memory;

    fn a_failing_job_is_undone_alone(database: &dyn Database) {
        let sql = &mut *database.connect().unwrap();
        // Each job bans two addresses. The second job fails at its second, which is the first's.
        let (mut group, mut results) = (Vec::new(), Vec::new());
        for addresses in [["a", "b"], ["c", "a"], ["d", "e"]] {
            let ban =
                |sql: &mut dyn Sql, address| sql.execute("INSERT INTO bans VALUES ($1)", params![address]);
            let (job, result) = Job::write(move |sql| Ok(ban(sql, addresses[0])? + ban(sql, addresses[1])?));
            let Job::Write(write) = job else { unreachable!() };
            group.push(write);
            results.push(result);
        }
        transact(sql, &mut group).unwrap();
        group.into_iter().for_each(Write::release);
        let results: Vec<_> = results.iter_mut().map(|result| result.try_recv().unwrap().ok()).collect();
        assert_eq!(results, [Some(2), None, Some(2)]);
        let stored = sql.query("SELECT address FROM bans ORDER BY address", &[]).unwrap();
        assert_eq!(stored.iter().map(|row| row.text(0).unwrap()).collect::<String>(), "abde");
    }

    #[test]
    fn a_failing_job_is_undone_alone_on_sqlite() {
        a_failing_job_is_undone_alone(&Memory);
    }

    #[cfg(feature = "postgres")]
    #[test]
    #[ignore = "needs PostgreSQL; run it through .ci/postgres"]
    fn a_failing_job_is_undone_alone_on_postgres() {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let _beside = runtime.enter();
        a_failing_job_is_undone_alone(
            &crate::store::postgres::Postgres::open(&crate::store::test_postgres()).unwrap(),
        );
    }
}
