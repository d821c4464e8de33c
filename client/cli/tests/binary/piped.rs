//! Commands in line mode, with their input and output piped.

use std::io::{BufRead, BufReader, Write};

use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair};
use serde_json::Value;

use crate::support::{SMALL_BOARD, TempHome, start_server, start_server_with};

#[test]
fn a_restarted_client_gets_its_seat_back_and_another_name_gets_a_new_seat() {
    let (_server, address) = start_server();
    let home = TempHome::new();
    let join = home.run(&format!("create {address}/friday --board small.txt"), "");
    assert_eq!(join, format!("sweepers join {address}/friday\n"));
    let join = join.trim_start_matches("sweepers");
    assert!(
        home.run(join, "OPEN 0,0\ndig\nopen 3 0")
            .contains("Error: \"dig\"")
    );
    assert!(
        home.run(&format!("{join} --name bob"), "players")
            .contains("2. bob (id 2, you): 0")
    );
    assert!(
        home.run(&format!("{join} --name ann"), "players")
            .contains("1. ann (id 1, you, host, out): 9")
    );

    // Token files are private. The empty files beside them are locks.
    #[cfg(unix)]
    for token in std::fs::read_dir(home.path().join("sweepers/tokens"))
        .unwrap()
        .map(|file| file.unwrap().metadata().unwrap())
    {
        assert!(token.len() == 0 || std::os::unix::fs::MetadataExt::mode(&token) & 0o777 == 0o600);
    }
}

#[test]
fn a_host_in_line_mode_keeps_the_table_and_the_chat_in_order() {
    let (_server, address) = start_server();
    let home = TempHome::new();
    let create = format!("create {address}/a --name ann --mode co-op --board -");
    home.run(&create, "..*..");
    home.run(&format!("join {address}/a --name bob"), "say hello");
    let as_ann = |input| home.run(&format!("join {address}/a --name ann"), input);

    as_ann("open 0 0\nopen 4 0");
    assert!(as_ann("table").contains("1. bob (id 1): 2 points (+2)"));
    assert!(as_ann("reset\ntable").contains("The table is empty"));

    assert!(as_ann("chat").contains("> 3. bob: hello"));
    assert!(as_ann("hide 1\nchat").contains("Nobody has said anything"));
    assert!(!as_ann("report 3").contains("Error"));
    assert!(as_ann("report 99").contains("no such line"));
    assert!(as_ann("mute 1\nplayers").contains("bob (id 1, muted)"));
    assert!(as_ann("unmute 1\nplayers").contains("bob (id 1)"));
    assert!(as_ann("return 2 1").contains("not away"));
}

#[test]
fn json_is_one_event_a_line_and_chat_stays_text() {
    let (_server, address) = start_server();
    let home = TempHome::new();
    home.run(
        &format!("create {address}/a --mode coop --board small.txt"),
        "",
    );
    let printed = home.run(
        &format!("join {address}/a --json"),
        "open 0 0\nsay \"hi\" \\ <b>\nsay \x1b[2J\nodds\n",
    );
    let events: Vec<Value> = printed
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let first = |kind: &str| events.iter().find(|event| event["event"] == kind).unwrap();
    assert_eq!(first("snapshot")["settings"]["mode"], "coop");
    assert_eq!(first("reply")["outcome"], "opened");
    assert_eq!(first("error")["reason"], "BAD_REQUEST");
    assert!((first("odds")["odds"][0][3].as_f64().unwrap() - 5.0 / 9.0).abs() < 1e-12);
    assert!(
        events
            .iter()
            .any(|event| event["log"][0]["text"] == "\"hi\" \\ <b>")
    );
    assert!(!printed.contains('\x1b'));
}

#[test]
fn what_cannot_work_gives_one_line_and_a_failure() {
    let (server, address) = start_server();
    let home = TempHome::new();
    let fails_with = |arguments: &str, cause: &str| {
        let output = home.try_run(arguments, "");
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && stderr.lines().count() == 1 && stderr.contains(cause),
            "{arguments}: {stderr}"
        );
    };
    fails_with(
        &format!("join {address}/nowhere"),
        "no room called \"nowhere\"",
    );
    fails_with("solo 3x3 --mines 9", "from 1 to 8");
    fails_with("solo huge", "beginner, classic");
    fails_with("solo --frobnicate", "--frobnicate");
    fails_with("create --lives 3", "only a co-op room");
    fails_with("solve small.txt --mines 3", "line 1, column 1");
    fails_with("replay small.txt", "not a Sweepers replay");
    fails_with("solo --config small.txt", "small.txt: line 1");
    fails_with("man dig", "no such command");
    drop(server);
    fails_with(&format!("watch {address}"), &address);
    fails_with(&format!("rooms {address}"), "is a server running there?");
}

#[test]
fn each_mistake_with_tls_gets_an_error_that_says_how_to_fix_it() {
    let home = TempHome::new();
    let with_tls = |name: &str, is_ca| {
        let key = KeyPair::generate().unwrap();
        let mut request = CertificateParams::new(["127.0.0.1".into()]).unwrap();
        request.is_ca = is_ca;
        let certificate = request.self_signed(&key).unwrap();
        let key_name = format!("{name}.key");
        home.write(name, certificate.pem());
        home.write(&key_name, key.serialize_pem());
        start_server_with(|config| {
            config.tls_cert = Some(home.path().join(name));
            config.tls_key = Some(home.path().join(key_name));
        })
    };
    let (_good, good) = with_tls("good.pem", IsCa::NoCa);
    let (_marked, marked) = with_tls("marked.pem", IsCa::Ca(BasicConstraints::Unconstrained));
    let (_plain, plain) = start_server();
    for (arguments, remedy) in [
        (format!("rooms {good}"), "put https:// first"),
        (format!("rooms https://{good} --ca marked.pem"), "--ca FILE"),
        (
            format!("rooms https://{marked} --ca marked.pem"),
            "CA:FALSE",
        ),
        (
            format!("rooms https://{plain} --ca good.pem"),
            "put http:// first",
        ),
    ] {
        let stderr = String::from_utf8(home.try_run(&arguments, "").stderr).unwrap();
        assert!(stderr.contains(remedy), "{arguments}: {stderr}");
    }
    std::fs::create_dir_all(home.path().join("sweepers")).unwrap();
    std::fs::write(
        home.path().join("sweepers/config.toml"),
        "ca = '../good.pem'",
    )
    .unwrap();
    assert!(
        home.run(&format!("rooms https://{good}"), "")
            .starts_with("lobby")
    );
}

#[test]
fn a_guest_who_leaves_the_room_s_name_out_is_told_where_the_others_are() {
    let (_server, address) = start_server();
    let home = TempHome::new();
    assert!(
        !home
            .run(&format!("join {address}"), "leave")
            .contains("alone")
    );
    let join = home.run(&format!("create {address}/party"), "");
    home.run(join.trim_start_matches("sweepers"), "");
    assert!(
        home.run(&format!("join {address} --name bob"), "")
            .contains(&join)
    );
    assert!(
        !home
            .run(&format!("join {address} --name cat"), "")
            .contains("alone")
    );
}

#[test]
fn a_solo_game_goes_on_after_a_quit_beside_a_second_one_and_leaves_a_replay() {
    let home = TempHome::new();
    home.run("solo --board small.txt", "open 0 0");
    let mut first = home.command("solo --resume --name bob").spawn().unwrap();
    let mut printed = BufReader::new(first.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(printed.any(|line| line == "0  0 0 1 # #"));
    assert!(home.run("solo", "open 0 0").contains("Opened"));

    writeln!(first.stdin.as_ref().unwrap(), "open 3 0").unwrap();
    assert!(printed.any(|line| line.contains("A needless guess")));
    let id = home
        .run("replays", "")
        .split(' ')
        .next()
        .unwrap()
        .to_owned();
    drop(first.stdin.take());
    assert!(first.wait().unwrap().success());
    home.run(&format!("replay {id} --save game.replay"), "");
    let replay = home.run("replay game.replay", "");
    assert!(
        replay.contains("The stage is lost") && !replay.contains("restart"),
        "{replay}"
    );
}

#[test]
fn boards_convert_and_positions_are_solved() {
    let home = TempHome::new();
    home.run("board - --output small.mbf", SMALL_BOARD);
    assert_eq!(home.run("board small.mbf --to text", ""), SMALL_BOARD);
    assert_eq!(
        home.run("board small.mbf", ""),
        "5x4, 3 mines, 3BV 9, 1 opening\n"
    );
    assert!(
        !home
            .try_run("board small.mbf --output small.txt", "")
            .status
            .success(),
        "a file is never replaced"
    );
    assert!(
        home.run("solve -", "4x1x1\nH1FH")
            .starts_with("50%  1  50%  ok \n")
    );
}

#[test]
fn a_bot_plays_through_the_public_api_and_leaves_with_its_host() {
    let (_server, address) = start_server();
    let home = TempHome::new();
    home.run(
        &format!("create {address}/a --size 6x6 --mines 5 --stages 1"),
        "",
    );
    let mut host = home.command(&format!("join {address}/a")).spawn().unwrap();
    writeln!(host.stdin.as_ref().unwrap(), "bot hard").unwrap();
    let mut printed = BufReader::new(host.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(printed.any(|line| line.starts_with("1. hard (id 2, bot)")));
    drop(host.stdin.take());
    assert!(printed.count() < 10);
    assert!(host.wait().unwrap().success());
    assert!(home.run(&format!("rooms {address}"), "").contains("1/64"));
}

#[test]
fn the_version_the_help_the_manual_and_completions_are_printed() {
    let home = TempHome::new();
    for (arguments, expected) in [
        ("--version", "sweepers 0."),
        ("--help", "Examples:"),
        ("man", ".TH sweepers"),
        ("man create", "turn\\-ms"),
        ("completions zsh", "#compdef"),
    ] {
        assert!(home.run(arguments, "").contains(expected), "{arguments}");
    }
}
