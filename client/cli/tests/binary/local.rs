//! Local games, which all of a user's windows share.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sweepers_api::{Client, pb, reason};

use crate::support::{LineClient, TempHome, start_server, stdout_of_success};

/// A game that its first move wins, and that move.
const TRIVIAL_GAME: &str = "solo 3x3 --mines 8";
const WINNING_MOVE: &str = "open 1 1\n";

impl TempHome {
    /// The path of a file in the client's own folder.
    fn data_path(&self, name: &str) -> PathBuf {
        self.path().join("sweepers").join(name)
    }

    /// The file in which the background server has noted its address and its build.
    fn server_info(&self) -> Value {
        serde_json::from_slice(&fs::read(self.data_path("local-server/contact.json")).unwrap())
            .unwrap()
    }

    /// How each game has ended, oldest first, on the kind of board that was played last.
    fn game_results(&self) -> Vec<Value> {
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

    /// Starts a window and leaves it in the middle of an expert game.
    fn start_expert(&self) -> LineClient {
        let mut window = self.start("solo expert");
        window.type_line("open 4 4").wait_for_line("Opened");
        window
    }
}

#[tokio::test]
async fn every_call_needs_the_secret_that_only_the_user_can_read() {
    let home = TempHome::new();
    let _window = home.start_expert();
    let address = home.server_info()["address"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap();
    let stranger = Client::new(&address, None).unwrap();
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
            std::os::unix::fs::MetadataExt::mode(&fs::metadata(home.data_path(path)).unwrap())
                & 0o077,
            0
        );
    }
}

#[test]
fn windows_share_one_history_and_outlast_each_other() {
    let home = TempHome::new();
    let first = home.start_expert();
    let mut second = home.start("world");
    second.wait_for_line("around");
    home.run(TRIVIAL_GAME, WINNING_MOVE);
    first.quit();
    second
        .type_line("players")
        .wait_for_line("Nobody else is playing");
    assert_eq!(home.game_results(), ["won"]);
    assert!(home.run("review", "").contains("1 move"));
}

#[test]
fn commands_that_start_together_get_one_server() {
    let home = TempHome::new();
    let commands = [(); 6].map(|()| home.command("stats").spawn().unwrap());
    for command in commands {
        stdout_of_success(command.wait_with_output().unwrap());
    }
}

#[test]
fn a_game_that_is_dropped_counts_as_given_up() {
    let home = TempHome::new();
    home.run("solo expert", "open 4 4\n");
    assert!(home.game_results().is_empty());
    home.run("solo expert --new", "open 4 4\n");
    assert_eq!(home.game_results(), ["given_up"]);
    home.run("solo expert", "open 4 4\nleave\n");
    assert_eq!(home.game_results(), ["given_up"; 3]);
}

#[test]
fn asking_for_another_board_leaves_the_unfinished_game_for_later() {
    let home = TempHome::new();
    home.run("solo expert", "open 4 4\n");
    let other = home.run("solo beginner", "");
    assert!(
        other.contains("beginner") && !other.contains("unfinished"),
        "{other}"
    );
    assert!(home.run("solo --resume", "").contains("expert"));
    assert!(TempHome::new().run("solo", "").contains("solo, beginner"));
}

#[test]
fn a_game_that_one_window_shows_is_neither_resumed_nor_given_up_by_another() {
    let home = TempHome::new();
    let first = home.start_expert();
    assert!(
        home.stderr_of("solo --resume")
            .contains("another window shows it")
    );
    home.run("solo expert --new", "");
    assert!(home.game_results().is_empty());
    // Killing the window releases its lock on the game.
    drop(first);
    assert!(home.run("solo --resume", "").contains("expert"));
}

#[test]
fn another_version_s_server_is_not_used() {
    let home = TempHome::new();
    let _window = home.start_expert();
    let mut server_info = home.server_info();
    server_info["build"] = json!("0.0.1 0");
    fs::write(
        home.data_path("local-server/contact.json"),
        server_info.to_string(),
    )
    .unwrap();
    assert!(
        home.stderr_of("stats")
            .contains("another version of sweepers has your local games open")
    );
}

#[test]
fn with_a_server_configured_local_games_are_one_flag_away() {
    let (_server, address) = start_server();
    let home = TempHome::new();
    home.run(&format!("{TRIVIAL_GAME} --server {address}"), WINNING_MOVE);
    assert!(
        home.stderr_of(&format!("stats --server {address}"))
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
    let home = TempHome::new();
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
fn a_damaged_settings_file_is_moved_aside_with_a_warning() {
    let home = TempHome::new();
    let damaged = r#"{"name": "Quillon", "ser"#;
    fs::create_dir_all(home.data_path("")).unwrap();
    fs::write(home.data_path("memory.json"), damaged).unwrap();
    let stderr = home.stderr_of("solo --name bob");
    let (_, kept) = stderr.trim().split_once("It is kept as ").unwrap();
    assert_eq!(fs::read_to_string(kept).unwrap(), damaged);
    assert_eq!(home.stderr_of("stats"), "");
}

/// A home with files that the first release wrote. Its first window won in 0.764 s. Its second won
/// in 0.191 s, gave a game up, and left one unfinished.
fn home_after_two_windows() -> TempHome {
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
    let home = TempHome::new();
    copy(
        Path::new(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/fixtures/two-windows"
        )),
        &home.data_path(""),
    );
    home
}

#[test]
fn the_games_in_a_second_window_s_old_database_are_merged_into_the_history() {
    let home = home_after_two_windows();
    assert_eq!(home.game_results(), ["won", "won", "given_up"]);
    assert_eq!(home.json("stats", "")[0]["best_streak"], 2);
    let scores = home.json("scores --table solo-beginner-no-guess", "");
    let scores = scores[0]["scores"].as_array().unwrap();
    let times: Vec<_> = scores.iter().map(|score| &score["time_ms"]).collect();
    assert_eq!(times, [191]);

    let replays = home.json("replays", "");
    let tags: Vec<_> = replays
        .iter()
        .map(|replay| &replay["members"][0]["tag"])
        .collect();
    assert_eq!(tags, ["633aed81"; 3]);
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
    assert!(
        home.data_path("local-2.db.imported").exists() && !home.data_path("local-2.db").exists()
    );
}

#[test]
fn an_import_that_is_repeated_counts_nothing_twice_and_a_damaged_file_is_named() {
    let home = home_after_two_windows();
    let tokens = home.data_path("tokens");
    // A folder in the way of the final rename stops the import after the games have been copied, as
    // a crash could.
    fs::create_dir_all(home.data_path("local-2.db.imported/in-the-way")).unwrap();
    assert!(home.stderr_of("scores").contains("local-2.db"));

    let again = TempHome::new();
    fs::create_dir_all(again.data_path("")).unwrap();
    fs::rename(tokens, again.data_path("tokens")).unwrap();
    for name in ["local.db", "local.db-wal", "local-2.db"] {
        fs::copy(home.data_path(name), again.data_path(name)).unwrap();
    }
    fs::write(again.data_path("local-3.db"), "no database").unwrap();
    assert!(
        again
            .stderr_of("scores")
            .contains("The games in local-3.db are left out: it is not a Sweepers database")
    );
    assert_eq!(again.game_results(), ["won", "won", "given_up"]);
}
