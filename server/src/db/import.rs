//! Moves a SQLite database into PostgreSQL.

use std::path::Path;

use tokio::runtime::Runtime;

use super::leases::running_nodes;
use super::postgres::{Pipeline, Postgres};
use super::sql::{Statement, Value, sql};
use super::sqlite::{self, SqliteFile};
use super::{DbError, Location, Result};

/// How much is sent before the answers are read.
const FLIGHT_BYTES: usize = 1 << 20;

/// Copies everything in the SQLite file `from` into the unused PostgreSQL database at `url`, in
/// one transaction, and returns the number of rows. The file is only read. It blocks.
pub(crate) fn import(from: &Path, url: &str) -> Result<u64> {
    if Location::of(url)? != Location::Postgres {
        return Err(DbError::Failed(
            "--db must name a PostgreSQL database".to_owned(),
        ));
    }
    // Moves that a running server made after the copy would be lost.
    let _lock = sqlite::lock(&from.canonicalize()?)?;
    // An older format is upgraded in a copy.
    let folder = tempfile::tempdir()?;
    let copy = folder.path().join("import.db");
    sqlite::backup(from, &copy)?;
    drop(SqliteFile::open(&copy)?);
    let (source, _) = sqlite::inspect(&copy)?;

    let runtime = Runtime::new()?;
    let mut target = runtime.block_on(begin(url))?;
    let (mut rows, mut bytes, mut flight) = (0, 0, Vec::new());
    let tables =
        sql!("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'");
    for table in sqlite::query(&source, &tables)? {
        let table = table.text(0)?.replace('"', "");
        flight.push(sql!(format!("DELETE FROM \"{table}\"")));
        sqlite::for_each_row(&source, &format!("SELECT * FROM \"{table}\""), |row| {
            let places: Vec<_> = (1..=row.0.len()).map(|place| format!("${place}")).collect();
            let text = format!("INSERT INTO \"{table}\" VALUES ({})", places.join(", "));
            (rows, bytes) = (
                rows + 1,
                bytes + text.len() + row.0.iter().map(Value::bytes).sum::<usize>(),
            );
            flight.push(Statement {
                text: text.into(),
                params: row.0,
            });
            if bytes >= FLIGHT_BYTES {
                bytes = 0;
                runtime.block_on(target.query(&std::mem::take(&mut flight)))?;
            }
            Ok(())
        })?;
    }
    flight.push(sql!("COMMIT"));
    runtime.block_on(target.query(&flight))?;
    Ok(rows)
}

/// Starts the transaction, if the database is unused.
async fn begin(url: &str) -> Result<Pipeline> {
    let refused = |why: &str| Err(DbError::Failed(why.to_owned()));
    let mut target = Postgres::open(url).await?.connect_for_bulk().await?;
    target
        .script("BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0; LOCK TABLE nodes, rooms")
        .await?;
    if target.finds(running_nodes()).await? {
        return refused("a server is using the PostgreSQL database; stop it first");
    }
    let used = "SELECT 1 FROM rooms WHERE name IS DISTINCT FROM 'lobby' OR players > 0
        UNION ALL SELECT 1 FROM scores UNION ALL SELECT 1 FROM replays UNION ALL SELECT 1 FROM sanctions LIMIT 1";
    if target.finds(sql!(used)).await? {
        return refused("the PostgreSQL database already has games; import needs an unused one");
    }
    Ok(target)
}
