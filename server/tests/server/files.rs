//! The SQLite file: old ones open, bad ones are refused, and live ones can be copied.

use std::fs;

use sweepers_api::pb;
use sweepers_game::{Phase, RoomName};
use sweepers_server::Server;
use tonic::Code;

use crate::support::*;

/// Made by servers of these formats. They must never be replaced.
pub const FORMAT_1: &[u8] = include_bytes!("../fixtures/format-1.db");
const FORMAT_3: &[u8] = include_bytes!("../fixtures/format-3.db");

pub async fn assert_holds_format_1(client: &sweepers_api::Client) {
    let ann = client.with_token(Some("a".repeat(64))).in_room(RoomName::new("duel").unwrap());
    let view = ann.view().await;
    assert_eq!(view.rows(), ["001F#", "001##", "111##", "#?###"]);
    let seats: Vec<_> = view.players().map(|it| (it.name.as_str(), it.score, it.out, it.host)).collect();
    assert_eq!(seats, [("ann", 9, false, true), ("Zoë", 0, true, false)]);
    assert_eq!(view.log().last().unwrap().text, "well played");
    assert_eq!(ann.open(4, 0).await.score, 19);

    let scores = client.scores("solo-beginner-10-lives", pb::Period::AllTime).await;
    assert_eq!((scores.len(), scores[0].members[0].name.as_str()), (1, "ann"));
    let end = client.replay(&scores[0].replay_id).await.unwrap().pop().unwrap();
    assert_eq!((end.phase(), Some(end.progress().elapsed_ms)), (Phase::Cleared, scores[0].time_ms));
    assert_eq!(end.rows(), ann.in_room(RoomName::new("solo").unwrap()).rows().await);
}

#[tokio::test]
async fn a_database_of_format_1_opens_with_its_rooms_scores_and_replays() {
    let db = Database::sqlite();
    fs::write(&db.location, FORMAT_1).unwrap();
    let (_server, client) = start(&db.location).await;
    assert_holds_format_1(&client).await;
}

#[tokio::test]
async fn a_database_of_format_3_opens_with_every_mode_in_play() {
    let db = Database::sqlite();
    fs::write(&db.location, FORMAT_3).unwrap();
    assert_holds_format_3(&db).await;
}

#[cfg(feature = "postgres")]
#[tokio::test]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn a_postgres_database_of_format_3_opens_with_every_mode_in_play() {
    let db = Database::postgres();
    db.run(include_str!("../fixtures/format-3.sql"));
    assert_holds_format_3(&db).await;
}

async fn assert_holds_format_3(db: &Database) {
    let (_server, client) = start(&db.location).await;
    let admin = client.with_token(Some(ADMIN.into()));
    assert_eq!(admin.call(pb::BanRequest::default()).await.unwrap().addresses, ["203.0.113.9"]);
    let player =
        |token: &str, room| client.with_token(Some(token.repeat(64))).in_room(RoomName::new(room).unwrap());

    let race = player("b", "race").view().await;
    assert_eq!((race.rows()[0].as_str(), &race.progress().winner_ids[..]), ("001X#", &[1][..]));
    assert_eq!((race.me().unwrap().faults, race.player(1).unwrap().place), (1, 1));

    let flags = player("a", "flags");
    let (duel, first) = (flags.view().await, flags.replays().await.remove(0));
    assert_eq!((duel.rows()[3].as_str(), duel.progress().turn_player_id), ("B####", 2));
    assert_eq!(first.members[0].tag, "083a0037");
    assert_eq!(
        flags.replay(&first.id).await.unwrap().pop().unwrap().rows(),
        ["001A#", "00111", "11111", "B11B1"]
    );

    let banked: Vec<_> =
        player("a", "match").view().await.players().map(|it| (it.banked > 1_000, it.out)).collect();
    assert_eq!(banked, [(true, false), (false, true)]);

    let ann = player("a", "paused");
    let paused = ann.view().await;
    assert_eq!(
        (paused.phase(), paused.is_locked(), paused.next_settings().unwrap().lives),
        (Phase::Paused, true, 5)
    );
    let seats: Vec<_> = paused.players().map(|it| (it.name.as_str(), it.bot, it.host)).collect();
    assert_eq!(seats, [("ann", false, false), ("robo", true, true)]);
    assert_refused(player("c", "paused").join("cat", false).await, Code::PermissionDenied, "REMOVED");
    ann.call(pb::PauseRequest { resume: true, ..Default::default() }).await.unwrap();
    assert_eq!(ann.rows().await, ["001X#", "001##", "111##", "F####"]);
}

async fn assert_refused_untouched(db: &Database, cause: &str) {
    let before = fs::read(&db.location).unwrap();
    let error = format!("{:#}", Server::start(config(&db.location)).await.err().expect(cause));
    assert!(error.contains(cause) && error.contains(&db.location), "{error}");
    assert!(fs::read(&db.location).unwrap() == before, "the file was changed");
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
    let backup = || binary(&db.location).arg("backup").arg(&copy).output().unwrap().status.success();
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
    assert!(binary(&db.location).arg("backup").arg(&copy).status().unwrap().success());
    ann.open(0, 0).await;
    drop(server);

    fs::copy(copy, &db.location).unwrap();
    assert_refused_untouched(&db, "test.db-wal is left from another database").await;
    ["-wal", "-shm"].iter().for_each(|ending| fs::remove_file(db.location.clone() + ending).unwrap());
    let (_server, client) = start(&db.location).await;
    assert_eq!(ann.through(&client).open(0, 0).await.score, 9);
}
