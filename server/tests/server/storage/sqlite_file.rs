//! The SQLite file: the server refuses a bad one without changing it, and can back up one that is
//! in use.

use std::fs;

use super::formats::FORMAT_1;
use crate::support::*;

/// Checks that no server starts on `db`, that the error names the file and `cause`, and that the
/// file is unchanged.
async fn assert_refused_untouched(db: &Database, cause: &str) {
    let before = fs::read(&db.location).unwrap();
    let error = start_error(&db.location).await.expect(cause);
    assert!(error.contains(cause), "{error}");
    assert!(error.contains(&db.location), "{error}");
    assert!(
        fs::read(&db.location).unwrap() == before,
        "the file was changed"
    );
}

#[tokio::test]
async fn a_newer_foreign_damaged_or_locked_file_is_refused_and_left_untouched() {
    let newer = Database::sqlite_from(FORMAT_1);
    newer.run("UPDATE server SET format = 99");
    assert_refused_untouched(&newer, "format 99").await;

    let foreign = Database::sqlite_from(b"");
    foreign.run("CREATE TABLE recipes (name)");
    assert_refused_untouched(&foreign, "not a Sweepers database").await;

    let text_file = Database::sqlite_from(b"dear diary");
    assert_refused_untouched(&text_file, "not a Sweepers database").await;

    let mut bytes = FORMAT_1.to_vec();
    bytes[20_000..40_000].fill(0xa5);
    let overwritten = Database::sqlite_from(&bytes);
    assert_refused_untouched(&overwritten, "damaged").await;

    let truncated = Database::sqlite_from(&FORMAT_1[..FORMAT_1.len() / 2]);
    assert_refused_untouched(&truncated, "damaged").await;

    let in_use = Database::sqlite_from(FORMAT_1);
    let _other_server = start(&in_use.location).await;
    assert_refused_untouched(&in_use, "another server").await;
}

#[tokio::test]
async fn a_backup_of_a_live_database_is_playable_and_overwrites_no_file() {
    let db = Database::sqlite();
    let (_server, client) = start(&db.location).await;
    let ann = client.host(coop(), SMALL).await;
    ann.open(0, 0).await;
    let copy = db.folder.path().join("copy.db");
    assert!(run_subcommand(&db.location, "backup", &copy));
    assert!(
        !run_subcommand(&db.location, "backup", &copy),
        "the copy exists already"
    );

    let (_server, client) = start(copy.to_str().unwrap()).await;
    assert_eq!(ann.connected_via(&client).open(4, 0).await.score, 19);
}

#[tokio::test]
async fn a_backup_is_not_mixed_with_the_log_that_a_crash_left() {
    let db = Database::sqlite();
    let server = ServerProcess::start(&db.location);
    let ann = connect(server.address).host(coop(), SMALL).await;
    let copy = db.folder.path().join("copy.db");
    assert!(run_subcommand(&db.location, "backup", &copy));
    ann.open(0, 0).await;
    drop(server);

    // Restore the backup, but leave the crashed server's write-ahead log beside it.
    fs::copy(copy, &db.location).unwrap();
    assert_refused_untouched(&db, "test.db-wal is left from another database").await;

    for suffix in ["-wal", "-shm"] {
        fs::remove_file(db.location.clone() + suffix).unwrap();
    }
    let (_server, client) = start(&db.location).await;
    assert_eq!(ann.connected_via(&client).open(0, 0).await.score, 9);
}
