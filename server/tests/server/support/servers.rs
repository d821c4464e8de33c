//! Starting a server, in the test's own process or as a child process, and connecting to it.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use sweepers_api::Client;
use sweepers_server::{Config, Rate, Server};
use tonic::transport::Endpoint;

pub const ADMIN_TOKEN: &str = "an-admin-token-for-tests";
pub const GATEWAY_TOKEN: &str = "a gateway's token for tests";

/// Listens on a free loopback port, accepts [`ADMIN_TOKEN`], and has rate limits turned off.
pub fn test_config(db: &str) -> Config {
    let mut config = Config::new("127.0.0.1:0".parse().unwrap(), db);
    config.admin_token = Some(ADMIN_TOKEN.to_owned());
    config.limits.rate_limit = false;
    config
}

/// A rate limit that allows `size` units, and refills too slowly for a test to notice.
pub fn burst_only(size: u32) -> Rate {
    Rate::new(0.001, size)
}

/// Starts a server in this process, and returns it with a client that has no token.
pub async fn start(db: &str) -> (Server, Client) {
    start_with(db, |_| {}).await
}

/// Like [`start`], but `change` edits the configuration first.
pub async fn start_with(db: &str, change: impl FnOnce(&mut Config)) -> (Server, Client) {
    let mut config = test_config(db);
    change(&mut config);
    let server = Server::start(config).await.unwrap();
    let client = connect(server.address());
    (server, client)
}

/// Tries to start a server, and returns the text of the error if it does not start.
pub async fn start_error(db: &str) -> Option<String> {
    let error = Server::start(test_config(db)).await.err()?;
    Some(format!("{error:#}"))
}

/// A client without a token, on a connection of its own.
pub fn connect(address: SocketAddr) -> Client {
    Client::new(&address.into(), None).unwrap()
}

/// For tests that use tonic's generated clients, which have no retries or timeouts.
pub fn endpoint(address: SocketAddr) -> Endpoint {
    Endpoint::from_shared(format!("http://{address}")).unwrap()
}

/// A command that runs the server's binary on `db`, without rate limits and logging only errors.
pub fn binary(db: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sweepers-server"));
    command
        .env("SWEEPERS_DB", db)
        .env("SWEEPERS_RATE_LIMIT", "off")
        .env("SWEEPERS_LOG", "error");
    command
}

/// Runs a subcommand that takes a file, such as `backup`, and returns whether it succeeded.
pub fn run_subcommand(db: &str, subcommand: &str, file: &Path) -> bool {
    let output = binary(db).arg(subcommand).arg(file).output().unwrap();
    // The test harness shows this only if the test fails.
    eprint!("{}", String::from_utf8_lossy(&output.stderr));
    output.status.success()
}

/// A server in a child process. Dropping this kills it, which is how tests simulate a crash.
pub struct ServerProcess {
    pub child: Child,
    pub address: SocketAddr,
}

impl ServerProcess {
    /// Starts a server on a free loopback port.
    pub fn start(db: &str) -> Self {
        Self::spawn(binary(db).args(["--listen", "127.0.0.1:0"]))
    }

    /// Runs a command made by [`binary`], and waits until the server prints its address.
    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let first_line = stdout.lines().next().unwrap().unwrap();
        let address = first_line.strip_prefix("listening on ").unwrap();
        Self {
            child,
            address: address.parse().unwrap(),
        }
    }

    /// Sends the signal that `kill` knows by this name, such as `TERM`.
    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        run_shell(&format!("kill -{name} {}", self.child.id()));
    }
}

impl Drop for ServerProcess {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Runs a shell command, which must succeed.
#[cfg(unix)]
pub fn run_shell(script: &str) {
    let status = Command::new("sh").args(["-c", script]).status().unwrap();
    assert!(status.success(), "{script}");
}
