//! The default database: one SQLite file, or memory.

mod jobs;
mod statements;

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use rusqlite::{Connection, OpenFlags};

use jobs::JobRunner;
#[cfg(feature = "postgres")]
pub(crate) use statements::for_each_row;
pub(crate) use statements::query;

use super::engine::{self, Database, DiskUsage, Job, JobResult, QueueKind};
use super::sql::{Dialect, Rows, sql};
use super::{DbError, Result, off_thread, schema};

const HEADER_BYTES: u64 = 100;
/// The bytes in SQLite's header that mark the file as ours, and their position.
const APPLICATION_ID: [u8; 4] = *b"SWPR";
const APPLICATION_ID_RANGE: Range<usize> = 68..72;
/// The byte in the header that marks a file as using a write-ahead log (WAL), and its position. A new
/// backup does not use one.
const WAL_MARK: u8 = 2;
const WAL_MARK_OFFSET: usize = 18;
/// The largest file that is fully checked when it is opened. That reads the whole file, and start-up
/// must not slow down as history grows. Of a larger file, only one row of each table is read.
/// `backup` always checks all of it.
const MAX_FULLY_CHECKED_BYTES: u64 = 4 << 20;
/// How long to wait for the write lock. Only a tool that the operator runs can be holding it.
const BUSY_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a full checkpoint waits for readers, such as a backup. Every commit waits behind it.
const CHECKPOINT_TIMEOUT: Duration = Duration::from_millis(100);
/// Earlier formats could be written without `secure_delete`, which left deleted text in free space.
const FIRST_FORMAT_WITH_SECURE_DELETE: usize = 5;
/// The size at which the WAL is copied back into the file. That holds up every commit for some
/// milliseconds, and at SQLite's default of 4 MB a busy server does so ten times a second.
const MAX_WAL_BYTES: u64 = 40_000_000;
/// The WAL may take the free disk space divided by this, since copying it back needs room too.
const WAL_DISK_DIVISOR: u64 = 4;
const PAGE_BYTES: u64 = 4_096;
const WAL_RESIZE_INTERVAL: Duration = Duration::from_secs(1);
const STATEMENT_CACHE_CAPACITY: usize = 128;

/// A database in memory. All queues share its one connection. It never waits for a disk, so its jobs
/// run on the queue's own task.
pub(crate) struct Memory(Arc<Mutex<JobRunner>>);

impl Memory {
    pub fn new() -> Result<Self> {
        let connection = Connection::open_in_memory()?;
        connection.set_prepared_statement_cache_capacity(STATEMENT_CACHE_CAPACITY);
        upgrade(&connection, 0)?;
        Ok(Self(Arc::new(Mutex::new(JobRunner::new(connection)))))
    }
}

impl Database for Memory {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn connect(&self, purpose: QueueKind) -> BoxFuture<'_, Result<Box<dyn engine::Connection>>> {
        let connection = MemoryConnection {
            runner: self.0.clone(),
            purpose,
        };
        async move { Ok(Box::new(connection) as _) }.boxed()
    }
}

struct MemoryConnection {
    runner: Arc<Mutex<JobRunner>>,
    purpose: QueueKind,
}

impl engine::Connection for MemoryConnection {
    fn run(&mut self, jobs: Vec<Job>) -> BoxFuture<'_, Result<Vec<JobResult>>> {
        async move { self.runner.lock().run(self.purpose, &jobs) }.boxed()
    }
}

/// A database file, which is locked against other servers until this is dropped.
pub(crate) struct SqliteFile {
    path: PathBuf,
    _lock: File,
}

impl SqliteFile {
    /// Locks the file, and creates or upgrades it. A file that is refused is left unchanged.
    pub fn open(path: &Path) -> Result<Self> {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        // Closing a file drops all of this process's SQLite locks on it, so one that exists is not
        // opened until the lock shows that nobody is using it.
        if !path.try_exists()? {
            open_or_create(path)?;
        }
        let path = path.canonicalize()?;
        let lock = lock(&path)?;
        let format = if fs::metadata(&path)?.len() == 0 {
            0
        } else {
            let (_, format) = inspect(&path)?;
            format
        };
        let connection = connect(&path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        if (1..FIRST_FORMAT_WITH_SECURE_DELETE).contains(&format)
            && let Err(error) = connection.execute_batch("VACUUM")
        {
            tracing::warn!(%error, "text that older versions deleted stays in the file until you run VACUUM");
        }
        if format < schema::FORMAT {
            upgrade(&connection, format)?;
        }
        connection.execute_batch("PRAGMA journal_mode = WAL")?;
        Ok(Self { path, _lock: lock })
    }
}

impl Database for SqliteFile {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn connect(&self, purpose: QueueKind) -> BoxFuture<'_, Result<Box<dyn engine::Connection>>> {
        let path = self.path.clone();
        let connecting = off_thread(move || {
            let connection = connect(&path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            let file = FileConnection {
                runner: JobRunner::new(connection),
                path,
                purpose,
                wal_resized_at: None,
            };
            Ok(Box::new(Arc::new(Mutex::new(file))) as _)
        });
        connecting.boxed()
    }

    fn disk_usage(&self) -> Option<DiskUsage> {
        let disk = fs4::statvfs(&self.path).ok()?;
        Some(DiskUsage {
            free: disk.available_space(),
            total: disk.total_space(),
        })
    }
}

fn wal_bytes(database: &Path) -> u64 {
    fs::metadata(with_suffix(database, "-wal")).map_or(0, |log| log.len())
}

struct FileConnection {
    runner: JobRunner,
    path: PathBuf,
    purpose: QueueKind,
    wal_resized_at: Option<Instant>,
}

impl engine::Connection for Arc<Mutex<FileConnection>> {
    fn run(&mut self, jobs: Vec<Job>) -> BoxFuture<'_, Result<Vec<JobResult>>> {
        let file = self.clone();
        off_thread(move || file.lock().run(&jobs)).boxed()
    }
}

impl FileConnection {
    fn run(&mut self, jobs: &[Job]) -> Result<Vec<JobResult>> {
        let is_resize_due = self
            .wal_resized_at
            .is_none_or(|at| at.elapsed() >= WAL_RESIZE_INTERVAL);
        if self.purpose.writes() && is_resize_due {
            self.wal_resized_at = Some(Instant::now());
            // If this error matters, the commit below fails too and reports the cause.
            _ = self.resize_wal();
        }
        let mut results = match self.runner.run(self.purpose, jobs) {
            Ok(results) => results,
            Err(error) => {
                // The disk may be full, and emptying the WAL frees some of it.
                _ = self.truncate_wal();
                return Err(error);
            }
        };
        for (job, result) in jobs.iter().zip(&mut results) {
            if job.truncates_wal {
                *result = self.truncate_wal().map(|rows| vec![rows]);
            }
        }
        Ok(results)
    }

    /// Copies the WAL into the file and empties it. In the returned row, `busy` is 1 if a reader
    /// prevented that.
    fn truncate_wal(&self) -> Result<Rows> {
        let connection = &self.runner.connection;
        connection.busy_timeout(CHECKPOINT_TIMEOUT)?;
        let outcome = query(connection, &sql!("PRAGMA wal_checkpoint(TRUNCATE)"));
        connection.busy_timeout(BUSY_TIMEOUT)?;
        outcome
    }

    /// Sets the size of the WAL to suit the free disk space. If a long read has made it larger than
    /// that, SQLite shrinks it when it next starts over.
    fn resize_wal(&self) -> Result<()> {
        let available = fs4::available_space(&self.path)? + wal_bytes(&self.path);
        let bytes = MAX_WAL_BYTES.min(available / WAL_DISK_DIVISOR);
        let pages = (bytes / PAGE_BYTES).max(1);
        // The extra quarter is for the commit that crosses `pages`, so that a normal WAL is never shrunk.
        let limit = bytes + bytes / 4;
        let pragmas =
            format!("PRAGMA wal_autocheckpoint = {pages}; PRAGMA journal_size_limit = {limit}");
        Ok(self.runner.connection.execute_batch(&pragmas)?)
    }
}

/// Brings the tables from format `from` to the current one, in one transaction.
fn upgrade(connection: &Connection, from: usize) -> Result<()> {
    let (script, set_format) = schema::upgrade(from, Dialect::Sqlite);
    connection.execute_batch("BEGIN IMMEDIATE")?;
    connection.pragma_update(None, "application_id", i32::from_be_bytes(APPLICATION_ID))?;
    connection.execute_batch(&script)?;
    query(connection, &set_format)?;
    Ok(connection.execute_batch("COMMIT")?)
}

/// Locks the database at the canonical `path` against other servers. The lock is on a file of its
/// own, because one on the database would keep `backup` out too.
pub(crate) fn lock(path: &Path) -> Result<File> {
    let lock = open_or_create(&with_suffix(path, ".lock"))?;
    match lock.try_lock() {
        Ok(()) => Ok(lock),
        Err(TryLockError::WouldBlock) => Err(DbError::InUse),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

/// Opens for writing instead of appending, because Windows cannot lock a file that is only open for
/// appending.
fn open_or_create(path: &Path) -> io::Result<File> {
    private_file()
        .create(true)
        .write(true)
        .truncate(false)
        .open(path)
}

/// Appends `suffix` to the file's name, as SQLite does to name its other files.
pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Options for a file that only its owner may read. A database holds hidden mines and the names of
/// unlisted rooms.
fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

pub(crate) fn connect(path: &Path, flags: OpenFlags) -> Result<Connection> {
    let connection = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(STATEMENT_CACHE_CAPACITY);
    // `fullfsync` is what reaches the disk on macOS; elsewhere it has no effect.
    // Without `secure_delete`, free pages would keep what a player has had erased.
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON",
    )?;
    Ok(connection)
}

/// Checks that a file is an undamaged database of ours. Returns a read-only connection, and its format.
pub(crate) fn inspect(path: &Path) -> Result<(Connection, usize)> {
    let mut header = Vec::new();
    File::open(path)?
        .take(HEADER_BYTES)
        .read_to_end(&mut header)?;
    if !header.starts_with(b"SQLite format 3\0")
        || header.get(APPLICATION_ID_RANGE) != Some(&APPLICATION_ID)
    {
        return Err(DbError::Foreign);
    }
    // SQLite applies any WAL that it finds beside the file. That would corrupt a backup that was put in
    // the place of a crashed database.
    if header[WAL_MARK_OFFSET] != WAL_MARK && wal_bytes(path) > 0 {
        let wal = with_suffix(path, "-wal");
        let index = with_suffix(path, "-shm");
        let why = format!(
            "{} is left from another database; move it and {} away",
            wal.display(),
            index.display()
        );
        return Err(DbError::Failed(why));
    }
    let connection = connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let format = schema::format(query(&connection, &sql!(schema::FIND_FORMAT))?)?;
    if fs::metadata(path)?.len() <= MAX_FULLY_CHECKED_BYTES {
        check_fully(&connection)?;
    }
    let tables = sql!("SELECT name FROM sqlite_schema WHERE type = 'table'");
    for table in query(&connection, &tables)? {
        let table = table.string("name")?.replace('"', "\"\"");
        let first_row = sql!(format!("SELECT 1 FROM \"{table}\" LIMIT 1"));
        query(&connection, &first_row)?;
    }
    Ok((connection, format))
}

/// Reads the whole file, and reports the first damage that it finds.
fn check_fully(connection: &Connection) -> Result<()> {
    for row in query(connection, &sql!("PRAGMA quick_check(1)"))? {
        let verdict = row.string("quick_check")?;
        if verdict != "ok" {
            return Err(DbError::Damaged(verdict.replace('\n', " ")));
        }
    }
    Ok(())
}

/// Copies the SQLite database at `from`, which a server may be using, to the new file `to`.
pub(crate) fn backup(from: &Path, to: &Path) -> Result<()> {
    let (source, _) = inspect(from)?;
    check_fully(&source)?;
    let target = private_file().create_new(true).write(true).open(to)?;
    let absolute = std::path::absolute(to)?;
    let copy = || -> Result<()> {
        let name = absolute
            .to_str()
            .ok_or_else(|| io::Error::other("the name is not UTF-8"))?;
        query(&source, &sql!("VACUUM INTO $1", name))?;
        Ok(target.sync_all()?)
    };
    let copied = copy();
    if copied.is_err() {
        _ = fs::remove_file(to);
    }
    copied
}
