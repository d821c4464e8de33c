//! The interface that SQLite and PostgreSQL both implement, and the jobs that are sent through it.

use futures_util::future::BoxFuture;

use super::sql::{Dialect, Rows, Statement, Value, sql};
use super::{DbError, Result, unix_ms};

/// A database that connections can be opened to.
pub(crate) trait Database: Send + Sync {
    fn dialect(&self) -> Dialect;
    fn connect(&self, purpose: QueueKind) -> BoxFuture<'_, Result<Box<dyn Connection>>>;

    /// `None` unless the database is on a disk of this machine.
    fn disk_usage(&self) -> Option<DiskUsage> {
        None
    }
}

/// The space on the database's disk, in bytes.
#[derive(Clone, Copy)]
pub(crate) struct DiskUsage {
    pub free: u64,
    pub total: u64,
}

/// An open connection. Each queue has one.
pub(crate) trait Connection: Send {
    /// Runs a batch of jobs in one round trip, and in one transaction if the connection writes.
    ///
    /// A job that fails is rolled back without affecting the others. If the whole call fails, the
    /// batch may or may not have been committed.
    fn run(&mut self, jobs: Vec<Job>) -> BoxFuture<'_, Result<Vec<JobResult>>>;

    /// Whether the other end is known to have gone.
    fn is_broken(&self) -> bool {
        false
    }
}

/// A kind of work. Each has its own queue and connection, so that none waits for another. The
/// exception is SQLite, which allows one writer, so that all writes share the queue of `Moves`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum QueueKind {
    /// The commits of running actors.
    Moves,
    /// Other writes that a caller waits for, such as claims, new rooms and bans.
    Background,
    /// Renewing this node's lease in a cluster.
    Lease,
    /// Background writes, such as deleting old history.
    Retention,
    /// The reads that a player needs in order to reach a room.
    Loads,
    /// All other reads: lists, scores and replays.
    Lists,
}

impl QueueKind {
    pub fn writes(self) -> bool {
        matches!(
            self,
            Self::Moves | Self::Background | Self::Lease | Self::Retention
        )
    }

    /// Whether the store is unhealthy while this work fails or is late.
    pub fn is_needed_to_play(self) -> bool {
        !matches!(self, Self::Retention | Self::Lists)
    }
}

/// One caller's statements, which succeed or fail together.
///
/// They are all sent before any result is read, so a statement's parameters cannot come from the
/// rows of an earlier one. It does see what the earlier ones wrote.
#[derive(Clone, Debug)]
pub(crate) struct Job {
    /// Runs before the statements. If the log does not end where it expects, the job fails.
    pub append: Option<Append>,
    pub statements: Vec<Statement>,
    /// Asks a SQLite file to empty its write-ahead log after the commit. The job's result is then
    /// the row of `PRAGMA wal_checkpoint`.
    pub truncates_wal: bool,
}

/// The rows of each of a job's statements.
pub(crate) type JobResult = Result<Vec<Rows>>;

impl Job {
    pub fn new(statements: impl Into<Vec<Statement>>) -> Self {
        Self {
            append: None,
            statements: statements.into(),
            truncates_wal: false,
        }
    }

    /// The approximate size of what it sends.
    pub fn bytes(&self) -> usize {
        let params = self
            .statements
            .iter()
            .flat_map(|statement| &statement.params);
        let param_bytes: usize = params.map(Value::bytes).sum();
        let step_bytes = self.append.as_ref().map_or(0, |append| append.steps.len());
        param_bytes + step_bytes
    }
}

/// The end of a log, as its writer believes it to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Head {
    /// Identifies the log.
    pub id: i64,
    /// Rises whenever the log's previous writer must stop.
    pub epoch: i64,
    /// The number of the last step.
    pub version: u64,
}

/// Steps to add to a log. Unless the log ends at `head`, the writer is fenced: its write is refused.
#[derive(Clone, Debug)]
pub(crate) struct Append {
    pub head: Head,
    /// The number of steps. If it is 0, the head is checked and nothing is added.
    pub count: u64,
    /// The steps, encoded as one list.
    pub steps: Vec<u8>,
}

/// Expands to a query that returns a row if a log ends at the given head. The arguments are SQL
/// expressions. A log without steps, because it is new or was trimmed, ends at its checkpoint.
///
/// It is a macro so that both engines can build a constant text from it with `concat!`.
#[rustfmt::skip]
macro_rules! find_head {
    ($id:literal, $epoch:literal, $version:literal) => {
        concat!(
            "SELECT 1 FROM heads WHERE room = ", $id, " AND epoch = ", $epoch,
            " AND ", $version, " = COALESCE(",
            "(SELECT MAX(version) FROM log WHERE room = ", $id, "), ",
            "(SELECT MAX(version) FROM checkpoints WHERE room = ", $id, "))",
        )
    };
}
pub(super) use find_head;

pub(super) fn fenced_error() -> DbError {
    DbError::Failed("the log has another writer, or does not end where this one left it".to_owned())
}

/// A small write, which tests whether the database accepts writes.
pub(super) fn probe() -> Statement {
    sql!("UPDATE server SET probed_at = $1", unix_ms())
}
