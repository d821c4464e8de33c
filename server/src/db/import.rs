//! Copies a SQLite database into PostgreSQL.

use std::path::Path;

use tokio::runtime::Runtime;

use super::leases::running_nodes;
use super::postgres::{Pipeline, Postgres};
use super::sql::{Statement, sql};
use super::sqlite::{self, SqliteFile};
use super::{DbError, Location, Result};

/// How many bytes of statements are sent before their answers are read.
const MAX_BATCH_BYTES: usize = 1 << 20;

/// Copies everything in the SQLite file `from` into the unused PostgreSQL database at `url`, in
/// one transaction, and returns the number of rows. The file is only read. It blocks.
pub(crate) fn import(from: &Path, url: &str) -> Result<u64> {
    if Location::of(url)? != Location::Postgres {
        return Err(DbError::Failed(
            "--db must name a PostgreSQL database".to_owned(),
        ));
    }
    // No server may be using the file, because the moves that it made after the copy would be lost.
    let _lock = sqlite::lock(&from.canonicalize()?)?;
    // Opening a file upgrades its format, so that is done to a copy.
    let folder = tempfile::tempdir()?;
    let copy = folder.path().join("import.db");
    sqlite::backup(from, &copy)?;
    drop(SqliteFile::open(&copy)?);
    let (source, _) = sqlite::inspect(&copy)?;

    let runtime = Runtime::new()?;
    let mut target = runtime.block_on(begin(url))?;
    let mut rows = 0;
    let mut batch = Vec::new();
    let mut batch_bytes = 0;
    let tables =
        sql!("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'");
    for table in sqlite::query(&source, &tables)? {
        let table = table.string("name")?.replace('"', "");
        batch.push(sql!(format!("DELETE FROM \"{table}\"")));
        sqlite::for_each_row(&source, &format!("SELECT * FROM \"{table}\""), |row| {
            let placeholders: Vec<_> = (1..=row.values.len()).map(|n| format!("${n}")).collect();
            let text = format!(
                "INSERT INTO \"{table}\" VALUES ({})",
                placeholders.join(", ")
            );
            rows += 1;
            batch_bytes += text.len() + row.bytes();
            batch.push(Statement {
                text: text.into(),
                params: row.values,
            });
            if batch_bytes >= MAX_BATCH_BYTES {
                batch_bytes = 0;
                runtime.block_on(target.query(&std::mem::take(&mut batch)))?;
            }
            Ok(())
        })?;
    }
    batch.push(sql!("COMMIT"));
    runtime.block_on(target.query(&batch))?;
    Ok(rows)
}

/// Connects and starts the transaction. Fails if a server is using the database, or it has games.
async fn begin(url: &str) -> Result<Pipeline> {
    let refused = |why: &str| Err(DbError::Failed(why.to_owned()));
    let mut target = Postgres::open(url).await?.connect_for_bulk().await?;
    target
        .script("BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0; LOCK TABLE nodes, rooms")
        .await?;
    if target.has_rows(running_nodes()).await? {
        return refused("a server is using the PostgreSQL database; stop it first");
    }
    let used = "SELECT 1 FROM rooms WHERE name IS DISTINCT FROM 'lobby' OR players > 0
        UNION ALL SELECT 1 FROM scores UNION ALL SELECT 1 FROM replays UNION ALL SELECT 1 FROM sanctions LIMIT 1";
    if target.has_rows(sql!(used)).await? {
        return refused("the PostgreSQL database already has games; import needs an unused one");
    }
    Ok(target)
}
