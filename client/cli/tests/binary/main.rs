//! The real binary: through pipes, and in a pseudo-terminal.
#![allow(clippy::unwrap_used)]

mod coach;
mod hosting;
mod local;
mod piped;
#[cfg(unix)]
mod proxy;
#[cfg(unix)]
mod ssh;
#[cfg(unix)]
mod terminal;
mod videos;
mod world;

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Output, Stdio};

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
        let folders = [
            "XDG_DATA_HOME",
            "XDG_STATE_HOME",
            "XDG_CONFIG_HOME",
            "APPDATA",
        ]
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
        command
            .args(arguments.split_whitespace())
            .envs(self.variables())
            .current_dir(self.0.path());
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    fn try_run(&self, arguments: &str, typed: &str) -> Output {
        let mut child = self.command(arguments).spawn().unwrap();
        _ = child.stdin.take().unwrap().write_all(typed.as_bytes());
        child.wait_with_output().unwrap()
    }

    fn run(&self, arguments: &str, typed: &str) -> String {
        let output = self.try_run(arguments, typed);
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    fn json(&self, arguments: &str, typed: &str) -> Vec<serde_json::Value> {
        let printed = self.run(&format!("{arguments} --json"), typed);
        printed
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    fn error(&self, arguments: &str) -> String {
        String::from_utf8(self.try_run(arguments, "").stderr).unwrap()
    }

    /// That of the games which are hosted here.
    #[cfg(unix)]
    fn invitation(&self) -> String {
        std::fs::read_to_string(self.0.path().join("sweepers/host.invitation"))
            .unwrap()
            .trim()
            .to_owned()
    }

    fn start(&self, arguments: &str) -> Window {
        let mut child = self.command(arguments).spawn().unwrap();
        Window {
            lines: BufReader::new(child.stdout.take().unwrap()).lines(),
            child,
        }
    }
}

/// A client in line mode that keeps running. It is killed on drop.
struct Window {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Window {
    fn type_line(&mut self, line: &str) -> &mut Self {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
        self
    }

    /// Reads up to the next line that holds `text`, and returns that.
    fn prints(&mut self, text: &str) -> String {
        let found = self
            .lines
            .by_ref()
            .map(Result::unwrap)
            .find(|line| line.contains(text));
        found.unwrap_or_else(|| panic!("it ended without printing {text:?}"))
    }

    fn quit(mut self) {
        drop(self.child.stdin.take());
        assert!(self.child.wait().unwrap().success());
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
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
