use std::io::Read;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::*;

pub struct Terminal {
    screen: vt100::Parser,
    output: Receiver<Vec<u8>>,
    keyboard: Box<dyn Write + Send>,
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
}

impl Terminal {
    fn run(home: &Home, arguments: &str) -> Self {
        Self::run_program(home, BINARY, arguments)
    }

    pub fn run_program(home: &Home, program: &str, arguments: &str) -> Self {
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::new(program);
        command.args(arguments.split_whitespace());
        command.cwd(home.0.path());
        home.variables()
            .into_iter()
            .for_each(|(name, value)| command.env(name, value));
        let (child, mut reader) = (
            pty.slave.spawn_command(command).unwrap(),
            pty.master.try_clone_reader().unwrap(),
        );
        let (sender, output) = channel();
        std::thread::spawn(move || {
            let mut buffer = [0; 4_096];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                _ = sender.send(buffer[..length].to_vec());
            }
        });
        Self {
            screen: vt100::Parser::default(),
            output,
            keyboard: pty.master.take_writer().unwrap(),
            child,
            master: pty.master,
        }
    }

    pub fn until(&mut self, what: &str, holds: impl Fn(&vt100::Screen) -> bool) {
        let end = Instant::now() + Duration::from_secs(30);
        while !holds(self.screen.screen()) {
            let bytes = self
                .output
                .recv_timeout(end.saturating_duration_since(Instant::now()));
            self.screen.process(
                &bytes.unwrap_or_else(|_| {
                    panic!("no {what:?} on\n{}", self.screen.screen().contents())
                }),
            );
        }
    }

    pub fn shows(&mut self, text: &str) -> &mut Self {
        self.until(text, |screen| screen.contents().contains(text));
        self
    }

    pub fn type_in(&mut self, text: &str) -> &mut Self {
        self.keyboard.write_all(text.as_bytes()).unwrap();
        self
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.screen.screen()
    }

    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.process_id().unwrap());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn is_restored(&mut self) {
        let untouched = |it: &vt100::Screen| {
            !it.alternate_screen()
                && !it.bracketed_paste()
                && !it.hide_cursor()
                && it.mouse_protocol_mode() == Default::default()
        };
        self.until("restored terminal", untouched);
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
    }
}

#[test]
fn a_whole_game_is_played_by_key_and_mouse() {
    let home = Home::new();
    let mut terminal = Terminal::run(&home, "solo --board small.txt");
    terminal.shows("safe 17").type_in("HK ").shows("safe 8");
    // The right button on the mine at 3,0, which is the first hidden cell.
    let first_hidden =
        |(text, row): (String, u16)| Some((text.chars().position(|it| it == '▪')? + 1, row));
    let (column, row) = terminal
        .screen()
        .rows(0, 80)
        .zip(1..)
        .find_map(first_hidden)
        .unwrap();
    terminal
        .type_in(&format!("\x1b[<2;{column};{row}M\x1b[<2;{column};{row}m"))
        .shows("mines 2");
    terminal
        .type_in("l jh l j h jh h L ")
        .shows("Cleared in")
        .shows("3BV 9");
    terminal
        .type_in("r")
        .shows("safe 17")
        .type_in("q")
        .is_restored();
    assert!(terminal.child.wait().unwrap().success());
}

#[test]
fn the_start_screen_leads_to_a_game_against_a_bot() {
    let home = Home::new();
    let mut terminal = Terminal::run(&home, "");
    terminal
        .shows("against bots")
        .type_in("\r")
        .shows("How to play")
        .shows("easy")
        .type_in("\r")
        .shows("Get ready");
    terminal
        .type_in("q")
        .shows("against bots")
        .type_in("\x03")
        .is_restored();
}

#[test]
fn the_terminal_survives_a_resize_a_suspend_and_a_signal() {
    let home = Home::new();
    let mut terminal = Terminal::run(&home, "solo expert");
    terminal
        .shows("safe 381")
        .master
        .resize(PtySize {
            rows: 14,
            cols: 60,
            ..PtySize::default()
        })
        .unwrap();
    terminal.shows("15,8").type_in("\x1a").is_restored();
    // It stops just after it has restored the terminal, so one signal may come too early.
    while terminal
        .output
        .recv_timeout(Duration::from_millis(200))
        .map(|bytes| terminal.screen.process(&bytes))
        .is_err()
    {
        terminal.signal("CONT");
    }
    terminal.shows("safe 381").signal("TERM");
    terminal.is_restored();
    assert!(terminal.child.wait().unwrap().success());
}

#[test]
fn a_killed_host_comes_back_and_its_guest_carries_on_in_the_same_seat() {
    let (ann, bob) = (Home::new(), Home::new());
    let port = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let mut host = Terminal::run(&ann, &format!("host --listen {port} --board small.txt"));
    host.shows("sweepers join");
    let mut guest = Terminal::run(
        &bob,
        &format!("join {port}/{} --name bob", ann.invitation()),
    );
    guest.shows("ann starts the game").type_in("thello\r");
    host.shows("bob: hello").type_in("\r");
    guest.shows("Get ready").until("the board", |screen| {
        !screen.contents().contains("Get ready")
    });
    guest.type_in("HK ");
    host.shows("safe 8").signal("KILL");
    host.child.wait().unwrap();
    guest.shows("Reconnecting");

    let mut host = Terminal::run(&ann, &format!("host --listen {port}"));
    host.shows("Your room is back");
    guest.until("the connection", |screen| {
        !screen.contents().contains("Reconnecting")
    });
    guest.type_in("L ").shows(" 19");
    host.shows("safe 7")
        .type_in("q")
        .shows("Stop hosting?")
        .type_in("y")
        .is_restored();
}

#[test]
fn settings_and_a_form_s_last_choice_are_there_at_the_next_start() {
    let home = Home::new();
    let mut first = Terminal::run(&home, "");
    first
        .shows("Settings")
        .type_in("j\r")
        .shows("< beginner >")
        .type_in("\x1b[C")
        .shows("< classic >")
        .type_in("\r");
    first
        .shows("safe 90")
        .type_in("q")
        .shows("Settings")
        .type_in("jjjjjjjjjjjj\r")
        .shows("ASCII only")
        .type_in("j\r");
    first.until("ASCII", |screen| screen.contents().is_ascii());
    first.type_in("\x03").is_restored();
    assert!(first.child.wait().unwrap().success());
    let mut second = Terminal::run(&home, "");
    assert!(
        second
            .shows("Settings")
            .type_in("j\r")
            .shows("< classic >")
            .screen()
            .contents()
            .is_ascii()
    );
}
