//! Drives a client in line mode through pipes.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout};

/// A client in line mode that keeps running. It is killed on drop.
pub struct LineClient {
    pub child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl LineClient {
    pub fn new(mut child: Child) -> Self {
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        Self { child, lines }
    }

    pub fn type_line(&mut self, line: &str) -> &mut Self {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
        self
    }

    /// Reads up to the next line that contains `text`, and returns that line.
    pub fn wait_for_line(&mut self, text: &str) -> String {
        let found = self
            .lines
            .by_ref()
            .map(Result::unwrap)
            .find(|line| line.contains(text));
        found.unwrap_or_else(|| panic!("it ended without printing {text:?}"))
    }

    /// Closes the client's input, and asserts that it then exits successfully.
    pub fn quit(mut self) {
        drop(self.child.stdin.take());
        assert!(self.child.wait().unwrap().success());
    }
}

impl Drop for LineClient {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
