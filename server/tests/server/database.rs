//! Empty databases of each kind, and a way behind the server's back.

use std::process::Command;

use tempfile::TempDir;

pub struct Database {
    pub location: String,
    pub folder: TempDir,
}

fn psql(url: &str, sql: &str) -> String {
    let output = Command::new("psql")
        .args([
            "--no-psqlrc",
            "--tuples-only",
            "--no-align",
            url,
            "--command",
            sql,
        ])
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
    pub fn sqlite() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            location: folder.path().join("test.db").to_str().unwrap().to_owned(),
            folder,
        }
    }

    /// A new database on the throwaway server that `.ci/postgres` starts.
    #[cfg(feature = "postgres")]
    pub fn postgres() -> Self {
        let server = std::env::var("TEST_POSTGRES").expect("run this through .ci/postgres");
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

    fn file(&self) -> Option<rusqlite::Connection> {
        (!self.location.contains("://"))
            .then(|| rusqlite::Connection::open(&self.location).unwrap())
    }

    pub fn run(&self, sql: &str) {
        self.file().map_or_else(
            || _ = psql(&self.location, sql),
            |file| file.execute_batch(sql).unwrap(),
        );
    }

    pub fn count(&self, table: &str) -> i64 {
        let count = format!("SELECT COUNT(*) FROM {table}");
        match self.file() {
            Some(file) => file.query_row(&count, (), |row| row.get(0)).unwrap(),
            None => psql(&self.location, &count).trim().parse().unwrap(),
        }
    }

    /// The bytes of a SQLite database, including what is still in its log.
    pub fn size(&self) -> i64 {
        let size = "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()";
        self.file()
            .unwrap()
            .query_row(size, (), |row| row.get(0))
            .unwrap()
    }

    /// Whether `text` is in any row, as text or among bytes.
    pub fn holds(&self, text: &str) -> bool {
        let Some(file) = self.file() else {
            let dump = Command::new("pg_dump")
                .args(["--data-only", &self.location])
                .output()
                .unwrap();
            let dump = String::from_utf8(dump.stdout).unwrap();
            return dump.contains(text) || dump.contains(&hex::encode(text));
        };
        let copy = tempfile::tempdir().unwrap();
        let path = copy.path().join("copy.db");
        file.execute("VACUUM INTO ?", [path.to_str()]).unwrap();
        std::fs::read(path)
            .unwrap()
            .windows(text.len())
            .any(|bytes| bytes == text.as_bytes())
    }

    /// Whether `text` is anywhere in a SQLite database's files, even in space that no row uses.
    pub fn files_hold(&self, text: &str) -> bool {
        // Another process reads them, since closing a file here would drop the server's locks on it.
        let search = Command::new("grep")
            .args(["-rqF", text])
            .arg(self.folder.path())
            .status();
        search.unwrap().success()
    }

    /// Gives the tables the shape that they had in format 3.
    pub fn go_back_to_format_3(&self) {
        self.run(
            "DROP TABLE guests; DROP INDEX replay_players_by_tag; ALTER TABLE replay_players DROP COLUMN seen_by;
             CREATE INDEX replay_players_by_tag ON replay_players (tag, finished_at);
             ALTER TABLE rooms DROP COLUMN released;
             DROP TABLE players; DROP TABLE ratings; DROP TABLE racing; DROP TABLE dailies; DROP TABLE seats;
             DROP TABLE tallies; DROP TABLE games; DROP TABLE sectors; DROP TABLE workplaces; DROP TABLE diggers;
             DROP INDEX replay_players_to_count; ALTER TABLE replay_players DROP COLUMN to_count;
             DROP TABLE unread_rooms; DROP TABLE erasures; DROP TABLE announcements;
             DROP INDEX scores_by_holder; DROP INDEX scores_by_room;
             CREATE TABLE bans (address TEXT PRIMARY KEY); INSERT INTO bans SELECT target FROM sanctions WHERE kind = 1;
             DROP TABLE sanctions; ALTER TABLE nodes DROP COLUMN online; ALTER TABLE nodes DROP COLUMN searching;
             UPDATE server SET format = 3",
        );
    }

    /// Makes every move's commit fail, as a full disk does, or lets them through again.
    pub fn set_failing(&self, failing: bool) {
        for table in ["log", "server"] {
            let event = if table == "log" { "INSERT" } else { "UPDATE" };
            self.run(&match (self.file().is_some(), failing) {
                (true, true) => format!("CREATE TRIGGER full_{table} BEFORE {event} ON {table} BEGIN SELECT RAISE(ABORT, 'full'); END"),
                (true, false) => format!("DROP TRIGGER full_{table}"),
                (false, true) => format!("ALTER TABLE {table} ADD CONSTRAINT disk_full CHECK (false) NOT VALID"),
                (false, false) => format!("ALTER TABLE {table} DROP CONSTRAINT disk_full"),
            });
        }
    }
}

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
