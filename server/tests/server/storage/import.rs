//! `sweepers-server import`, which copies a SQLite database into PostgreSQL.

use std::fs;

use super::formats::{
    FORMAT_1, FORMAT_4, FORMAT_5, assert_holds_format_1, assert_holds_format_4,
    assert_holds_format_5,
};
use crate::support::*;

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn an_import_moves_a_file_whole_and_only_into_an_unused_database() {
    let db = Database::postgres();
    let file = db.folder.path().join("old.db");
    fs::write(&file, FORMAT_1).unwrap();
    assert!(run_subcommand(&db.location, "import", &file));
    assert!(
        !run_subcommand(&db.location, "import", &file),
        "the database is now in use"
    );
    assert!(fs::read(&file).unwrap() == FORMAT_1);
    let (_server, client) = start(&db.location).await;
    assert_holds_format_1(&client).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn an_import_carries_the_players_and_the_world() {
    let db = Database::postgres();
    let file = db.folder.path().join("old.db");
    fs::write(&file, FORMAT_4).unwrap();
    assert!(run_subcommand(&db.location, "import", &file));
    assert_holds_format_4(&db).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn an_import_carries_the_tables_bots_and_reports() {
    let db = Database::postgres();
    let file = db.folder.path().join("old.db");
    fs::write(&file, FORMAT_5).unwrap();
    assert!(run_subcommand(&db.location, "import", &file));
    assert_holds_format_5(&db).await;
}
