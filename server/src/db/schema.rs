//! The migrations, which create the tables and bring an older database up to date.

use super::sql::{Dialect, Rows, Statement, sql};
use super::{DbError, Result};

/// One change of the tables, written out for each engine. A test checks that the two agree.
struct Migration {
    sqlite: &'static str,
    postgres: &'static str,
}

/// Entry N turns format N into format N + 1. Released entries never change.
///
/// A new kind of event in the logs needs a new format too, even if its scripts are empty. An older
/// server must refuse the whole database, instead of failing on one room.
const MIGRATIONS: &[Migration] = &[
    Migration {
        sqlite: include_str!("sqlite/format-1.sql"),
        postgres: include_str!("postgres/format-1.sql"),
    },
    Migration {
        sqlite: include_str!("sqlite/format-2.sql"),
        postgres: include_str!("postgres/format-2.sql"),
    },
    Migration {
        sqlite: include_str!("sqlite/format-3.sql"),
        postgres: include_str!("postgres/format-3.sql"),
    },
    Migration {
        sqlite: include_str!("sqlite/format-4.sql"),
        postgres: include_str!("postgres/format-4.sql"),
    },
    Migration {
        sqlite: include_str!("sqlite/format-5.sql"),
        postgres: include_str!("postgres/format-5.sql"),
    },
];

/// The format that this server writes.
pub(super) const FORMAT: usize = MIGRATIONS.len();

pub(super) const FIND_FORMAT: &str = "SELECT format FROM server";

/// The format of a database that has our tables, from the rows of [`FIND_FORMAT`].
pub(super) fn format(found: Rows) -> Result<usize> {
    match found.first().map(|row| row.int("format")).transpose()? {
        Some(found) if found > FORMAT => Err(DbError::Newer {
            found,
            known: FORMAT,
        }),
        Some(found) => Ok(found),
        None => Err(DbError::Damaged("its format number is missing".to_owned())),
    }
}

/// Returns the script that upgrades from format `from`, and the statement that then records the new
/// format. An empty database has format 0.
pub(super) fn upgrade(from: usize, dialect: Dialect) -> (String, Statement) {
    let scripts = MIGRATIONS.iter().skip(from).map(|migration| match dialect {
        Dialect::Sqlite => migration.sqlite,
        Dialect::Postgres => migration.postgres,
    });
    let set_format = if from == 0 {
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
    (scripts.collect(), set_format)
}

#[cfg(test)]
#[cfg(feature = "postgres")]
mod tests {
    use super::*;
    use crate::db::tests::open;
    use crate::db::{Db, test_postgres};

    async fn names(store: &Db, query: &'static str) -> Vec<String> {
        store
            .list(sql!(query))
            .await
            .unwrap()
            .iter()
            .map(|row| row.string("name").unwrap())
            .collect()
    }

    /// `import` copies rows by the order of their columns.
    #[tokio::test]
    #[ignore = "needs PostgreSQL; run it through .ci/postgres"]
    async fn both_engines_get_the_same_columns_in_the_same_order_and_the_same_indexes() {
        let sqlite = open(":memory:").await;
        let postgres = open(&test_postgres().await).await;
        let sqlite_columns = "SELECT tables.name || '.' || columns.name AS name FROM sqlite_schema AS tables,
            pragma_table_info(tables.name) AS columns WHERE tables.type = 'table' ORDER BY tables.name, cid";
        let postgres_columns =
            "SELECT table_name || '.' || column_name AS name FROM information_schema.columns
            WHERE table_schema = 'public' ORDER BY table_name, ordinal_position";
        assert_eq!(
            names(&sqlite, sqlite_columns).await,
            names(&postgres, postgres_columns).await
        );
        let sqlite_indexes =
            "SELECT name FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL ORDER BY name";
        let postgres_indexes = "SELECT indexname || '' AS name FROM pg_indexes
            WHERE schemaname = 'public' AND indexname NOT IN (SELECT conname FROM pg_constraint) ORDER BY indexname";
        assert_eq!(
            names(&sqlite, sqlite_indexes).await,
            names(&postgres, postgres_indexes).await
        );
    }
}
