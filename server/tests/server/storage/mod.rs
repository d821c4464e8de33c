//! The database: recovery after a crash, retention, backups and older formats.

pub mod formats;
#[cfg(all(unix, feature = "postgres"))]
mod import;
mod recovery;
mod retention;
mod sqlite_file;
