//! Local games, which all of a user's windows share.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sweepers_api::{Client, pb, reason};

use crate::*;

/// One click wins it.
const WIN: (&str, &str) = ("solo 3x3 --mines 8", "open 1 1\n");

impl Home {
    fn data(&self, name: &str) -> PathBuf {
        self.0.path().join("sweepers").join(name)
    }

    fn contact(&self) -> Value {
        serde_json::from_slice(&fs::read(self.data("local-server/contact.json")).unwrap()).unwrap()
    }

    /// How each game has ended, oldest first, on the kind of board that was played last.
    fn endings(&self) -> Vec<Value> {
        let tallies = self.json("stats", "");
        let games = tallies
            .first()
            .and_then(|tally| tally["history"].as_array());
        games
            .into_iter()
            .flatten()
            .map(|game| game["end"].clone())
            .collect()
    }

    /// A window in the middle of an expert game.
    fn start_expert(&self) -> Window {
        let mut window = self.start("solo expert");
        window.type_line("open 4 4").prints("Opened");
        window
    }
}

#[tokio::test]
async fn every_call_needs_the_secret_that_only_the_user_can_read() {
    let home = Home::new();
    let _window = home.start_expert();
    let stranger = Client::new(
        &home.contact()["address"].as_str().unwrap().parse().unwrap(),
        None,
    )
    .unwrap();
    let refusals = [
        stranger.call(pb::PingRequest {}).await.unwrap_err(),
        stranger
            .call(pb::CreateRoomRequest::default())
            .await
            .unwrap_err(),
        stranger
            .call(pb::JoinWorldRequest::default())
            .await
            .unwrap_err(),
        stranger
            .call(pb::WatchRequest::default())
            .await
            .unwrap_err(),
    ];
    assert!(
        refusals
            .iter()
            .all(|status| reason(status).as_deref() == Some("NOT_INVITED"))
    );
    #[cfg(unix)]
    for path in ["local-server", "local-server/contact.json"] {
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&fs::metadata(home.data(path)).unwrap()) & 0o077,
            0
        );
    }
}

#[test]
fn windows_share_one_history_and_outlast_each_other() {
    let home = Home::new();
    let first = home.start_expert();
    let mut second = home.start("world");
    second.prints("around");
    home.run(WIN.0, WIN.1);
    first.quit();
    second.type_line("players").prints("Nobody else is digging");
    assert_eq!(home.endings(), ["won"]);
    assert!(home.run("review", "").contains("1 move"));
}

#[test]
fn commands_that_start_together_get_one_server() {
    let home = Home::new();
    let commands = [(); 6].map(|()| home.command("stats").spawn().unwrap());
    for command in commands {
        let output = command.wait_with_output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

#[test]
fn a_game_that_is_dropped_counts_as_given_up() {
    let home = Home::new();
    home.run("solo expert", "open 4 4\n");
    assert!(home.endings().is_empty());
    home.run("solo expert --new", "open 4 4\n");
    assert_eq!(home.endings(), ["given_up"]);
    home.run("solo expert", "open 4 4\nleave\n");
    assert_eq!(home.endings(), ["given_up"; 3]);
}

#[test]
fn a_game_that_one_window_shows_is_neither_resumed_nor_given_up_by_another() {
    let home = Home::new();
    let first = home.start_expert();
    assert!(
        home.error("solo --resume")
            .contains("another window shows it")
    );
    home.run("solo expert --new", "");
    assert!(home.endings().is_empty());
    // Its lock goes with it, however it ends.
    drop(first);
    assert!(home.run("solo --resume", "").contains("expert"));
}

#[test]
fn another_version_s_server_is_not_used() {
    let home = Home::new();
    let _window = home.start_expert();
    let mut contact = home.contact();
    contact["build"] = json!("0.0.1 0");
    fs::write(home.data("local-server/contact.json"), contact.to_string()).unwrap();
    assert!(
        home.error("stats")
            .contains("another version of sweepers has your local games open")
    );
}

#[test]
fn with_a_server_configured_local_games_are_one_flag_away() {
    let ((_server, address), home) = (server(), Home::new());
    home.run(&format!("{} --server {address}", WIN.0), WIN.1);
    assert!(
        home.error(&format!("stats --server {address}"))
            .contains("--local shows your games")
    );
    assert_eq!(
        home.json(&format!("stats --server {address} --local"), "")[0]["wins"],
        1
    );
    assert!(
        home.run(&format!("review --server {address}"), "")
            .contains("1 move")
    );
}

#[test]
fn the_daily_board_waits_for_a_first_line() {
    let home = Home::new();
    let has_started = || home.json("daily --show", "")[0]["started"] == true;
    home.run("daily", "");
    home.run("daily", "quit\n");
    assert!(!has_started());
    assert!(
        home.run("daily", "hint\n")
            .contains("Error: the daily board has no hints")
    );
    assert!(has_started());
}

#[test]
fn a_damaged_memory_is_kept_aside_and_that_is_said() {
    let home = Home::new();
    let damaged = r#"{"name": "Quillon", "ser"#;
    fs::create_dir_all(home.data("")).unwrap();
    fs::write(home.data("memory.json"), damaged).unwrap();
    let said = home.error("solo --name bob");
    let (_, kept) = said.trim().split_once("It is kept as ").unwrap();
    assert_eq!(fs::read_to_string(kept).unwrap(), damaged);
    assert_eq!(home.error("stats"), "");
}

/// Release 407e9d3 wrote these files. The first window won in 0.764 s. The second won in 0.191 s, gave a
/// game up, and left one unfinished.
fn home_after_two_windows() -> Home {
    fn copy(from: &Path, to: &Path) {
        fs::create_dir_all(to).unwrap();
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            if entry.path().is_dir() {
                copy(&entry.path(), &to.join(entry.file_name()));
            } else {
                fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
            }
        }
    }
    let home = Home::new();
    copy(
        Path::new(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/fixtures/two-windows"
        )),
        &home.data(""),
    );
    home
}

#[test]
fn a_second_window_s_database_becomes_the_one_player_s() {
    let home = home_after_two_windows();
    assert_eq!(home.endings(), ["won", "won", "given_up"]);
    assert_eq!(home.json("stats", "")[0]["best_streak"], 2);
    let scores = home.json("scores --table solo-beginner-no-guess", "");
    assert_eq!(
        Vec::from_iter(
            scores[0]["scores"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| &it["time_ms"])
        ),
        [191]
    );

    let replays = home.json("replays", "");
    assert_eq!(
        Vec::from_iter(replays.iter().map(|it| &it["members"][0]["tag"])),
        ["633aed81"; 3]
    );
    for replay in replays {
        let id = replay["id"].as_str().unwrap();
        assert!(
            home.json(&format!("replay {id}"), "")
                .iter()
                .any(|frame| frame["you"] == 1)
        );
    }
    assert!(
        home.run("solo --resume", "players")
            .contains("ann (id 1, you, host)")
    );
    assert!(home.data("local-2.db.imported").exists() && !home.data("local-2.db").exists());
}

#[test]
fn an_import_that_is_repeated_counts_nothing_twice_and_a_damaged_file_is_named() {
    let home = home_after_two_windows();
    let tokens = home.data("tokens");
    // A folder in the way stops it after the copy, where a crash could too.
    fs::create_dir_all(home.data("local-2.db.imported/in-the-way")).unwrap();
    assert!(home.error("scores").contains("local-2.db"));

    let again = Home::new();
    fs::create_dir_all(again.data("")).unwrap();
    fs::rename(tokens, again.data("tokens")).unwrap();
    for name in ["local.db", "local.db-wal", "local-2.db"] {
        fs::copy(home.data(name), again.data(name)).unwrap();
    }
    fs::write(again.data("local-3.db"), "no database").unwrap();
    assert!(
        again
            .error("scores")
            .contains("The games in local-3.db are left out: it is not a Sweepers database")
    );
    assert_eq!(again.endings(), ["won", "won", "given_up"]);
}
