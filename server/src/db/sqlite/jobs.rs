//! Many jobs in one SQLite transaction.

use rusqlite::Connection;

use super::statements::query;
use crate::db::Result;
use crate::db::engine::{Append, Done, Job, Purpose, fenced, find_head, probe};
use crate::db::sql::sql;

pub(super) fn run(connection: &Connection, purpose: Purpose, jobs: &[Job]) -> Result<Vec<Done>> {
    if !purpose.writes() {
        return Ok(jobs.iter().map(|job| run_one(connection, job)).collect());
    }
    commit(connection, jobs).inspect_err(|_| roll_back(connection))
}

fn commit(connection: &Connection, jobs: &[Job]) -> Result<Vec<Done>> {
    query(connection, &sql!("BEGIN IMMEDIATE"))?;
    let together: Result<Vec<_>> = jobs
        .iter()
        .map(|job| run_one(connection, job).map(Ok))
        .collect();
    let done = together.or_else(|_| run_apart(connection, jobs))?;
    query(connection, &sql!("COMMIT"))?;
    Ok(done)
}

/// Starts over, and undoes each job that fails. A savepoint costs as much as a job, so they are used
/// only after a failure.
fn run_apart(connection: &Connection, jobs: &[Job]) -> Result<Vec<Done>> {
    roll_back(connection);
    connection.execute_batch("BEGIN IMMEDIATE")?;
    query(connection, &probe())?;
    let alone = |job| {
        connection.execute_batch("SAVEPOINT job")?;
        let done = run_one(connection, job);
        connection.execute_batch(if done.is_ok() {
            "RELEASE job"
        } else {
            "ROLLBACK TO job; RELEASE job"
        })?;
        Ok(done)
    };
    jobs.iter().map(alone).collect()
}

/// SQLite has rolled back by itself if the disk is full, and then refuses to do so again.
fn roll_back(connection: &Connection) {
    _ = connection.execute_batch("ROLLBACK");
}

fn run_one(connection: &Connection, job: &Job) -> Done {
    job.append
        .iter()
        .try_for_each(|steps| append(connection, steps))?;
    job.statements
        .iter()
        .map(|statement| query(connection, statement))
        .collect()
}

fn append(connection: &Connection, Append { head, count, steps }: &Append) -> Result<()> {
    let version = head.version as i64;
    if !connection
        .prepare_cached(find_head!("?1", "?2", "?3"))?
        .exists((head.id, head.epoch, version))?
    {
        return Err(fenced());
    }
    if *count > 0 {
        let mut insert =
            connection.prepare_cached("INSERT INTO log (room, version, steps) VALUES (?, ?, ?)")?;
        insert.execute((head.id, version + *count as i64, steps))?;
    }
    Ok(())
}
