//! Runs a batch of jobs in one round trip to PostgreSQL.

use std::borrow::Cow;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio_postgres::error::SqlState;

use super::pipeline::{Answer, BorrowedStatement, Pipeline};
use crate::db::engine::{
    Append, Connection, Job, JobResult, QueueKind, fenced_error, find_head, probe,
};
use crate::db::sql::{Rows, sql};
use crate::db::{DbError, Result};

/// Appends to any number of logs in one statement.
///
/// If a writer is fenced, it divides by zero on purpose. That aborts the transaction, including the
/// statements that have already been sent behind it. `FOR SHARE` keeps each epoch from rising until
/// the commit. The version cannot change either, since an epoch has one writer with one job at a time.
static APPEND: Cow<str> = Cow::Borrowed(concat!(
    "WITH held AS (
        SELECT job.* FROM unnest($1::BIGINT[], $2::BIGINT[], $3::BIGINT[], $4::BIGINT[], $5::BYTEA[])
        AS job (id, epoch, version, count, steps), LATERAL (",
    find_head!("job.id", "job.epoch", "job.version"),
    " FOR SHARE) AS head
    ), added AS (INSERT INTO log (room, version, steps) SELECT id, version + count, steps FROM held WHERE count > 0)
    SELECT 1 / CAST(COUNT(*) = cardinality($1) AS INTEGER) FROM held"
));

/// The parameters of [`APPEND`]. Each array has an entry for each log.
#[derive(Default)]
struct Appends<'a> {
    ids: Vec<i64>,
    epochs: Vec<i64>,
    versions: Vec<i64>,
    counts: Vec<i64>,
    steps: Vec<&'a [u8]>,
}

impl<'a> Appends<'a> {
    fn of(jobs: &'a [Job]) -> Self {
        let mut appends = Self::default();
        for Append { head, count, steps } in jobs.iter().filter_map(|job| job.append.as_ref()) {
            appends.ids.push(head.id);
            appends.epochs.push(head.epoch);
            appends.versions.push(head.version as i64);
            appends.counts.push(*count as i64);
            appends.steps.push(steps);
        }
        appends
    }

    /// The call of [`APPEND`], or `None` if there is nothing to append.
    fn call(&self) -> Option<BorrowedStatement<'_>> {
        if self.ids.is_empty() {
            return None;
        }
        Some(BorrowedStatement {
            text: &APPEND,
            params: vec![
                &self.ids,
                &self.epochs,
                &self.versions,
                &self.counts,
                &self.steps,
            ],
        })
    }
}

/// A connection that runs jobs.
pub(super) struct JobRunner {
    pub pipeline: Pipeline,
    pub purpose: QueueKind,
}

impl Connection for JobRunner {
    fn run(&mut self, jobs: Vec<Job>) -> BoxFuture<'_, Result<Vec<JobResult>>> {
        async move {
            if self.purpose.writes() {
                self.commit(&jobs).await
            } else {
                self.read(&jobs).await
            }
        }
        .boxed()
    }

    fn is_broken(&self) -> bool {
        self.pipeline.is_broken()
    }
}

impl JobRunner {
    async fn read(&mut self, jobs: &[Job]) -> Result<Vec<JobResult>> {
        let batch: Vec<_> = statement_calls(jobs).collect();
        let answers = self.pipeline.send_batch(&batch).await?;
        Ok(group_by_job(jobs, answers))
    }

    /// Commits the jobs that succeed. A savepoint costs more than a job, so the first attempt has none.
    async fn commit(&mut self, jobs: &[Job]) -> Result<Vec<JobResult>> {
        let appends = Appends::of(jobs);
        let begin = sql!("BEGIN");
        let commit = sql!("COMMIT");
        // Ordinary moves only append. That is a single statement, which is a transaction by itself.
        let needs_transaction = jobs.iter().any(|job| !job.statements.is_empty());

        let mut batch = Vec::new();
        if needs_transaction {
            batch.push(BorrowedStatement::from(&begin));
        }
        batch.extend(appends.call());
        let first_statement = batch.len();
        if needs_transaction {
            batch.extend(statement_calls(jobs));
            batch.push(BorrowedStatement::from(&commit));
        }

        let mut answers = self.pipeline.send_batch(&batch).await?;
        let commit_answer = if needs_transaction {
            answers.pop()
        } else {
            None
        };
        if answers.iter().any(Result::is_err) {
            return self.retry_with_savepoints(jobs).await;
        }
        if let Some(Err(error)) = commit_answer {
            return Err(error.into());
        }
        Ok(group_by_job(jobs, answers.split_off(first_statement)))
    }

    /// Runs the jobs again, still in one round trip, and rolls back each one that fails.
    async fn retry_with_savepoints(&mut self, jobs: &[Job]) -> Result<Vec<JobResult>> {
        let begin = sql!("BEGIN");
        let save = sql!("SAVEPOINT job");
        let release = sql!("RELEASE job");
        let undo = sql!("ROLLBACK TO job");
        // These are sent before the job's outcome is known, so they must suit both. After a failure,
        // the first two fail too, and the third undoes the job. After a success, the first keeps the
        // job, and the third only returns to the empty savepoint that the second has made.
        let after_each_job = [&release, &save, &undo, &release];
        // If the database accepts no writes at all, the probe fails the batch instead of each job.
        let closing = [probe(), sql!("COMMIT")];
        let appends: Vec<_> = jobs.chunks(1).map(Appends::of).collect();

        let mut batch = vec![BorrowedStatement::from(&begin)];
        for (job, append) in jobs.iter().zip(&appends) {
            batch.push(BorrowedStatement::from(&save));
            batch.extend(append.call());
            batch.extend(job.statements.iter().map(BorrowedStatement::from));
            batch.extend(after_each_job.map(BorrowedStatement::from));
        }
        batch.extend(closing.iter().map(BorrowedStatement::from));

        let answers = &mut self.pipeline.send_batch(&batch).await?.into_iter();
        // The first answer is that of BEGIN.
        take_answers(answers, 1)?;
        let mut results = Vec::new();
        for job in jobs {
            let saved_and_appended = take_answers(answers, 1 + usize::from(job.append.is_some()));
            let rows = take_answers(answers, job.statements.len());
            let released = take_answers(answers, after_each_job.len());
            results.push(match (saved_and_appended, rows, released) {
                (Ok(_), Ok(rows), Ok(_)) => Ok(rows),
                (Err(error), _, _) | (_, Err(error), _) | (_, _, Err(error)) => Err(error),
            });
        }
        take_answers(answers, closing.len())?;
        Ok(results)
    }
}

fn statement_calls(jobs: &[Job]) -> impl Iterator<Item = BorrowedStatement<'_>> {
    jobs.iter()
        .flat_map(|job| &job.statements)
        .map(BorrowedStatement::from)
}

/// Gives each job the answers to its statements.
fn group_by_job(jobs: &[Job], answers: Vec<Answer>) -> Vec<JobResult> {
    let answers = &mut answers.into_iter();
    jobs.iter()
        .map(|job| take_answers(answers, job.statements.len()))
        .collect()
}

/// Returns the rows of the next `count` answers, or their first error. It always consumes all of
/// them, so that the next job starts at its own answers.
fn take_answers(answers: &mut impl Iterator<Item = Answer>, count: usize) -> Result<Vec<Rows>> {
    let taken: Vec<_> = answers.take(count).collect();
    let rows: Result<Vec<Rows>, _> = taken.into_iter().collect();
    rows.map_err(|error| match error.code() {
        Some(&SqlState::DIVISION_BY_ZERO) => fenced_error(),
        _ => DbError::from(error),
    })
}
