//! A temporary home folder, in which the binary runs as one user.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

use super::{BINARY, LineClient, stdout_of_success};

/// A board of 5 by 4 cells, with mines at 3,0 and 0,3 and 3,3.
pub const SMALL_BOARD: &str = "...*.\n.....\n.....\n*..*.\n";

/// The home folder of the user "ann", with [`SMALL_BOARD`] in the file `small.txt`.
pub struct TempHome(TempDir);

impl TempHome {
    pub fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        home.write("small.txt", SMALL_BOARD);
        home
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path().join(name), contents).unwrap();
    }

    /// The environment that makes the client keep all its files in this folder.
    pub fn variables(&self) -> Vec<(&str, &OsStr)> {
        let folders = [
            "XDG_DATA_HOME",
            "XDG_STATE_HOME",
            "XDG_CONFIG_HOME",
            "APPDATA",
        ]
        .map(|name| (name, self.path().as_os_str()));
        folders
            .into_iter()
            .chain([
                ("USER", "ann".as_ref()),
                ("TERM", "xterm-256color".as_ref()),
                ("LC_ALL", "C.UTF-8".as_ref()),
            ])
            .collect()
    }

    /// Prepares a run of the binary with all streams piped. `arguments` are split at whitespace.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command
            .args(arguments.split_whitespace())
            .envs(self.variables())
            .current_dir(self.path());
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// Runs the binary to its end, with `typed` as its standard input.
    pub fn try_run(&self, arguments: &str, typed: &str) -> Output {
        let mut child = self.command(arguments).spawn().unwrap();
        _ = child.stdin.take().unwrap().write_all(typed.as_bytes());
        child.wait_with_output().unwrap()
    }

    /// Like `try_run`, but asserts success and returns the standard output.
    pub fn run(&self, arguments: &str, typed: &str) -> String {
        stdout_of_success(self.try_run(arguments, typed))
    }

    /// Like `run` with `--json`, and parses each line of the output.
    pub fn json(&self, arguments: &str, typed: &str) -> Vec<serde_json::Value> {
        let printed = self.run(&format!("{arguments} --json"), typed);
        printed
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// Runs the binary without input, and returns its standard error whether or not it fails.
    pub fn stderr_of(&self, arguments: &str) -> String {
        String::from_utf8(self.try_run(arguments, "").stderr).unwrap()
    }

    /// The invitation of the games that are hosted from this home.
    #[cfg(unix)]
    pub fn invitation(&self) -> String {
        std::fs::read_to_string(self.path().join("sweepers/host.invitation"))
            .unwrap()
            .trim()
            .to_owned()
    }

    /// Starts a client that keeps running.
    pub fn start(&self, arguments: &str) -> LineClient {
        LineClient::new(self.command(arguments).spawn().unwrap())
    }
}
