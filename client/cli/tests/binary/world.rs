//! The world in line mode, and its bots.

use serde_json::Value;

use crate::support::{TempHome, start_server};

/// Runs `sweepers world` with `typed` as its input, and returns the JSON events of one kind.
fn events(home: &TempHome, arguments: &str, typed: &str, kind: &str) -> Vec<Value> {
    let mut events = home.json(&format!("world {arguments}"), typed);
    events.retain(|event| event["event"] == kind);
    events
}

#[test]
fn a_world_without_a_server_is_kept_and_a_player_comes_back_to_their_last_move() {
    let home = TempHome::new();
    let first = home.run(
        "world",
        "dig 1 1\nopen 1\nflag -900, 4\nmap\nplayers\ninvite",
    );
    for part in [
        "You get 1 point",
        "not a command",
        "a column and a row",
        "That sector is locked",
        "Nobody else",
        "--at -900,4",
    ] {
        assert!(first.contains(part), "no {part} in {first}");
    }
    let next = events(&home, "", "next", "next").remove(0);
    let cell = format!("{},{}", next["x"], next["y"]);
    let replies = events(
        &home,
        "--at -7,-7",
        &format!("flag {cell}\nflag {cell}"),
        "reply",
    );
    assert!(["right", "mistake"].contains(&replies[0]["outcome"].as_str().unwrap()));
    assert_eq!(replies[1]["outcome"], "unchanged");
    let back = home.run("world", "");
    assert!(
        back.contains(&format!("around {cell},")) && !back.contains("You get 1 point"),
        "{back}"
    );
}

#[test]
fn bots_clear_a_sector_without_a_mistake_and_stay_out_of_the_tables() {
    let (_server, address) = start_server();
    let home = TempHome::new();
    let mut bots = home
        .command(&format!("bots {address} --world --count 20 --pace 10"))
        .spawn()
        .unwrap();
    let is_cleared = || {
        let sectors = events(&home, &address, "map", "map").remove(0)["sectors"].take();
        sectors
            .as_array()
            .unwrap()
            .iter()
            .any(|sector| sector["safe_left"] == 0)
    };
    let has_cleared = (0..200).any(|_| is_cleared());
    bots.kill().unwrap();
    bots.wait().unwrap();
    let seen = home.run(&format!("world {address} --at 16,16"), "players\nscores");
    assert!(
        has_cleared && seen.contains("(bot), at") && seen.contains("No scores yet"),
        "{seen}"
    );
    assert!(
        events(&home, &address, "", "board")[0]["rows"]
            .to_string()
            .chars()
            .all(|cell| cell != 'X')
    );
    assert!(
        !home
            .try_run(&format!("world {address}/friday"), "")
            .status
            .success()
    );
}
