//! What the tests share: a temporary home folder, ways to drive a running client, and a server.

mod home;
mod line_client;
#[cfg(unix)]
mod pty_client;

use std::process::Output;

use sweepers_server::{Config, Server};

pub use home::{SMALL_BOARD, TempHome};
pub use line_client::LineClient;
#[cfg(unix)]
pub use pty_client::PtyClient;

pub const BINARY: &str = env!("CARGO_BIN_EXE_sweepers");

/// A server, and the runtime that it runs on. Dropping them ends it.
pub type RunningServer = (Server, tokio::runtime::Runtime);

pub fn start_server() -> (RunningServer, String) {
    start_server_with(|_| {})
}

/// Starts a server with an in-memory database on its own threads, and returns it with its address.
pub fn start_server_with(change: impl FnOnce(&mut Config)) -> (RunningServer, String) {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let mut config = Config::new("127.0.0.1:0".parse().unwrap(), ":memory:");
    change(&mut config);
    let server = runtime.block_on(Server::start(config)).unwrap();
    let address = server.address().to_string();
    ((server, runtime), address)
}

/// Returns what a command printed, after asserting that it succeeded.
pub fn stdout_of_success(output: Output) -> String {
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// Sends the signal with this name, such as "TERM", to a process that a test has started.
#[cfg(unix)]
pub fn send_signal(process_id: u32, name: &str) {
    let kill = format!("kill -{name} {process_id}");
    let status = std::process::Command::new("sh")
        .args(["-c", &kill])
        .status();
    assert!(status.unwrap().success());
}
