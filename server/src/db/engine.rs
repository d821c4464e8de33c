//! The little that the store needs of a database.

use futures_util::future::BoxFuture;

use super::sql::{Dialect, Rows, Statement, sql};
use super::{DbError, Result, unix_ms};

/// A place that connections can be made to.
pub(crate) trait Database: Send + Sync {
    fn dialect(&self) -> Dialect;
    fn connect(&self, purpose: Purpose) -> BoxFuture<'_, Result<Box<dyn Connection>>>;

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

pub(crate) trait Connection: Send {
    /// Does all `jobs` in one round trip, and if they write, in one transaction. A job that fails
    /// is undone alone. After an error for the whole, they may or may not have been committed.
    fn run(&mut self, jobs: Vec<Job>) -> BoxFuture<'_, Result<Vec<Done>>>;

    /// Whether the other end is known to have gone.
    fn is_broken(&self) -> bool {
        false
    }
}

/// What a connection is for. Each has its own, so that none waits for another, but SQLite has one writer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Purpose {
    /// The commits of running actors.
    Moves,
    /// Claims, new rooms and bans.
    Chores,
    Lease,
    Retention,
    /// The reads that it takes to reach a room.
    Loads,
    /// All other reads: lists, scores and replays.
    Lists,
}

impl Purpose {
    pub fn writes(self) -> bool {
        matches!(
            self,
            Self::Moves | Self::Chores | Self::Lease | Self::Retention
        )
    }

    /// Whether the store is unhealthy while this work fails or is late.
    pub fn is_needed_to_play(self) -> bool {
        !matches!(self, Self::Retention | Self::Lists)
    }
}

/// One caller's part of a flight. No statement can depend on the rows of another, except in SQL.
#[derive(Clone, Debug)]
pub(crate) struct Job {
    /// Comes first. If it is fenced, the job fails.
    pub append: Option<Append>,
    pub statements: Vec<Statement>,
    /// Asks a SQLite file for a full checkpoint after the commit, and gets that pragma's row.
    pub empties_log: bool,
}

/// The rows of each of a job's statements.
pub(crate) type Done = Result<Vec<Rows>>;

impl Job {
    pub fn new(statements: impl Into<Vec<Statement>>) -> Self {
        Self {
            append: None,
            statements: statements.into(),
            empties_log: false,
        }
    }

    /// About how much it sends.
    pub fn bytes(&self) -> usize {
        let params = self
            .statements
            .iter()
            .flat_map(|statement| &statement.params);
        params.map(|value| value.bytes()).sum::<usize>()
            + self.append.as_ref().map_or(0, |it| it.steps.len())
    }
}

/// The end of a log, as its writer believes it to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Head {
    pub id: i64,
    pub epoch: i64,
    pub version: u64,
}

/// Steps for a log, which is fenced unless it ends at `head`.
#[derive(Clone, Debug)]
pub(crate) struct Append {
    pub head: Head,
    /// With none, only the head is checked.
    pub count: u64,
    pub steps: Vec<u8>,
}

/// Finds one row if a log ends at this head. One that is new, or that retention has emptied, ends
/// at its checkpoint.
macro_rules! find_head {
    ($id:literal, $epoch:literal, $version:literal) => {
        concat!(
            concat!(
                "SELECT 1 FROM heads WHERE room = ",
                $id,
                " AND epoch = ",
                $epoch,
                " AND ",
                $version
            ),
            concat!(
                " = COALESCE((SELECT MAX(version) FROM log WHERE room = ",
                $id,
                "),"
            ),
            concat!(
                " (SELECT MAX(version) FROM checkpoints WHERE room = ",
                $id,
                "))"
            ),
        )
    };
}
pub(super) use find_head;

pub(super) fn fenced() -> DbError {
    DbError::Failed("the log has another writer, or does not end where this one left it".to_owned())
}

/// A small write, which shows whether the database takes any.
pub(super) fn probe() -> Statement {
    sql!("UPDATE server SET probed_at = $1", unix_ms())
}
