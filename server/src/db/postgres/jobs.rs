//! Many jobs in one round trip to PostgreSQL.

use std::borrow::Cow;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio_postgres::error::SqlState;

use super::pipeline::{Answer, Call, Pipeline};
use crate::db::engine::{Append, Connection, Done, Job, Purpose, fenced, find_head, probe};
use crate::db::sql::{Rows, sql};
use crate::db::{DbError, Result};

/// Appends to any number of logs, or divides by zero if one is fenced, which undoes all that follows
/// in the transaction. The lock keeps an epoch from rising until then. An epoch has one writer, with
/// one job at a time, so the version cannot move either.
static APPEND: Cow<str> = Cow::Borrowed(concat!(
    "WITH held AS (
        SELECT job.* FROM unnest($1::BIGINT[], $2::BIGINT[], $3::BIGINT[], $4::BIGINT[], $5::BYTEA[])
        AS job (id, epoch, version, count, steps), LATERAL (",
    find_head!("job.id", "job.epoch", "job.version"),
    " FOR SHARE) AS head
    ), added AS (INSERT INTO log (room, version, steps) SELECT id, version + count, steps FROM held WHERE count > 0)
    SELECT 1 / CAST(COUNT(*) = cardinality($1) AS INTEGER) FROM held"
));

/// The parameters of [`APPEND`].
#[derive(Default)]
struct Appends<'a> {
    numbers: [Vec<i64>; 4],
    steps: Vec<&'a [u8]>,
}

impl<'a> Appends<'a> {
    fn of(jobs: &'a [Job]) -> Self {
        let mut appends = Self::default();
        for Append { head, count, steps } in jobs.iter().flat_map(|job| &job.append) {
            let numbers = [head.id, head.epoch, head.version as i64, *count as i64];
            appends
                .numbers
                .iter_mut()
                .zip(numbers)
                .for_each(|(column, number)| column.push(number));
            appends.steps.push(steps);
        }
        appends
    }

    fn call(&self) -> Option<Call<'_>> {
        let [ids, epochs, versions, counts] = &self.numbers;
        (!ids.is_empty()).then(|| Call {
            text: &APPEND,
            params: vec![ids, epochs, versions, counts, &self.steps],
        })
    }
}

pub(super) struct Runner {
    pub pipeline: Pipeline,
    pub purpose: Purpose,
}

impl Connection for Runner {
    fn run(&mut self, jobs: Vec<Job>) -> BoxFuture<'_, Result<Vec<Done>>> {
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

impl Runner {
    async fn read(&mut self, jobs: &[Job]) -> Result<Vec<Done>> {
        let calls: Vec<_> = calls(jobs).collect();
        Ok(deal_out(jobs, self.pipeline.fly(&calls).await?))
    }

    async fn commit(&mut self, jobs: &[Job]) -> Result<Vec<Done>> {
        let (appends, begin, commit) = (Appends::of(jobs), sql!("BEGIN"), sql!("COMMIT"));
        let mut flight: Vec<_> = appends.call().into_iter().collect();
        // Plain moves are that one statement, which is a transaction by itself.
        let is_plain = calls(jobs).next().is_none();
        if !is_plain {
            flight.insert(0, Call::from(&begin));
        }
        let own_calls = flight.len();
        flight.extend(calls(jobs).chain((!is_plain).then(|| Call::from(&commit))));

        let mut answers = self.pipeline.fly(&flight).await?;
        let committed = answers.pop_if(|_| !is_plain);
        if answers.iter().any(Result::is_err) {
            return self.commit_apart(jobs).await;
        }
        committed.transpose()?;
        Ok(deal_out(jobs, answers.split_off(own_calls)))
    }

    /// Commits the jobs that succeed. Savepoints cost more than jobs, so they are used only after a failure.
    async fn commit_apart(&mut self, jobs: &[Job]) -> Result<Vec<Done>> {
        let (begin, closing) = (sql!("BEGIN"), [probe(), sql!("COMMIT")]);
        let (save, release, undo) = (
            sql!("SAVEPOINT job"),
            sql!("RELEASE job"),
            sql!("ROLLBACK TO job"),
        );
        // After a job that failed, the first two fail too, and the third undoes it. After any other,
        // the third has nothing to undo.
        let after_each = [&release, &save, &undo, &release];
        let appends: Vec<_> = jobs.chunks(1).map(Appends::of).collect();
        let mut flight = vec![Call::from(&begin)];
        for (job, append) in jobs.iter().zip(&appends) {
            flight.extend([Call::from(&save)].into_iter().chain(append.call()));
            flight.extend(job.statements.iter().chain(after_each).map(Call::from));
        }
        flight.extend(closing.iter().map(Call::from));

        let answers = &mut self.pipeline.fly(&flight).await?.into_iter();
        take(answers, 1)?;
        let mut done = Vec::new();
        for job in jobs {
            let appended = take(answers, 1 + job.append.iter().len());
            let (ran, kept) = (
                take(answers, job.statements.len()),
                take(answers, after_each.len()),
            );
            done.push(appended.and(ran).and_then(|rows| kept.map(|_| rows)));
        }
        take(answers, closing.len()).map(|_| done)
    }
}

fn calls(jobs: &[Job]) -> impl Iterator<Item = Call<'_>> {
    jobs.iter().flat_map(|job| &job.statements).map(Call::from)
}

/// Gives each job the answers to its statements.
fn deal_out(jobs: &[Job], answers: Vec<Answer>) -> Vec<Done> {
    let answers = &mut answers.into_iter();
    jobs.iter()
        .map(|job| take(answers, job.statements.len()))
        .collect()
}

/// Takes all of the next `count` answers, even after an error.
fn take(answers: &mut impl Iterator<Item = Answer>, count: usize) -> Result<Vec<Rows>> {
    let taken: Vec<_> = answers.take(count).collect();
    taken
        .into_iter()
        .collect::<Result<_, _>>()
        .map_err(|error| match error.code() {
            Some(&SqlState::DIVISION_BY_ZERO) => fenced(),
            _ => DbError::from(error),
        })
}
