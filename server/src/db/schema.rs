//! The tables, and the steps that bring an older database up to date.

use super::sql::{Dialect, Rows, Statement, sql};
use super::{DbError, Result};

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
    migration!("format-5.sql"),
];

/// The format that this server writes.
pub(super) const FORMAT: usize = MIGRATIONS.len();

pub(super) const FIND_FORMAT: &str = "SELECT format FROM server";

/// The format of a database that has our tables, from the rows of [`FIND_FORMAT`].
pub(super) fn format(found: Rows) -> Result<usize> {
    match found.first().map(|row| row.int(0)).transpose()? {
        Some(found) if found > FORMAT => Err(DbError::Newer {
            found,
            known: FORMAT,
        }),
        Some(found) => Ok(found),
        None => Err(DbError::Damaged("its format number is missing".to_owned())),
    }
}

/// What upgrades from format `from`, where 0 is an empty database: a script, and then a statement.
pub(super) fn upgrade(from: usize, dialect: Dialect) -> (String, Statement) {
    let scripts = MIGRATIONS.iter().skip(from).map(|migration| match dialect {
        Dialect::Sqlite => migration.sqlite,
        Dialect::Postgres => migration.postgres,
    });
    let note = if from == 0 {
        let secret = rand::random::<[u8; 32]>().to_vec();
        sql!(
            "INSERT INTO server (format, secret, probed_at) VALUES ($1, $2, 0)",
            FORMAT as u64,
            secret
        )
    } else {
        sql!(
            "UPDATE server SET format = $1 WHERE format < $1",
            FORMAT as u64
        )
    };
    (scripts.collect(), note)
}

#[cfg(test)]
#[cfg(feature = "postgres")]
mod tests {
    use super::*;
    use crate::db::tests::open;
    use crate::db::{Db, test_postgres};

    async fn listed(store: &Db, query: &'static str) -> Vec<String> {
        store
            .list(sql!(query))
            .await
            .unwrap()
            .iter()
            .map(|row| row.text(0).unwrap())
            .collect()
    }

    /// `import` copies rows by the order of their columns.
    #[tokio::test]
    #[ignore = "needs PostgreSQL; run it through .ci/postgres"]
    async fn both_engines_get_the_same_columns_in_the_same_order_and_the_same_indexes() {
        let (sqlite, postgres) = (open(":memory:").await, open(&test_postgres().await).await);
        let sqlite_columns = "SELECT tables.name || '.' || columns.name FROM sqlite_schema AS tables,
            pragma_table_info(tables.name) AS columns WHERE tables.type = 'table' ORDER BY tables.name, cid";
        let postgres_columns =
            "SELECT table_name || '.' || column_name FROM information_schema.columns
            WHERE table_schema = 'public' ORDER BY table_name, ordinal_position";
        assert_eq!(
            listed(&sqlite, sqlite_columns).await,
            listed(&postgres, postgres_columns).await
        );
        let sqlite_indexes =
            "SELECT name FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL ORDER BY name";
        let postgres_indexes = "SELECT indexname || '' FROM pg_indexes
            WHERE schemaname = 'public' AND indexname NOT IN (SELECT conname FROM pg_constraint) ORDER BY indexname";
        assert_eq!(
            listed(&sqlite, sqlite_indexes).await,
            listed(&postgres, postgres_indexes).await
        );
    }
}
