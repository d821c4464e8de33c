//! The database engine: queues of jobs, SQLite, PostgreSQL, migrations, and logs with their owners.
//!
//! It knows no game. The game's own tables are in `queries`.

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
use engine::{Database, DiskUsage, Done, Job, Purpose};
#[cfg(feature = "postgres")]
pub(crate) use import::import;
pub(crate) use leases::ClaimResult;
pub(crate) use location::Location;
pub(crate) use name::LogName;
#[cfg(all(test, feature = "postgres"))]
pub(crate) use postgres::test_postgres;
pub(crate) use queue::QUERY_TIMEOUT;
use queue::{DbQueue, Troubled};
use sql::{Dialect, Rows, Statement, sql};
pub(crate) use sqlite::backup;

use crate::clock::unix_ms;
use crate::errors;
use crate::metrics::Metrics;

const REUSABLE_PER_FREE_BYTE: u64 = 15;
const PROBE_EVERY: Duration = Duration::from_millis(500);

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
        if matches!(error, DbError::Overloaded) {
            return errors::overloaded();
        }
        tracing::warn!(%error, "a call to the store failed");
        errors::store_down()
    }
}

/// It has a lane for each [`Purpose`].
pub(crate) struct Db {
    moves: DbQueue,
    pub chores: DbQueue,
    lease: DbQueue,
    pub retention: DbQueue,
    pub loads: DbQueue,
    pub lists: DbQueue,
    /// The lanes keep it open. Once they are closed, it must let go of its file.
    database: Weak<dyn Database>,
    pub dialect: Dialect,
    troubled: watch::Receiver<Troubled>,
    /// The random bytes that were made with the database. Every node of a cluster has the same.
    secret: Vec<u8>,
}

impl Db {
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
        Self::on(database, metrics).await
    }

    async fn on(database: Arc<dyn Database>, metrics: Arc<Metrics>) -> Result<Self> {
        let ((health, troubled), dialect) = (watch::channel(Troubled::new()), database.dialect());
        let lane =
            |purpose| DbQueue::start(database.clone(), purpose, health.clone(), metrics.clone());
        let (moves, loads, lists) = (
            lane(Purpose::Moves),
            lane(Purpose::Loads),
            lane(Purpose::Lists),
        );
        let [chores, lease, retention] = match dialect {
            // It has one writer at a time.
            Dialect::Sqlite => [moves.clone(), moves.clone(), moves.clone()],
            Dialect::Postgres => [Purpose::Chores, Purpose::Lease, Purpose::Retention].map(lane),
        };
        let secret = last(
            loads
                .submit(Job::new([sql!("SELECT secret FROM server")]))
                .await,
        )?;
        let secret = secret.first().ok_or(DbError::Foreign)?.blob(0)?.to_vec();
        let database = Arc::downgrade(&database);
        Ok(Self {
            moves,
            chores,
            lease,
            retention,
            loads,
            lists,
            database,
            dialect,
            troubled,
            secret,
        })
    }

    pub fn secret(&self) -> &[u8] {
        &self.secret
    }

    /// Whether all that play needs succeeds, and in time.
    pub fn is_healthy(&self) -> bool {
        self.troubled.borrow().is_empty()
    }

    /// The same, for the commits of running actors alone.
    pub fn takes_moves(&self) -> bool {
        !self.troubled.borrow().contains(&Purpose::Moves)
    }

    pub async fn until_healthy_is(&self, wanted: bool) {
        if self
            .troubled
            .clone()
            .wait_for(|lanes| lanes.is_empty() == wanted)
            .await
            .is_err()
        {
            // It is closed, and so will not change.
            std::future::pending().await
        }
    }

    /// How long the oldest commit, claim or load has been waiting.
    pub fn backlog(&self) -> Duration {
        self.moves
            .backlog
            .age()
            .max(self.chores.backlog.age())
            .max(self.loads.backlog.age())
    }

    /// A small write among the moves.
    #[cfg(test)]
    pub async fn probe(&self) {
        _ = self.moves.submit(Job::new([engine::probe()])).await;
    }

    /// Tries whatever is failing until it works, for as long as this runs.
    pub async fn keep_probing(&self) {
        loop {
            self.until_healthy_is(false).await;
            tokio::time::sleep(PROBE_EVERY).await;
            let troubled = self.troubled.borrow().clone();
            let probes = troubled.into_iter().map(|purpose| match purpose {
                Purpose::Moves => self.moves.submit(Job::new([engine::probe()])),
                Purpose::Chores => self.chores.submit(Job::new([engine::probe()])),
                // Its next renewal does as well, and must not wait for a lock.
                Purpose::Lease => self.lease.submit(Job::new([sql!("SELECT 1")])),
                _ => self.loads.submit(Job::new([sql!("SELECT 1")])),
            });
            futures_util::future::join_all(probes).await;
        }
    }

    /// Finishes what is queued, and lets go of the database.
    pub async fn close(&self) {
        for lane in [
            &self.lists,
            &self.loads,
            &self.chores,
            &self.moves,
            &self.lease,
            &self.retention,
        ] {
            lane.close().await;
        }
    }

    /// Commits `statements` together, and returns the rows of the last.
    pub async fn write(&self, statements: impl Into<Vec<Statement>>) -> Result<Rows> {
        last(self.chores.offer(Job::new(statements)).await)
    }

    /// Commits work that nobody is waiting to play on. Returns whether there was any.
    pub async fn tidy(&self, statements: Vec<Statement>) -> Result<bool> {
        if statements.is_empty() {
            Ok(false)
        } else {
            self.retention
                .offer(Job::new(statements))
                .await
                .map(|_| true)
        }
    }

    /// Copies SQLite's write-ahead log into the database file and empties it, so that neither holds what
    /// has been deleted. Returns false if a reader was in the way.
    pub async fn empty_log(&self) -> Result<bool> {
        if matches!(self.dialect, Dialect::Postgres) {
            return Ok(true);
        }
        let outcome = last(
            self.retention
                .offer(Job {
                    empties_log: true,
                    ..Job::new([])
                })
                .await,
        )?;
        outcome
            .first()
            .map_or(Ok(true), |row| Ok(row.int::<i64>(0)? == 0))
    }

    /// `None` unless the database is a file. The file never shrinks, so its own free pages count as free.
    pub async fn disk_usage(&self) -> Option<DiskUsage> {
        let disk = self.database.upgrade()?.disk_usage()?;
        let free_pages =
            "SELECT freelist_count * page_size FROM pragma_freelist_count(), pragma_page_size()";
        let reusable: u64 = self
            .list(sql!(free_pages))
            .await
            .ok()?
            .first()?
            .int(0)
            .ok()?;
        // Every write goes through the write-ahead log, which cannot use those pages and needs real space.
        let reusable = reusable.min(disk.free * REUSABLE_PER_FREE_BYTE);
        Some(DiskUsage {
            free: disk.free + reusable,
            ..disk
        })
    }

    /// The bytes that the database takes.
    pub async fn size(&self) -> Result<u64> {
        let size = match self.dialect {
            Dialect::Sqlite => {
                "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"
            }
            Dialect::Postgres => "SELECT pg_database_size(current_database())",
        };
        self.list(sql!(size))
            .await?
            .first()
            .map_or(Ok(0), |row| row.int(0))
    }

    /// A read that somebody needs in order to play.
    pub async fn look_up(&self, statement: Statement) -> Result<Rows> {
        last(self.loads.offer(Job::new([statement])).await)
    }

    /// Any other read.
    pub async fn list(&self, statement: Statement) -> Result<Rows> {
        last(self.lists.offer(Job::new([statement])).await)
    }
}

fn last(done: Done) -> Result<Rows> {
    Ok(done?.pop().unwrap_or_default())
}

/// Runs what would hold up the other tasks of an async thread.
pub(crate) async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| DbError::Failed(error.to_string()))?
}
