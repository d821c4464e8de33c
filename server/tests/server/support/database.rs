//! Temporary SQLite and PostgreSQL databases, which a test can also read and change directly.

use std::process::Command;

use tempfile::TempDir;

/// The tables that [`Database::start_failing`] blocks, each with the statement that writes to it.
const FAILING_WRITES: [(&str, &str); 2] = [("log", "INSERT"), ("server", "UPDATE")];

pub struct Database {
    /// What the server takes as `--db`: a file's path, or a PostgreSQL URL.
    pub location: String,
    /// A temporary folder for the test's files. A SQLite database is in it too.
    pub folder: TempDir,
}

/// Runs SQL on PostgreSQL, and returns the rows as text.
fn psql(url: &str, sql: &str) -> String {
    // A dump is too long to be an argument.
    let script = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&script, sql).unwrap();
    let output = Command::new("psql")
        .args(["--no-psqlrc", "--tuples-only", "--no-align", url])
        .args(["--set", "ON_ERROR_STOP=1", "--file"])
        .arg(script.path())
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

impl Database {
    /// A SQLite database whose file does not exist yet.
    pub fn sqlite() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            location: folder.path().join("test.db").to_str().unwrap().to_owned(),
            folder,
        }
    }

    /// A SQLite database whose file starts out with these bytes.
    pub fn sqlite_from(bytes: &[u8]) -> Self {
        let db = Self::sqlite();
        std::fs::write(&db.location, bytes).unwrap();
        db
    }

    /// A new database on the throwaway server that `.ci/postgres` starts.
    #[cfg(feature = "postgres")]
    pub fn postgres() -> Self {
        let server = std::env::var("TEST_POSTGRES").expect("run this through .ci/postgres");
        // The name is random only so that it is unique.
        let name = format!("test_{}", rand::random::<u64>());
        psql(
            &format!("{server}/postgres"),
            &format!("CREATE DATABASE {name}"),
        );
        Self {
            location: format!("{server}/{name}"),
            folder: tempfile::tempdir().unwrap(),
        }
    }

    /// A new connection to the SQLite file, or `None` if this is a PostgreSQL database.
    fn open_sqlite(&self) -> Option<rusqlite::Connection> {
        if self.location.contains("://") {
            return None;
        }
        Some(rusqlite::Connection::open(&self.location).unwrap())
    }

    /// Runs one or more SQL statements.
    pub fn run(&self, sql: &str) {
        match self.open_sqlite() {
            Some(sqlite) => sqlite.execute_batch(sql).unwrap(),
            None => _ = psql(&self.location, sql),
        }
    }

    /// Counts rows. `from` is what follows `FROM`: a table, and perhaps a `WHERE` clause.
    pub fn count(&self, from: &str) -> i64 {
        let query = format!("SELECT COUNT(*) FROM {from}");
        match self.open_sqlite() {
            Some(sqlite) => sqlite.query_row(&query, (), |row| row.get(0)).unwrap(),
            None => psql(&self.location, &query).trim().parse().unwrap(),
        }
    }

    /// The size in bytes of a SQLite database, including what is still in its write-ahead log.
    pub fn size(&self) -> i64 {
        let size = "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()";
        self.open_sqlite()
            .unwrap()
            .query_row(size, (), |row| row.get(0))
            .unwrap()
    }

    /// Whether `text` is in any row, in a text column or a binary one.
    pub fn contains_text(&self, text: &str) -> bool {
        let Some(sqlite) = self.open_sqlite() else {
            let dump = Command::new("pg_dump")
                .args(["--data-only", &self.location])
                .output()
                .unwrap();
            let dump = String::from_utf8(dump.stdout).unwrap();
            return dump.contains(text) || dump.contains(&hex::encode(text));
        };
        // A vacuumed copy has the live rows, and nothing that was deleted.
        let copy = tempfile::tempdir().unwrap();
        let path = copy.path().join("copy.db");
        sqlite.execute("VACUUM INTO ?", [path.to_str()]).unwrap();
        let contents = std::fs::read(path).unwrap();
        contents
            .windows(text.len())
            .any(|bytes| bytes == text.as_bytes())
    }

    /// Whether `text` is anywhere in a SQLite database's files, even in space that no row uses.
    pub fn files_contain_text(&self, text: &str) -> bool {
        // Another process must read the files. File locks belong to a process, so closing a file
        // here would release the locks of a server that runs in this process.
        let search = Command::new("grep")
            .args(["-rqF", text])
            .arg(self.folder.path())
            .status();
        search.unwrap().success()
    }

    /// Changes the schema back to format 3, so that the next server has to migrate it.
    pub fn downgrade_to_format_3(&self) {
        self.run(
            "DROP TABLE guests;
             DROP TABLE reports;
             DROP TABLE meetings;
             DROP INDEX rooms_by_creator;
             ALTER TABLE rooms DROP COLUMN creator;
             DROP INDEX replay_players_by_tag;
             ALTER TABLE replay_players DROP COLUMN seen_by;
             CREATE INDEX replay_players_by_tag ON replay_players (tag, finished_at);
             ALTER TABLE rooms DROP COLUMN released;
             DROP TABLE players;
             DROP TABLE ratings;
             DROP TABLE racing;
             DROP TABLE dailies;
             DROP TABLE seats;
             DROP TABLE tallies;
             DROP TABLE games;
             DROP TABLE sectors;
             DROP TABLE workplaces;
             DROP TABLE diggers;
             DROP INDEX replay_players_to_count;
             ALTER TABLE replay_players DROP COLUMN to_count;
             DROP TABLE unread_rooms;
             DROP TABLE erasures;
             DROP TABLE announcements;
             DROP INDEX scores_by_holder;
             DROP INDEX scores_by_room;
             CREATE TABLE bans (address TEXT PRIMARY KEY);
             INSERT INTO bans SELECT target FROM sanctions WHERE kind = 1;
             DROP TABLE sanctions;
             ALTER TABLE nodes DROP COLUMN online;
             ALTER TABLE nodes DROP COLUMN searching;
             UPDATE server SET format = 3",
        );
    }

    /// Makes the commit of every move fail, as a full disk does.
    pub fn start_failing(&self) {
        for (table, event) in FAILING_WRITES {
            let sql = match self.open_sqlite() {
                Some(_) => format!(
                    "CREATE TRIGGER full_{table} BEFORE {event} ON {table} BEGIN SELECT RAISE(ABORT, 'full'); END"
                ),
                None => {
                    format!("ALTER TABLE {table} ADD CONSTRAINT disk_full CHECK (false) NOT VALID")
                }
            };
            self.run(&sql);
        }
    }

    /// Undoes [`Self::start_failing`].
    pub fn stop_failing(&self) {
        for (table, _) in FAILING_WRITES {
            let sql = match self.open_sqlite() {
                Some(_) => format!("DROP TRIGGER full_{table}"),
                None => format!("ALTER TABLE {table} DROP CONSTRAINT disk_full"),
            };
            self.run(&sql);
        }
    }
}

/// Runs each listed `async fn(Database)` as two tests, `sqlite::NAME` and `postgres::NAME`.
macro_rules! on_every_database {
    ($($test:ident),* $(,)?) => {
        mod sqlite {
            $(#[tokio::test(flavor = "multi_thread")]
            async fn $test() {
                super::$test(super::Database::sqlite()).await;
            })*
        }

        #[cfg(feature = "postgres")]
        mod postgres {
            $(#[tokio::test(flavor = "multi_thread")]
            #[ignore = "needs PostgreSQL, which .ci/run starts"]
            async fn $test() {
                super::$test(super::Database::postgres()).await;
            })*
        }
    };
}
pub(crate) use on_every_database;
