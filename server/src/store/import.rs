//! Moves a SQLite database into PostgreSQL.

use std::path::Path;

use super::leases::any_node_runs;
use super::postgres::Postgres;
use super::sql::{Database, Sql};
use super::sqlite::{self, SqliteFile};
use super::{Location, Result, StoreError};

/// Copies everything in the SQLite file `from` into the unused PostgreSQL database at `url`, in
/// one transaction, and returns the number of rows. The file is only read. It blocks, and needs
/// a tokio runtime beside it.
pub(crate) fn import(from: &Path, url: &str) -> Result<u64> {
    if Location::of(url)? != Location::Postgres {
        return Err(StoreError::Failed("--db must name a PostgreSQL database".to_owned()));
    }
    // Moves that a running server made after the copy would be lost.
    let _lock = sqlite::lock(&from.canonicalize()?)?;
    // An older format is upgraded in a copy.
    let folder = tempfile::tempdir()?;
    let copy = folder.path().join("import.db");
    sqlite::backup(from, &copy)?;
    drop(SqliteFile::open(&copy)?);
    let (mut source, _) = sqlite::inspect(&copy)?;

    let target = &mut *Postgres::open(url)?.connect()?;
    target.begin()?;
    target.script("SET LOCAL idle_in_transaction_session_timeout = 0; LOCK TABLE nodes, rooms")?;
    if any_node_runs(target)? {
        return Err(StoreError::Failed(
            "a server is using the PostgreSQL database; stop it first".to_owned(),
        ));
    }
    let used = "SELECT 1 FROM rooms WHERE name IS DISTINCT FROM 'lobby' OR players > 0
        UNION ALL SELECT 1 FROM scores UNION ALL SELECT 1 FROM replays UNION ALL SELECT 1 FROM bans LIMIT 1";
    if target.first(used, &[])?.is_some() {
        return Err(StoreError::Failed(
            "the PostgreSQL database already has games; import needs an unused one".to_owned(),
        ));
    }
    let mut rows = 0;
    for table in Sql::query(
        &mut source,
        "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'",
        &[],
    )? {
        let table = table.text(0)?.replace('"', "");
        target.script(&format!("DELETE FROM \"{table}\""))?;
        sqlite::for_each_row(&source, &format!("SELECT * FROM \"{table}\""), |row| {
            let places: Vec<_> = (1..=row.0.len()).map(|place| format!("${place}")).collect();
            rows +=
                target.execute(&format!("INSERT INTO \"{table}\" VALUES ({})", places.join(", ")), &row.0)?;
            Ok(())
        })?;
    }
    target.script("COMMIT")?;
    Ok(rows)
}
