//! The database engine: queues of jobs, SQLite, PostgreSQL, migrations, and logs with their owners.
//!
//! It uses no types of the game. The queries on the game's tables are in `queries`.

pub(crate) mod engine;
#[cfg(test)]
pub(crate) mod faulty;
#[cfg(feature = "postgres")]
mod import;
pub(crate) mod leases;
mod location;
pub(crate) mod log;
mod name;
#[cfg(feature = "postgres")]
mod postgres;
mod queue;
mod schema;
pub(crate) mod sql;
pub(crate) mod sqlite;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::sync::watch;

pub(crate) use engine::Head;
use engine::{Database, DiskUsage, Job, JobResult, QueueKind};
#[cfg(feature = "postgres")]
pub(crate) use import::import;
pub(crate) use leases::ClaimResult;
pub(crate) use location::Location;
pub(crate) use name::LogName;
#[cfg(all(test, feature = "postgres"))]
pub(crate) use postgres::test_postgres;
pub(crate) use queue::QUERY_TIMEOUT;
use queue::{DbQueue, FailingQueues};
use sql::{Dialect, Rows, Statement, sql};
pub(crate) use sqlite::backup;

use crate::errors;
use crate::metrics::Metrics;
use crate::util::clock::unix_ms;

/// Free pages inside a SQLite file count as free space up to this multiple of the disk's own.
const MAX_REUSABLE_PER_FREE_BYTE: u64 = 15;
/// How often a failing queue is tried again.
const PROBE_INTERVAL: Duration = Duration::from_millis(500);

pub(crate) type Result<T, E = DbError> = std::result::Result<T, E>;

/// Why a database cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum DbError {
    #[error("another server is using it")]
    InUse,
    #[error("it is not a Sweepers database")]
    Foreign,
    #[error(
        "it has format {found}, and this server knows formats up to {known}; upgrade the server"
    )]
    Newer { found: usize, known: usize },
    #[error("it is damaged ({0}); restore a backup")]
    Damaged(String),
    #[error("{0}")]
    Failed(String),
    #[error("it is too far behind to take more")]
    Overloaded,
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// The cause goes to the log, not to the client.
impl From<DbError> for tonic::Status {
    fn from(error: DbError) -> Self {
        match error {
            DbError::Overloaded => errors::overloaded(),
            DbError::InUse
            | DbError::Foreign
            | DbError::Newer { .. }
            | DbError::Damaged(_)
            | DbError::Failed(_)
            | DbError::Io(_) => {
                tracing::warn!(%error, "a call to the store failed");
                errors::store_down()
            }
        }
    }
}

/// An open database, with a queue for each [`QueueKind`].
pub(crate) struct Db {
    moves: DbQueue,
    background: DbQueue,
    lease: DbQueue,
    retention: DbQueue,
    loads: DbQueue,
    lists: DbQueue,
    /// Only the queues keep the database open, so that closing them unlocks a SQLite file.
    database: Weak<dyn Database>,
    pub dialect: Dialect,
    failing: watch::Receiver<FailingQueues>,
    /// Random bytes that were generated with the database. All nodes of a cluster share them.
    secret: Vec<u8>,
}

/// Opening, closing and health.
impl Db {
    /// Opens the database that `location` names, and creates or upgrades its tables.
    pub async fn open(location: &str, metrics: Arc<Metrics>) -> Result<Self> {
        let database: Arc<dyn Database> = match Location::of(location)? {
            Location::Memory => Arc::new(sqlite::Memory::new()?),
            Location::File(path) => {
                let path = path.to_owned();
                Arc::new(off_thread(move || sqlite::SqliteFile::open(&path)).await?)
            }
            #[cfg(feature = "postgres")]
            Location::Postgres => Arc::new(postgres::Postgres::open(location).await?),
            #[cfg(not(feature = "postgres"))]
            Location::Postgres => {
                return Err(DbError::Failed(
                    "this server was built without the feature `postgres`".to_owned(),
                ));
            }
        };
        Self::start(database, metrics).await
    }

    /// Starts the queues, and reads the secret.
    async fn start(database: Arc<dyn Database>, metrics: Arc<Metrics>) -> Result<Self> {
        let (failing_sender, failing) = watch::channel(FailingQueues::new());
        let dialect = database.dialect();
        let start_queue = |purpose| {
            DbQueue::start(
                database.clone(),
                purpose,
                failing_sender.clone(),
                metrics.clone(),
            )
        };
        let moves = start_queue(QueueKind::Moves);
        let loads = start_queue(QueueKind::Loads);
        let lists = start_queue(QueueKind::Lists);
        let [background, lease, retention] = match dialect {
            // SQLite allows one writer at a time, so all writes share a queue.
            Dialect::Sqlite => [moves.clone(), moves.clone(), moves.clone()],
            Dialect::Postgres => [
                QueueKind::Background,
                QueueKind::Lease,
                QueueKind::Retention,
            ]
            .map(start_queue),
        };
        let find_secret = Job::new([sql!("SELECT secret FROM server")]);
        let rows = last_rows(loads.submit(find_secret).await)?;
        let secret = rows.first().ok_or(DbError::Foreign)?.blob("secret")?;
        Ok(Self {
            moves,
            background,
            lease,
            retention,
            loads,
            lists,
            database: Arc::downgrade(&database),
            dialect,
            failing,
            secret: secret.to_vec(),
        })
    }

    /// Finishes the queued jobs, and closes all connections.
    pub async fn close(&self) {
        for queue in [
            &self.lists,
            &self.loads,
            &self.background,
            &self.moves,
            &self.lease,
            &self.retention,
        ] {
            queue.close().await;
        }
    }

    pub fn secret(&self) -> &[u8] {
        &self.secret
    }

    /// Whether every queue that play depends on completes its batches in time.
    pub fn is_healthy(&self) -> bool {
        self.failing.borrow().is_empty()
    }

    /// Whether the commits of running actors complete in time.
    pub fn is_committing_moves(&self) -> bool {
        !self.failing.borrow().contains(&QueueKind::Moves)
    }

    /// Waits until [`Db::is_healthy`] returns `wanted`.
    pub async fn wait_for_health(&self, wanted: bool) {
        let mut failing = self.failing.clone();
        let is_closed = failing
            .wait_for(|queues| queues.is_empty() == wanted)
            .await
            .is_err();
        if is_closed {
            // The health of a closed database never changes.
            std::future::pending().await
        }
    }

    /// How long the oldest commit, claim or load has been waiting.
    pub fn backlog(&self) -> Duration {
        let ages = [&self.moves, &self.background, &self.loads].map(|queue| queue.backlog.age());
        ages.into_iter().max().unwrap_or_default()
    }

    /// Sends a small write through the queue of moves, and waits for it.
    #[cfg(test)]
    pub async fn probe(&self) {
        _ = self.moves.submit(Job::new([engine::probe()])).await;
    }

    /// Sends small jobs to the failing queues, so that their recovery is noticed even without
    /// traffic. It never returns.
    pub async fn keep_probing(&self) {
        loop {
            self.wait_for_health(false).await;
            tokio::time::sleep(PROBE_INTERVAL).await;
            let failing = self.failing.borrow().clone();
            let probes = failing.into_iter().map(|purpose| match purpose {
                QueueKind::Moves => self.moves.submit(Job::new([engine::probe()])),
                QueueKind::Background => self.background.submit(Job::new([engine::probe()])),
                // The next renewal tests writing. A write here could make it wait for a lock.
                QueueKind::Lease => self.lease.submit(Job::new([sql!("SELECT 1")])),
                QueueKind::Loads | QueueKind::Lists | QueueKind::Retention => {
                    self.loads.submit(Job::new([sql!("SELECT 1")]))
                }
            });
            futures_util::future::join_all(probes).await;
        }
    }
}

/// Reads and writes. Unless it says otherwise, each fails at once if its queue is overloaded.
impl Db {
    /// Commits `statements` together, and returns the rows of the last.
    pub async fn write(&self, statements: impl Into<Vec<Statement>>) -> Result<Rows> {
        last_rows(self.background.try_submit(Job::new(statements)).await)
    }

    /// Commits statements that no player is waiting for, and returns the rows of each. An empty list
    /// is not sent.
    pub async fn write_background(&self, statements: Vec<Statement>) -> Result<Vec<Rows>> {
        if statements.is_empty() {
            return Ok(Vec::new());
        }
        self.retention.try_submit(Job::new(statements)).await
    }

    /// Runs a read that somebody needs in order to play.
    pub async fn look_up(&self, statement: Statement) -> Result<Rows> {
        last_rows(self.loads.try_submit(Job::new([statement])).await)
    }

    /// Fails if [`Db::look_up`] would be refused now.
    pub fn admit_look_ups(&self) -> Result<()> {
        self.loads.admit()
    }

    /// Runs reads for a request that has passed [`Db::admit_look_ups`], and returns the rows of each.
    /// They are queued even under overload.
    pub async fn look_up_admitted(&self, statements: Vec<Statement>) -> Result<Vec<Rows>> {
        self.loads.submit(Job::new(statements)).await
    }

    /// Runs a read that play does not depend on.
    pub async fn list(&self, statement: Statement) -> Result<Rows> {
        last_rows(self.list_many(vec![statement]).await)
    }

    /// Runs several such reads in order, in one round trip, and returns the rows of each.
    pub async fn list_many(&self, statements: Vec<Statement>) -> Result<Vec<Rows>> {
        self.lists.try_submit(Job::new(statements)).await
    }

    /// Like [`Db::list_many`], with a result that a pattern can take apart.
    pub async fn list_array<const N: usize>(
        &self,
        statements: [Statement; N],
    ) -> Result<[Rows; N]> {
        let mut results = self.list_many(statements.into()).await?.into_iter();
        Ok(std::array::from_fn(|_| results.next().unwrap_or_default()))
    }
}

/// Disk space.
impl Db {
    /// Copies SQLite's write-ahead log into the database file and empties it, so that neither holds
    /// deleted data. Returns false if a reader prevented that.
    pub async fn truncate_wal(&self) -> Result<bool> {
        if matches!(self.dialect, Dialect::Postgres) {
            return Ok(true);
        }
        let job = Job {
            truncates_wal: true,
            ..Job::new([])
        };
        let rows = last_rows(self.retention.try_submit(job).await)?;
        match rows.first() {
            Some(row) => Ok(!row.bool("busy")?),
            // A database in memory has no such log.
            None => Ok(true),
        }
    }

    /// The space on the disk, or `None` unless the database is a file. The file never shrinks, so the
    /// free pages inside it count as free.
    pub async fn disk_usage(&self) -> Option<DiskUsage> {
        let disk = self.database.upgrade()?.disk_usage()?;
        let query = "SELECT freelist_count * page_size AS bytes
            FROM pragma_freelist_count(), pragma_page_size()";
        let rows = self.list(sql!(query)).await.ok()?;
        let reusable: u64 = rows.first()?.int("bytes").ok()?;
        // Every write goes through the write-ahead log, which cannot use those pages and needs real space.
        let reusable = reusable.min(disk.free * MAX_REUSABLE_PER_FREE_BYTE);
        Some(DiskUsage {
            free: disk.free + reusable,
            ..disk
        })
    }

    /// The size of the database in bytes.
    pub async fn size(&self) -> Result<u64> {
        let query = match self.dialect {
            Dialect::Sqlite => {
                "SELECT page_count * page_size AS bytes FROM pragma_page_count(), pragma_page_size()"
            }
            Dialect::Postgres => "SELECT pg_database_size(current_database()) AS bytes",
        };
        let rows = self.list(sql!(query)).await?;
        rows.first().map_or(Ok(0), |row| row.int("bytes"))
    }
}

/// The rows of a job's last statement.
fn last_rows(result: JobResult) -> Result<Rows> {
    Ok(result?.pop().unwrap_or_default())
}

/// Runs blocking or CPU-heavy work on another thread, so that it does not hold up async tasks.
pub(crate) async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| DbError::Failed(error.to_string()))?
}
