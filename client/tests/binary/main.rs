//! The real binary: through pipes, and in a pseudo-terminal.
#![allow(clippy::unwrap_used)]

mod coach;
mod piped;
#[cfg(unix)]
mod ssh;
#[cfg(unix)]
mod terminal;
mod world;

use std::io::Write;
use std::process::{Command, Output, Stdio};

use sweepers_server::{Config, Server};
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_sweepers");
const SMALL: &str = "...*.\n.....\n.....\n*..*.\n";

/// Somebody's home folder, with `small.txt` in it.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        std::fs::write(home.0.path().join("small.txt"), SMALL).unwrap();
        home
    }

    fn variables(&self) -> Vec<(&str, &std::ffi::OsStr)> {
        let folders = ["XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "APPDATA"]
            .map(|name| (name, self.0.path().as_os_str()));
        folders
            .into_iter()
            .chain([
                ("USER", "ann".as_ref()),
                ("TERM", "xterm-256color".as_ref()),
                ("LC_ALL", "C.UTF-8".as_ref()),
            ])
            .collect()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments.split_whitespace()).envs(self.variables()).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn try_run(&self, arguments: &str, typed: &str) -> Output {
        let mut child = self.command(arguments).spawn().unwrap();
        _ = child.stdin.take().unwrap().write_all(typed.as_bytes());
        child.wait_with_output().unwrap()
    }

    fn run(&self, arguments: &str, typed: &str) -> String {
        let output = self.try_run(arguments, typed);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }
}

type Running = (Server, tokio::runtime::Runtime);

fn server() -> (Running, String) {
    server_with(|_| {})
}

/// A server on its own threads, and its address.
fn server_with(change: impl FnOnce(&mut Config)) -> (Running, String) {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let mut config = Config::new("127.0.0.1:0".parse().unwrap(), ":memory:");
    change(&mut config);
    let server = runtime.block_on(Server::start(config)).unwrap();
    let address = server.address().to_string();
    ((server, runtime), address)
}
