//! The tables, and the steps that bring an older database up to date.

use super::sql::{Sql, params};
use super::{Result, StoreError};

/// Entry N turns format N into format N + 1. Released entries never change.
///
/// A new kind of fact is a new format too, even with an empty entry: an older server must
/// refuse the file instead of failing on one room.
const MIGRATIONS: &[&str] =
    &[include_str!("format-1.sql"), include_str!("format-2.sql"), include_str!("format-3.sql")];

/// The format that this server writes.
pub(super) const FORMAT: usize = MIGRATIONS.len();

/// The format of a database that has our tables.
pub(super) fn format(sql: &mut dyn Sql) -> Result<usize> {
    match sql.first("SELECT format FROM server", &[])?.map(|row| row.int(0)).transpose()? {
        Some(found) if found > FORMAT => Err(StoreError::Newer { found, known: FORMAT }),
        Some(found) => Ok(found),
        None => Err(StoreError::Damaged("its format number is missing".to_owned())),
    }
}

/// Upgrades from format `from`, where 0 is an empty database, inside the caller's transaction.
/// `adapt` turns the scripts into the database's dialect.
pub(super) fn migrate(sql: &mut dyn Sql, from: usize, adapt: fn(&str) -> String) -> Result<()> {
    for migration in MIGRATIONS.iter().skip(from) {
        sql.script(&adapt(migration))?;
    }
    if from == 0 {
        let secret = rand::random::<[u8; 32]>().to_vec();
        sql.execute("INSERT INTO server (format, secret, probed_at) VALUES (0, ?1, 0)", params![secret])?;
    }
    sql.execute("UPDATE server SET format = ?1 WHERE format < ?1", params![FORMAT as u64]).map(drop)
}
