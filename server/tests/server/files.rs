//! The SQLite file: bad ones are refused and live ones can be copied.

use std::fs;

use sweepers_server::Server;

use crate::formats::FORMAT_1;
use crate::support::*;

async fn assert_refused_untouched(db: &Database, cause: &str) {
    let before = fs::read(&db.location).unwrap();
    let error = format!(
        "{:#}",
        Server::start(config(&db.location))
            .await
            .err()
            .expect(cause)
    );
    assert!(
        error.contains(cause) && error.contains(&db.location),
        "{error}"
    );
    assert!(
        fs::read(&db.location).unwrap() == before,
        "the file was changed"
    );
}

#[tokio::test]
async fn a_newer_foreign_damaged_or_held_file_is_refused_and_left_untouched() {
    let with = |bytes: &[u8]| {
        let db = Database::sqlite();
        fs::write(&db.location, bytes).unwrap();
        db
    };
    let (newer, foreign, held) = (with(FORMAT_1), with(b""), with(FORMAT_1));
    newer.run("UPDATE server SET format = 99");
    foreign.run("CREATE TABLE recipes (name)");
    let _holder = start(&held.location).await;
    let mut overwritten = FORMAT_1.to_vec();
    overwritten[20_000..40_000].fill(0xa5);

    assert_refused_untouched(&newer, "format 99").await;
    assert_refused_untouched(&foreign, "not a Sweepers database").await;
    assert_refused_untouched(&with(b"dear diary"), "not a Sweepers database").await;
    assert_refused_untouched(&with(&overwritten), "damaged").await;
    assert_refused_untouched(&with(&FORMAT_1[..FORMAT_1.len() / 2]), "damaged").await;
    assert_refused_untouched(&held, "another server").await;
}

#[tokio::test]
async fn a_backup_of_a_live_database_plays_on_and_replaces_nothing() {
    let db = Database::sqlite();
    let (_server, client) = start(&db.location).await;
    let ann = client.host(coop(), SMALL).await;
    ann.open(0, 0).await;
    let copy = db.folder.path().join("copy.db");
    let backup = || {
        binary(&db.location)
            .arg("backup")
            .arg(&copy)
            .output()
            .unwrap()
            .status
            .success()
    };
    assert_eq!([backup(), backup()], [true, false]);

    let (_server, client) = start(copy.to_str().unwrap()).await;
    assert_eq!(ann.through(&client).open(4, 0).await.score, 19);
}

#[tokio::test]
async fn a_backup_is_not_mixed_with_the_log_that_a_crash_left() {
    let db = Database::sqlite();
    let server = Process::start(&db.location);
    let ann = connect(server.address).host(coop(), SMALL).await;
    let copy = db.folder.path().join("copy.db");
    assert!(
        binary(&db.location)
            .arg("backup")
            .arg(&copy)
            .status()
            .unwrap()
            .success()
    );
    ann.open(0, 0).await;
    drop(server);

    fs::copy(copy, &db.location).unwrap();
    assert_refused_untouched(&db, "test.db-wal is left from another database").await;
    ["-wal", "-shm"]
        .iter()
        .for_each(|ending| fs::remove_file(db.location.clone() + ending).unwrap());
    let (_server, client) = start(&db.location).await;
    assert_eq!(ann.through(&client).open(0, 0).await.score, 9);
}
