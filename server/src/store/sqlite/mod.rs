//! The default database: one SQLite file, or memory.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::types::{Assign, ToSql, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags, Statement};

use super::sql::{Database, Dialect, Row, Sql, Value, params};
use super::{Result, StoreError, schema};

/// Marks the file as ours in SQLite's header, at byte 68.
const APPLICATION_ID: [u8; 4] = *b"SWPR";
/// The place and value of the byte that marks a file with a write-ahead log. A new backup has none.
const USES_WAL: (usize, u8) = (18, 2);
/// A full check reads the whole file, and start-up must not grow with history. A larger file
/// gets a look at each table instead, and `backup` reads all of it.
const FULLY_CHECKED_BYTES: u64 = 4 << 20;
/// Only an operator's own tool can hold the write lock.
const BUSY_TIMEOUT: Duration = Duration::from_secs(2);
/// How long the write-ahead log grows. Copying it back holds up every commit for some
/// milliseconds, and at SQLite's default of 4 MB a busy server does so ten times a second.
const WAL_BYTES: u64 = 40_000_000;
/// The log takes at most one in this many bytes of the free disk, since copying it back needs room.
const WAL_SHARE: u64 = 4;
const PAGE_BYTES: u64 = 4_096;

pub(super) struct Memory;

impl Database for Memory {
    fn connect(&self) -> Result<Box<dyn Sql>> {
        let mut connection = Connection::open_in_memory()?;
        connection.set_prepared_statement_cache_capacity(64);
        schema::migrate(&mut connection, 0)?;
        Ok(Box::new(connection))
    }

    fn is_shared(&self) -> bool {
        false
    }
}

pub(super) struct SqliteFile {
    path: PathBuf,
    _lock: File,
}

impl SqliteFile {
    /// Takes the file for this server, and creates or upgrades it. A refused one is not written.
    pub fn open(path: &Path) -> Result<Self> {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        open_or_create(path)?;
        let path = path.canonicalize()?;
        let lock = lock(&path)?;
        let format = if fs::metadata(&path)?.len() == 0 { 0 } else { inspect(&path)?.1 };
        let mut connection = connect(&path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        if format < schema::FORMAT {
            connection.begin()?;
            connection.pragma_update(None, "application_id", i32::from_be_bytes(APPLICATION_ID))?;
            schema::migrate(&mut connection, format)?;
            connection.script("COMMIT")?;
        }
        connection.script("PRAGMA journal_mode = WAL")?;
        Ok(Self { path, _lock: lock })
    }
}

impl Database for SqliteFile {
    fn connect(&self) -> Result<Box<dyn Sql>> {
        Ok(Box::new(connect(&self.path, OpenFlags::SQLITE_OPEN_READ_WRITE)?))
    }

    /// Fits the write-ahead log to the disk. One that a long read has stretched is cut back when it
    /// next starts over.
    fn maintain(&self, writer: &mut dyn Sql, has_failed: bool) -> Result<()> {
        if has_failed {
            // The log may be what filled the disk.
            writer.query("PRAGMA wal_checkpoint(TRUNCATE)", &[])?;
        }
        let log = fs::metadata(beside(&self.path, "-wal")).map_or(0, |log| log.len());
        let bytes = WAL_BYTES.min((fs4::available_space(&self.path)? + log) / WAL_SHARE);
        let pages = (bytes / PAGE_BYTES).max(1);
        // The limit leaves room for the commit that passes the mark, so a usual log is never cut.
        let limit = bytes + bytes / 4;
        writer.script(&format!("PRAGMA wal_autocheckpoint = {pages}; PRAGMA journal_size_limit = {limit}"))
    }
}

/// Keeps other servers from the database at the canonical `path`. The lock is on a file of its
/// own, because one on the database would keep `backup` out too.
pub(super) fn lock(path: &Path) -> Result<File> {
    let lock = open_or_create(&beside(path, ".lock"))?;
    match lock.try_lock() {
        Ok(()) => Ok(lock),
        Err(TryLockError::WouldBlock) => Err(StoreError::InUse),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

/// Windows locks only a file that is open for reading or writing, not just for appending.
fn open_or_create(path: &Path) -> io::Result<File> {
    private_file().create(true).write(true).truncate(false).open(path)
}

fn beside(path: &Path, ending: &str) -> PathBuf {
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

fn connect(path: &Path, flags: OpenFlags) -> Result<Connection> {
    let connection = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(64);
    // `fullfsync` is what reaches the disk on macOS; elsewhere it has no effect.
    connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
    Ok(connection)
}

/// Opens a file for reading only, if it is a sound database of ours, and returns its format.
pub(super) fn inspect(path: &Path) -> Result<(Connection, usize)> {
    let mut header = Vec::new();
    File::open(path)?.take(100).read_to_end(&mut header)?;
    if !header.starts_with(b"SQLite format 3\0") || header.get(68..72) != Some(&APPLICATION_ID) {
        return Err(StoreError::Foreign);
    }
    // SQLite would apply any log that it finds, as when a backup was put in a crashed file's place.
    let log = beside(path, "-wal");
    if header[USES_WAL.0] != USES_WAL.1 && fs::metadata(&log).is_ok_and(|log| log.len() > 0) {
        let (log, index) = (log.display(), beside(path, "-shm"));
        let why = format!("{log} is left from another database; move it and {} away", index.display());
        return Err(StoreError::Failed(why));
    }
    let mut connection = connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let sql: &mut dyn Sql = &mut connection;
    let format = schema::format(sql)?;
    if fs::metadata(path)?.len() <= FULLY_CHECKED_BYTES {
        check_fully(sql)?;
    }
    for table in sql.query("SELECT name FROM sqlite_schema WHERE type = 'table'", &[])? {
        sql.query(&format!("SELECT 1 FROM \"{}\" LIMIT 1", table.text(0)?.replace('"', "\"\"")), &[])?;
    }
    Ok((connection, format))
}

fn check_fully(sql: &mut dyn Sql) -> Result<()> {
    match sql.first("PRAGMA quick_check(1)", &[])?.map(|row| row.text(0)).transpose()? {
        Some(verdict) if verdict != "ok" => Err(StoreError::Damaged(verdict.replace('\n', " "))),
        _ => Ok(()),
    }
}

/// Copies the SQLite database at `from`, which a server may be using, to the new file `to`.
pub(crate) fn backup(from: &Path, to: &Path) -> Result<()> {
    let (mut source, _) = inspect(from)?;
    check_fully(&mut source)?;
    let target = private_file().create_new(true).write(true).open(to)?;
    let name = std::path::absolute(to)?.into_os_string().into_string();
    let copied = name.map_err(|_| io::Error::other("the name is not UTF-8").into()).and_then(|name| {
        Sql::execute(&mut source, "VACUUM INTO $1", params![&name])?;
        Ok(target.sync_all()?)
    });
    if copied.is_err() {
        _ = fs::remove_file(to);
    }
    copied
}

impl Sql for Connection {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn execute(&mut self, statement: &str, params: &[Value]) -> Result<u64> {
        let mut statement = self.prepare_cached(statement)?;
        bind(&mut statement, params)?;
        Ok(statement.raw_execute()? as u64)
    }

    fn query(&mut self, statement: &str, params: &[Value]) -> Result<Vec<Row>> {
        let mut statement = self.prepare_cached(statement)?;
        bind(&mut statement, params)?;
        Ok(statement.raw_query().mapped(read_row).collect::<Result<_, _>>()?)
    }

    fn script(&mut self, statements: &str) -> Result<()> {
        Ok(self.execute_batch(statements)?)
    }

    fn begin(&mut self) -> Result<()> {
        Sql::execute(self, "BEGIN IMMEDIATE", &[]).map(drop)
    }
}

/// To SQLite `$2` is a name, whose place is wherever it first appears in the statement.
fn bind(statement: &mut Statement, params: &[Value]) -> Result<()> {
    for place in 1..=statement.parameter_count() {
        let number = statement.parameter_name(place).and_then(|name| name.strip_prefix('$')?.parse().ok());
        let value = number.and_then(|number: usize| params.get(number.checked_sub(1)?));
        statement.raw_bind_parameter(place, value.ok_or(rusqlite::Error::InvalidQuery)?)?;
    }
    Ok(())
}

fn read_row(row: &rusqlite::Row) -> rusqlite::Result<Row> {
    (0..row.as_ref().column_count())
        .map(|column| row.get_ref(column).map(value))
        .collect::<Result<_, _>>()
        .map(Row)
}

/// Streams a result that may not fit in memory.
#[cfg(feature = "postgres")]
pub(super) fn for_each_row(
    connection: &Connection,
    query: &str,
    mut take: impl FnMut(Row) -> Result<()>,
) -> Result<()> {
    connection.prepare(query)?.query_map((), read_row)?.try_for_each(|row| take(row?))
}

fn value(value: ValueRef) -> Value {
    match value {
        ValueRef::Null | ValueRef::Real(_) => Value::Null,
        ValueRef::Integer(number) => Value::Int(number),
        ValueRef::Text(text) => Value::Text(String::from_utf8_lossy(text).into_owned()),
        ValueRef::Blob(bytes) => Value::Blob(bytes.to_vec()),
    }
}

impl ToSql for Value {
    fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
        let value = match self {
            Self::Null => ValueRef::Null,
            Self::Int(number) => ValueRef::Integer(*number),
            Self::Text(text) => ValueRef::Text(text.as_bytes()),
            Self::Blob(bytes) => ValueRef::Blob(bytes),
        };
        value.to_sql(to)
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Damaged(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}
