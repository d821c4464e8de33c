//! The tables, and the steps that bring an older database up to date.

use super::sql::{Dialect, Sql, params};
use super::{Result, StoreError};

/// One change of the tables, written out for each engine. A test checks that the two agree.
struct Migration {
    sqlite: &'static str,
    postgres: &'static str,
}

macro_rules! migration {
    ($file:literal) => {
        Migration {
            sqlite: include_str!(concat!("sqlite/", $file)),
            postgres: include_str!(concat!("postgres/", $file)),
        }
    };
}

/// Entry N turns format N into format N + 1. Released entries never change.
///
/// A new kind of fact is a new format too, even with an empty entry: an older server must
/// refuse the file instead of failing on one room.
const MIGRATIONS: &[Migration] = &[
    migration!("format-1.sql"),
    migration!("format-2.sql"),
    migration!("format-3.sql"),
    migration!("format-4.sql"),
];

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
pub(super) fn migrate(sql: &mut dyn Sql, from: usize) -> Result<()> {
    for migration in MIGRATIONS.iter().skip(from) {
        sql.script(match sql.dialect() {
            Dialect::Sqlite => migration.sqlite,
            Dialect::Postgres => migration.postgres,
        })?;
    }
    if from == 0 {
        let secret = rand::random::<[u8; 32]>().to_vec();
        sql.execute("INSERT INTO server (format, secret, probed_at) VALUES (0, $1, 0)", params![secret])?;
    }
    sql.execute("UPDATE server SET format = $1 WHERE format < $1", params![FORMAT as u64]).map(drop)
}

#[cfg(test)]
#[cfg(feature = "postgres")]
mod tests {
    use crate::store::postgres::Postgres;
    use crate::store::sql::Database;
    use crate::store::sqlite::Memory;

    fn listed(database: &dyn Database, query: &str) -> Vec<String> {
        let rows = database.connect().unwrap().query(query, &[]).unwrap();
        rows.iter().map(|row| row.text(0).unwrap()).collect()
    }

    /// `import` copies rows by the order of their columns.
    #[test]
    #[ignore = "needs PostgreSQL; run it through .ci/postgres"]
    fn both_engines_get_the_same_columns_in_the_same_order_and_the_same_indexes() {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let _beside = runtime.enter();
        let postgres = Postgres::open(&crate::store::test_postgres()).unwrap();
        let sqlite_columns = "SELECT tables.name || '.' || columns.name FROM sqlite_schema AS tables,
            pragma_table_info(tables.name) AS columns WHERE tables.type = 'table' ORDER BY tables.name, cid";
        let postgres_columns = "SELECT table_name || '.' || column_name FROM information_schema.columns
            WHERE table_schema = 'public' ORDER BY table_name, ordinal_position";
        assert_eq!(listed(&Memory, sqlite_columns), listed(&postgres, postgres_columns));
        let sqlite_indexes =
            "SELECT name FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL ORDER BY name";
        let postgres_indexes = "SELECT indexname || '' FROM pg_indexes
            WHERE schemaname = 'public' AND indexname NOT IN (SELECT conname FROM pg_constraint) ORDER BY indexname";
        assert_eq!(listed(&Memory, sqlite_indexes), listed(&postgres, postgres_indexes));
    }
}
