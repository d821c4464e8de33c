//! The default database: one SQLite file, or memory.

mod jobs;
mod statements;

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use rusqlite::{Connection, OpenFlags};

#[cfg(feature = "postgres")]
pub(crate) use statements::for_each_row;
pub(crate) use statements::query;

use super::engine::{self, Database, DiskUsage, Done, Job, Purpose};
use super::sql::{Dialect, Rows, sql};
use super::{DbError, Result, off_thread, schema};

/// Marks the file as ours in SQLite's header, at byte 68.
const APPLICATION_ID: [u8; 4] = *b"SWPR";
/// The place and value of the byte that marks a file with a write-ahead log. A new backup has none.
const USES_WAL: (usize, u8) = (18, 2);
/// A full check reads the whole file, and start-up must not grow with history. A larger file
/// gets a look at each table instead, and `backup` reads all of it.
const FULLY_CHECKED_BYTES: u64 = 4 << 20;
/// Only an operator's own tool can hold the write lock.
const BUSY_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a full checkpoint waits for readers, such as a backup. Every commit waits behind it.
const CHECKPOINT_TIMEOUT: Duration = Duration::from_millis(100);
/// Earlier formats could be written without `secure_delete`, which left deleted text in free space.
const FIRST_FORMAT_WITHOUT_RESIDUE: usize = 5;
/// How long the write-ahead log grows. Copying it back holds up every commit for some
/// milliseconds, and at SQLite's default of 4 MB a busy server does so ten times a second.
const WAL_BYTES: u64 = 40_000_000;
/// The log takes at most one in this many bytes of the free disk, since copying it back needs room.
const WAL_SHARE: u64 = 4;
const PAGE_BYTES: u64 = 4_096;
const FIT_LOG_EVERY: Duration = Duration::from_secs(1);

/// Its one connection serves every lane. Nothing here waits for a disk, so it runs in place.
pub(crate) struct Memory(Arc<Mutex<Connection>>);

impl Memory {
    pub fn new() -> Result<Self> {
        let connection = Connection::open_in_memory()?;
        connection.set_prepared_statement_cache_capacity(128);
        upgrade(&connection, 0)?;
        Ok(Self(Arc::new(Mutex::new(connection))))
    }
}

impl Database for Memory {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn connect(&self, purpose: Purpose) -> BoxFuture<'_, Result<Box<dyn engine::Connection>>> {
        async move { Ok(Box::new(InMemory(self.0.clone(), purpose)) as _) }.boxed()
    }
}

struct InMemory(Arc<Mutex<Connection>>, Purpose);

impl engine::Connection for InMemory {
    fn run(&mut self, jobs: Vec<Job>) -> BoxFuture<'_, Result<Vec<Done>>> {
        async move { jobs::run(&self.0.lock(), self.1, &jobs) }.boxed()
    }
}

pub(crate) struct SqliteFile {
    path: PathBuf,
    _lock: File,
}

impl SqliteFile {
    /// Takes the file for this server, and creates or upgrades it. A refused one is not written.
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
            inspect(&path)?.1
        };
        let connection = connect(&path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        if (1..FIRST_FORMAT_WITHOUT_RESIDUE).contains(&format)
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

    fn connect(&self, purpose: Purpose) -> BoxFuture<'_, Result<Box<dyn engine::Connection>>> {
        let path = self.path.clone();
        let connecting = off_thread(move || {
            let connection = connect(&path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            let file = OnFile {
                connection,
                path,
                purpose,
                log_fitted: None,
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

fn log_bytes(database: &Path) -> u64 {
    fs::metadata(beside(database, "-wal")).map_or(0, |log| log.len())
}

struct OnFile {
    connection: Connection,
    path: PathBuf,
    purpose: Purpose,
    log_fitted: Option<Instant>,
}

impl engine::Connection for Arc<Mutex<OnFile>> {
    fn run(&mut self, jobs: Vec<Job>) -> BoxFuture<'_, Result<Vec<Done>>> {
        let file = self.clone();
        off_thread(move || file.lock().run(&jobs)).boxed()
    }
}

impl OnFile {
    fn run(&mut self, jobs: &[Job]) -> Result<Vec<Done>> {
        if self.purpose.writes()
            && self
                .log_fitted
                .is_none_or(|at| at.elapsed() >= FIT_LOG_EVERY)
        {
            self.log_fitted = Some(Instant::now());
            // If it matters, the commit fails too, and says why.
            _ = self.fit_log();
        }
        // The log may be what filled the disk.
        let mut done = jobs::run(&self.connection, self.purpose, jobs)
            .inspect_err(|_| _ = self.empty_log())?;
        for (_, done) in jobs
            .iter()
            .zip(&mut done)
            .filter(|(job, _)| job.empties_log)
        {
            *done = self.empty_log().map(|outcome| vec![outcome]);
        }
        Ok(done)
    }

    fn empty_log(&self) -> Result<Rows> {
        self.connection.busy_timeout(CHECKPOINT_TIMEOUT)?;
        let outcome = query(&self.connection, &sql!("PRAGMA wal_checkpoint(TRUNCATE)"));
        self.connection.busy_timeout(BUSY_TIMEOUT)?;
        outcome
    }

    /// Fits the write-ahead log to the disk. One that a long read has stretched is cut back when it
    /// next starts over.
    fn fit_log(&self) -> Result<()> {
        let bytes =
            WAL_BYTES.min((fs4::available_space(&self.path)? + log_bytes(&self.path)) / WAL_SHARE);
        let pages = (bytes / PAGE_BYTES).max(1);
        // The limit leaves room for the commit that passes the mark, so a usual log is never cut.
        let limit = bytes + bytes / 4;
        let pragmas =
            format!("PRAGMA wal_autocheckpoint = {pages}; PRAGMA journal_size_limit = {limit}");
        Ok(self.connection.execute_batch(&pragmas)?)
    }
}

fn upgrade(connection: &Connection, from: usize) -> Result<()> {
    let (script, note) = schema::upgrade(from, Dialect::Sqlite);
    connection.execute_batch("BEGIN IMMEDIATE")?;
    connection.pragma_update(None, "application_id", i32::from_be_bytes(APPLICATION_ID))?;
    connection.execute_batch(&script)?;
    query(connection, &note)?;
    Ok(connection.execute_batch("COMMIT")?)
}

/// Keeps other servers from the database at the canonical `path`. The lock is on a file of its
/// own, because one on the database would keep `backup` out too.
pub(crate) fn lock(path: &Path) -> Result<File> {
    let lock = open_or_create(&beside(path, ".lock"))?;
    match lock.try_lock() {
        Ok(()) => Ok(lock),
        Err(TryLockError::WouldBlock) => Err(DbError::InUse),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

/// Windows locks only a file that is open for reading or writing, not just for appending.
fn open_or_create(path: &Path) -> io::Result<File> {
    private_file()
        .create(true)
        .write(true)
        .truncate(false)
        .open(path)
}

pub(crate) fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

/// The file holds hidden mines and the names of unlisted rooms.
fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

pub(crate) fn connect(path: &Path, flags: OpenFlags) -> Result<Connection> {
    let connection = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(128);
    // `fullfsync` is what reaches the disk on macOS; elsewhere it has no effect.
    // Without `secure_delete`, free pages would keep what a player has had erased.
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON",
    )?;
    Ok(connection)
}

/// Opens a file for reading only, if it is a sound database of ours, and returns its format.
pub(crate) fn inspect(path: &Path) -> Result<(Connection, usize)> {
    let mut header = Vec::new();
    File::open(path)?.take(100).read_to_end(&mut header)?;
    if !header.starts_with(b"SQLite format 3\0") || header.get(68..72) != Some(&APPLICATION_ID) {
        return Err(DbError::Foreign);
    }
    // SQLite would apply any log that it finds, as when a backup was put in a crashed file's place.
    let log = beside(path, "-wal");
    if header[USES_WAL.0] != USES_WAL.1 && fs::metadata(&log).is_ok_and(|log| log.len() > 0) {
        let (log, index) = (log.display(), beside(path, "-shm"));
        let why = format!(
            "{log} is left from another database; move it and {} away",
            index.display()
        );
        return Err(DbError::Failed(why));
    }
    let connection = connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let format = schema::format(query(&connection, &sql!(schema::FIND_FORMAT))?)?;
    if fs::metadata(path)?.len() <= FULLY_CHECKED_BYTES {
        check_fully(&connection)?;
    }
    for table in query(
        &connection,
        &sql!("SELECT name FROM sqlite_schema WHERE type = 'table'"),
    )? {
        let table = table.text(0)?.replace('"', "\"\"");
        query(
            &connection,
            &sql!(format!("SELECT 1 FROM \"{table}\" LIMIT 1")),
        )?;
    }
    Ok((connection, format))
}

fn check_fully(connection: &Connection) -> Result<()> {
    match query(connection, &sql!("PRAGMA quick_check(1)"))?
        .first()
        .map(|row| row.text(0))
        .transpose()?
    {
        Some(verdict) if verdict != "ok" => Err(DbError::Damaged(verdict.replace('\n', " "))),
        _ => Ok(()),
    }
}

/// Copies the SQLite database at `from`, which a server may be using, to the new file `to`.
pub(crate) fn backup(from: &Path, to: &Path) -> Result<()> {
    let (source, _) = inspect(from)?;
    check_fully(&source)?;
    let target = private_file().create_new(true).write(true).open(to)?;
    let name = std::path::absolute(to)?.into_os_string().into_string();
    let copied = name
        .map_err(|_| io::Error::other("the name is not UTF-8").into())
        .and_then(|name| {
            query(&source, &sql!("VACUUM INTO $1", &name))?;
            Ok(target.sync_all()?)
        });
    if copied.is_err() {
        _ = fs::remove_file(to);
    }
    copied
}
