//! Everything that outlives the process. All of its work runs off the async threads.

mod bans;
#[cfg(feature = "postgres")]
mod import;
mod keys;
mod leases;
mod location;
pub(crate) mod log;
mod name;
#[cfg(feature = "postgres")]
mod postgres;
mod replays;
mod retention;
mod room_log;
mod rooms;
mod schema;
mod scores;
mod sql;
mod sqlite;
mod writer;

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use parking_lot::Mutex;
use tokio::sync::{Semaphore, mpsc, oneshot, watch};

#[cfg(feature = "postgres")]
pub(crate) use import::import;
use keys::Keys;
pub(crate) use leases::{Claim, LeaseConnection};
pub(crate) use location::Location;
pub(crate) use name::Name;
#[cfg(all(test, feature = "postgres"))]
pub(crate) use postgres::test_postgres;
pub(crate) use replays::{Replay, ReplayFilter};
pub(crate) use retention::Pruning;
pub(crate) use room_log::{RoomChange, RoomNews, StoredRoom};
pub(crate) use rooms::Listing;
use sql::Database;
pub(crate) use sql::Sql;
pub(crate) use sqlite::backup;
use writer::{Job, Writer};

use crate::errors;
use crate::metrics::Metrics;

/// Each room has at most one commit waiting, so this fills only with that many busy rooms.
const QUEUED_JOBS: usize = 4_096;
const READERS: usize = 4;
/// How long a caller waits for a database that hangs.
const PATIENCE: Duration = Duration::from_secs(15);

pub(crate) type Result<T, E = StoreError> = std::result::Result<T, E>;

/// Why a database cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum StoreError {
    #[error("another server is using it")]
    InUse,
    #[error("it is not a Sweepers database")]
    Foreign,
    #[error("it has format {found}, and this server knows formats up to {known}; upgrade the server")]
    Newer { found: usize, known: usize },
    #[error("it is damaged ({0}); restore a backup")]
    Damaged(String),
    #[error("{0}")]
    Failed(String),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// The cause goes to the log, not to the client.
impl From<StoreError> for tonic::Status {
    fn from(error: StoreError) -> Self {
        tracing::warn!(%error, "a call to the store failed");
        errors::store_down()
    }
}

pub(crate) struct Store {
    jobs: mpsc::Sender<Job>,
    /// `None` once closed, and for a database that only the writer can see.
    readers: Arc<Mutex<Option<Readers>>>,
    read_turns: Arc<Semaphore>,
    healthy: watch::Receiver<bool>,
    keys: Keys,
}

struct Readers {
    idle: Vec<Box<dyn Sql>>,
    database: Arc<dyn Database>,
}

impl Store {
    /// It blocks, and needs a tokio runtime beside it.
    pub fn open(location: &str, metrics: Arc<Metrics>) -> Result<Self> {
        let database: Arc<dyn Database> = match Location::of(location)? {
            Location::Memory => Arc::new(sqlite::Memory),
            Location::File(path) => Arc::new(sqlite::SqliteFile::open(path)?),
            #[cfg(feature = "postgres")]
            Location::Postgres => Arc::new(postgres::Postgres::open(location)?),
            #[cfg(not(feature = "postgres"))]
            Location::Postgres => {
                return Err(StoreError::Failed(
                    "this server was built without the feature `postgres`".to_owned(),
                ));
            }
        };
        let mut connection = database.connect()?;
        let secret = connection.first("SELECT secret FROM server", &[])?.ok_or(StoreError::Foreign)?;
        let keys = Keys::new(secret.blob(0)?);
        let readers = database.is_shared().then(|| Readers { idle: Vec::new(), database: database.clone() });
        let (jobs, queue) = mpsc::channel(QUEUED_JOBS);
        let (health, healthy) = watch::channel(true);
        let runtime = tokio::runtime::Handle::current();
        let writer = Writer {
            connection: Some(connection),
            database,
            healthy: health,
            metrics,
            runtime,
            maintained: None,
        };
        std::thread::Builder::new().name("store".to_owned()).spawn(|| writer.run(queue))?;
        let (readers, read_turns) = (Arc::new(Mutex::new(readers)), Arc::new(Semaphore::new(READERS)));
        Ok(Self { jobs, readers, read_turns, healthy, keys })
    }

    pub fn keys(&self) -> Keys {
        self.keys
    }

    /// Whether the last transaction was committed.
    pub fn is_healthy(&self) -> bool {
        *self.healthy.borrow()
    }

    pub fn health(&self) -> watch::Receiver<bool> {
        self.healthy.clone()
    }

    /// A small write, whose success makes the store healthy again.
    pub async fn probe(&self) {
        _ = self.write(writer::probe).await;
    }

    /// Finishes what is queued, and lets go of the database.
    pub async fn close(&self) {
        let _no_reads = self.read_turns.acquire_many(READERS as u32).await;
        let readers = self.readers.lock().take();
        _ = tokio::task::spawn_blocking(|| drop(readers)).await;
        let (done, closed) = oneshot::channel();
        _ = self.jobs.send(Job::Close(done)).await;
        _ = closed.await;
    }

    /// Runs `work` in a transaction that it shares with others, and returns once that is
    /// durable. If another's work fails, this is rolled back and run once more.
    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnMut(&mut dyn Sql) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (job, result) = Job::write(work);
        self.submit(job, result).await
    }

    async fn submit<T>(&self, job: Job, result: oneshot::Receiver<Result<T>>) -> Result<T> {
        let committed = async { self.jobs.send(job).await.ok().zip(result.await.ok()) };
        match tokio::time::timeout(PATIENCE, committed).await {
            Ok(Some(((), result))) => result,
            _ => Err(StoreError::Failed("the transaction was not committed".to_owned())),
        }
    }

    async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut dyn Sql) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let Some(database) = self.readers.lock().as_ref().map(|readers| readers.database.clone()) else {
            let (job, result) = Job::read(work);
            return self.submit(job, result).await;
        };
        let readers = self.readers.clone();
        let read = async {
            let turn = self.read_turns.clone().acquire_owned().await;
            tokio::task::spawn_blocking(move || {
                let _turn = turn;
                let idle = readers.lock().as_mut().and_then(|readers| readers.idle.pop());
                let mut sql = idle.filter(|sql| !sql.is_broken()).map_or_else(|| database.connect(), Ok)?;
                let value = work(sql.as_mut())?;
                readers.lock().iter_mut().zip([sql]).for_each(|(readers, sql)| readers.idle.push(sql));
                Ok(value)
            })
            .await
        };
        match tokio::time::timeout(PATIENCE, read).await {
            Ok(Ok(result)) => result,
            _ => Err(StoreError::Failed("the read did not finish".to_owned())),
        }
    }
}

pub(crate) fn unix_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

pub(crate) const DAY_MS: u64 = 24 * 60 * 60 * 1_000;
