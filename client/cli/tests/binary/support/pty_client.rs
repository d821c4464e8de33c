//! Drives a program in a pseudo-terminal, and reads its screen through a terminal emulator.

use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use super::{BINARY, TempHome, send_signal};

/// How long a test waits for something to appear on the screen.
const SCREEN_TIMEOUT: Duration = Duration::from_secs(30);

/// A program that runs in a terminal of 80 by 24 cells. It is killed on drop.
pub struct PtyClient {
    screen: vt100::Parser,
    output: Receiver<Vec<u8>>,
    keyboard: Box<dyn Write + Send>,
    pub child: Box<dyn Child + Send + Sync>,
    pub master: Box<dyn MasterPty + Send>,
}

impl PtyClient {
    pub fn run(home: &TempHome, arguments: &str) -> Self {
        Self::run_program(home, BINARY, arguments)
    }

    pub fn run_program(home: &TempHome, program: &str, arguments: &str) -> Self {
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::new(program);
        command.args(arguments.split_whitespace());
        command.cwd(home.path());
        for (name, value) in home.variables() {
            command.env(name, value);
        }
        let child = pty.slave.spawn_command(command).unwrap();
        let mut reader = pty.master.try_clone_reader().unwrap();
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

    /// Feeds the next output to the emulator. Returns false if none comes within `timeout`.
    pub fn read_output(&mut self, timeout: Duration) -> bool {
        let Ok(bytes) = self.output.recv_timeout(timeout) else {
            return false;
        };
        self.screen.process(&bytes);
        true
    }

    /// Reads output until `condition` holds. `what` names it in the message of a failure.
    pub fn wait_until(&mut self, what: &str, condition: impl Fn(&vt100::Screen) -> bool) {
        let deadline = Instant::now() + SCREEN_TIMEOUT;
        while !condition(self.screen()) {
            let time_left = deadline.saturating_duration_since(Instant::now());
            assert!(
                self.read_output(time_left),
                "no {what:?} on\n{}",
                self.screen().contents()
            );
        }
    }

    pub fn wait_for_text(&mut self, text: &str) -> &mut Self {
        self.wait_until(text, |screen| screen.contents().contains(text));
        self
    }

    pub fn type_keys(&mut self, text: &str) -> &mut Self {
        self.keyboard.write_all(text.as_bytes()).unwrap();
        self
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.screen.screen()
    }

    pub fn signal(&self, name: &str) {
        send_signal(self.child.process_id().unwrap(), name);
    }

    pub fn wait_until_restored(&mut self) {
        let is_restored = |screen: &vt100::Screen| {
            !screen.alternate_screen()
                && !screen.bracketed_paste()
                && !screen.hide_cursor()
                && screen.mouse_protocol_mode() == Default::default()
        };
        self.wait_until("restored terminal", is_restored);
    }
}

impl Drop for PtyClient {
    fn drop(&mut self) {
        _ = self.child.kill();
    }
}
