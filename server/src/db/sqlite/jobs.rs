//! Runs a batch of jobs on a SQLite connection, in one transaction if they write.

use rusqlite::Connection;

use super::statements::ColumnCache;
use crate::db::Result;
use crate::db::engine::{Append, Job, JobResult, QueueKind, fenced_error, find_head, probe};
use crate::db::sql::{Rows, Statement, sql};

/// A connection that runs jobs. All of its methods block.
pub(super) struct JobRunner {
    pub connection: Connection,
    columns: ColumnCache,
}

impl JobRunner {
    pub fn new(connection: Connection) -> Self {
        Self {
            connection,
            columns: ColumnCache::default(),
        }
    }

    pub fn run(&mut self, purpose: QueueKind, jobs: &[Job]) -> Result<Vec<JobResult>> {
        if !purpose.writes() {
            return Ok(jobs.iter().map(|job| self.run_one(job)).collect());
        }
        let outcome = self.commit(jobs);
        if outcome.is_err() {
            self.roll_back();
        }
        outcome
    }

    /// Commits the jobs that succeed. A savepoint costs as much as a job, so the first attempt has none.
    fn commit(&mut self, jobs: &[Job]) -> Result<Vec<JobResult>> {
        self.query(&sql!("BEGIN IMMEDIATE"))?;
        let first_attempt: Result<Vec<_>> = jobs.iter().map(|job| self.run_one(job)).collect();
        let results = match first_attempt {
            Ok(rows) => rows.into_iter().map(Ok).collect(),
            Err(_) => self.retry_with_savepoints(jobs)?,
        };
        self.query(&sql!("COMMIT"))?;
        Ok(results)
    }

    /// Starts the transaction over, and rolls back each job that fails.
    fn retry_with_savepoints(&mut self, jobs: &[Job]) -> Result<Vec<JobResult>> {
        self.roll_back();
        self.connection.execute_batch("BEGIN IMMEDIATE")?;
        // If the database accepts no writes at all, this fails the batch instead of each job.
        self.query(&probe())?;
        let mut results = Vec::new();
        for job in jobs {
            self.connection.execute_batch("SAVEPOINT job")?;
            let result = self.run_one(job);
            let finish = match result {
                Ok(_) => "RELEASE job",
                Err(_) => "ROLLBACK TO job; RELEASE job",
            };
            self.connection.execute_batch(finish)?;
            results.push(result);
        }
        Ok(results)
    }

    /// Ignores errors, because SQLite rolls back by itself when the disk is full, and then refuses to
    /// do so again.
    fn roll_back(&self) {
        _ = self.connection.execute_batch("ROLLBACK");
    }

    fn run_one(&mut self, job: &Job) -> JobResult {
        if let Some(append) = &job.append {
            self.append(append)?;
        }
        job.statements
            .iter()
            .map(|statement| self.query(statement))
            .collect()
    }

    fn query(&mut self, statement: &Statement) -> Result<Rows> {
        self.columns.query(&self.connection, statement)
    }

    fn append(&self, Append { head, count, steps }: &Append) -> Result<()> {
        let version = head.version as i64;
        let mut find = self
            .connection
            .prepare_cached(find_head!("?1", "?2", "?3"))?;
        if !find.exists((head.id, head.epoch, version))? {
            return Err(fenced_error());
        }
        if *count > 0 {
            let insert = "INSERT INTO log (room, version, steps) VALUES (?, ?, ?)";
            let mut insert = self.connection.prepare_cached(insert)?;
            insert.execute((head.id, version + *count as i64, steps))?;
        }
        Ok(())
    }
}
