//! Screens in a real pseudo-terminal: keys, the mouse, signals, and restoring the terminal.

use std::time::Duration;

use portable_pty::PtySize;

use crate::support::{PtyClient, TempHome};

#[test]
fn a_whole_game_is_played_by_key_and_mouse() {
    let home = TempHome::new();
    let mut terminal = PtyClient::run(&home, "solo --board small.txt");
    terminal
        .wait_for_text("safe 17")
        .type_keys("HK ")
        .wait_for_text("safe 8");
    // Flag the mine at 3,0, which is the first hidden cell, with a right click. Mouse reports count
    // columns and rows from 1.
    let first_hidden = |(text, row): (String, u16)| {
        Some((text.chars().position(|symbol| symbol == '▪')? + 1, row))
    };
    let (column, row) = terminal
        .screen()
        .rows(0, 80)
        .zip(1..)
        .find_map(first_hidden)
        .unwrap();
    terminal
        .type_keys(&format!("\x1b[<2;{column};{row}M\x1b[<2;{column};{row}m"))
        .wait_for_text("mines 2");
    terminal
        .type_keys("l jh l j h jh h L ")
        .wait_for_text("Cleared in")
        .wait_for_text("You won!");
    terminal
        .type_keys("r")
        .wait_for_text("safe 17")
        .type_keys("q")
        .wait_until_restored();
    assert!(terminal.child.wait().unwrap().success());
}

#[test]
fn the_start_screen_leads_to_a_game_against_a_bot() {
    let home = TempHome::new();
    let mut terminal = PtyClient::run(&home, "");
    terminal
        .wait_for_text("against bots")
        .type_keys("\r")
        .wait_for_text("How to play")
        .wait_for_text("easy")
        .type_keys("\r")
        .wait_for_text("Get ready");
    terminal
        .type_keys("q")
        .wait_for_text("against bots")
        .type_keys("\x03")
        .wait_until_restored();
}

#[test]
fn the_terminal_survives_a_resize_a_suspend_and_a_signal() {
    let home = TempHome::new();
    let mut terminal = PtyClient::run(&home, "solo expert");
    terminal
        .wait_for_text("safe 381")
        .master
        .resize(PtySize {
            rows: 14,
            cols: 60,
            ..PtySize::default()
        })
        .unwrap();
    terminal
        .wait_for_text("expert       mines")
        .type_keys("\x1a")
        .wait_until_restored();
    // The client stops just after it has restored the terminal, so a SIGCONT may come too early.
    // Repeat it until the client draws again.
    while !terminal.read_output(Duration::from_millis(200)) {
        terminal.signal("CONT");
    }
    terminal.wait_for_text("safe 381").signal("TERM");
    terminal.wait_until_restored();
    assert!(terminal.child.wait().unwrap().success());
}

#[test]
fn a_killed_host_comes_back_and_its_guest_carries_on_in_the_same_seat() {
    let ann = TempHome::new();
    let bob = TempHome::new();
    let address = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let mut host = PtyClient::run(&ann, &format!("host --listen {address} --board small.txt"));
    host.wait_for_text("sweepers join");
    let mut guest = PtyClient::run(
        &bob,
        &format!("join {address}/{} --name bob", ann.invitation()),
    );
    guest.wait_for_text("Waiting for ann").type_keys("thello\r");
    host.wait_for_text("bob: hello").type_keys("\r");
    guest
        .wait_for_text("Get ready")
        .wait_until("the board", |screen| {
            !screen.contents().contains("Get ready")
        });
    guest.type_keys("HK ");
    host.wait_for_text("safe 8").signal("KILL");
    host.child.wait().unwrap();
    guest.wait_for_text("Reconnecting");

    let mut host = PtyClient::run(&ann, &format!("host --listen {address}"));
    host.wait_for_text("Your room is back");
    guest.wait_until("the connection", |screen| {
        !screen.contents().contains("Reconnecting")
    });
    guest.type_keys("L ").wait_for_text(" 19");
    host.wait_for_text("safe 7")
        .type_keys("q")
        .wait_for_text("Stop hosting?")
        .type_keys("y")
        .wait_until_restored();
}

#[test]
fn settings_and_a_form_s_last_choice_are_there_at_the_next_start() {
    let home = TempHome::new();
    let mut first = PtyClient::run(&home, "");
    first
        .wait_for_text("Settings")
        .type_keys("j\r")
        .wait_for_text("< beginner >")
        .type_keys("\x1b[C")
        .wait_for_text("< classic >")
        .type_keys("\r");
    first
        .wait_for_text("safe 90")
        .type_keys("q")
        .wait_for_text("Settings")
        .type_keys("jjjjjjjjjjjj\r")
        .wait_for_text("ASCII only")
        .type_keys("jj\r");
    first.wait_until("ASCII", |screen| screen.contents().is_ascii());
    first.type_keys("\x03").wait_until_restored();
    assert!(first.child.wait().unwrap().success());
    let mut second = PtyClient::run(&home, "");
    assert!(
        second
            .wait_for_text("Settings")
            .type_keys("j\r")
            .wait_for_text("< classic >")
            .screen()
            .contents()
            .is_ascii()
    );
}

#[test]
fn keys_work_in_each_form_that_terminals_send() {
    let home = TempHome::new();
    let mut terminal = PtyClient::run(&home, "");
    // An arrow key whose tail comes late moves the selection, and its Esc does not quit.
    terminal.wait_for_text("▸ Play").type_keys("\x1b");
    terminal.read_output(Duration::from_millis(200));
    terminal.type_keys("[B").wait_for_text("▸ Solo");
    // A line feed is Enter, and tmux sends Esc together with the next key.
    terminal.type_keys("\n").wait_for_text("< beginner >");
    terminal.type_keys("\x1bj").wait_for_text("▸ Host");
}

#[test]
fn a_file_whose_name_is_not_utf_8_opens() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let home = TempHome::new();
    let path = home
        .path()
        .join(OsStr::from_bytes(b"\xc2\xbc\xcf\xf1.replay"));
    let replay = include_bytes!("../../../core/tests/fixtures/format-1.replay");
    // Some file systems have no such names.
    if std::fs::write(&path, replay).is_ok() {
        let output = home.command("replay").arg(path).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}
