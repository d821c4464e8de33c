//! Starts a server as a child process, and reads from `/proc` what resources it uses.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

/// `/proc` counts CPU time in hundredths of a second on every common Linux.
const TICKS_PER_SECOND: f64 = 100.0;
/// A server must print its address within this many lines of output.
const MAX_START_UP_LINES: usize = 20;
pub const GATEWAY_TOKEN: &str = "a token for the benchmark's gateway";
const COLYSEUS_SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/peers/colyseus/server.js");
const WORKERD_FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/peers/workerd");

/// Which server to start, and how.
#[derive(Clone, Debug, PartialEq)]
pub enum ServerKind {
    /// Our server without rate limits, on this database or else on a new SQLite file.
    Sweepers(Option<String>),
    /// Colyseus, broadcasting each move at once.
    ColyseusImmediate,
    /// Colyseus, sending its usual state patches every 50 ms.
    ColyseusPatches,
    Workerd,
    /// Our SSH gateway, in front of the server at this address. It allows one address to open many
    /// connections.
    Gateway(SocketAddr),
    /// Our server with its default limits. It trusts a gateway that has [`GATEWAY_TOKEN`].
    LimitedServer,
    /// Our SSH gateway with its default limits and [`GATEWAY_TOKEN`], in front of this server.
    LimitedGateway(SocketAddr),
}

impl ServerKind {
    /// The command that starts this server on a free port, with its files in `folder`.
    fn command(&self, folder: &Path) -> Result<Command> {
        let new_database = folder.join("bench.db");
        let mut command;
        match self {
            Self::Sweepers(database) => {
                let database = database.as_ref().map_or(new_database, PathBuf::from);
                command = server_command(&database)?;
                command.args(["--rate-limit", "off"]);
            }
            Self::LimitedServer => {
                command = server_command(&new_database)?;
                command.args(["--gateway-token", GATEWAY_TOKEN]);
            }
            Self::Gateway(server) => {
                command = gateway_command(*server, folder)?;
                command.args(["--max-connections-per-address", "2000"]);
            }
            Self::LimitedGateway(server) => {
                command = gateway_command(*server, folder)?;
                command.args(["--gateway-token", GATEWAY_TOKEN]);
            }
            Self::ColyseusImmediate => command = colyseus_command("immediate"),
            Self::ColyseusPatches => command = colyseus_command("patches"),
            Self::Workerd => command = workerd_command(folder),
        }
        Ok(command)
    }
}

fn server_command(database: &Path) -> Result<Command> {
    let mut command = Command::new(binaries_folder()?.join("sweepers-server"));
    command.args(["--listen", "127.0.0.1:0", "--log", "error"]);
    command.arg("--db").arg(database);
    Ok(command)
}

fn gateway_command(server: SocketAddr, folder: &Path) -> Result<Command> {
    let mut command = Command::new(binaries_folder()?.join("sweepers"));
    command.arg("gateway").arg(server.to_string());
    command.args(["--listen", "127.0.0.1:0", "--log", "error"]);
    command.arg("--state").arg(folder);
    Ok(command)
}

fn colyseus_command(mode: &str) -> Command {
    let mut command = Command::new("node");
    command.args([COLYSEUS_SCRIPT, mode]);
    command.env("NODE_ENV", "production");
    command
}

fn workerd_command(folder: &Path) -> Command {
    let mut command = Command::new(format!("{WORKERD_FOLDER}/node_modules/workerd/bin/workerd"));
    let config = format!("{WORKERD_FOLDER}/config.capnp");
    command.args(["serve", &config, "--control-fd=1"]);
    command.arg(format!("--directory-path=rooms={}", folder.display()));
    command
}

/// The folder of this executable, which has the server's and the client's too.
fn binaries_folder() -> Result<PathBuf> {
    let executable = std::env::current_exe()?;
    Ok(executable.parent().context("no folder")?.to_owned())
}

/// Makes a temporary folder beside the binaries, because the system's one may be in memory.
pub fn temp_folder_on_disk() -> Result<TempDir> {
    Ok(tempfile::tempdir_in(binaries_folder()?)?)
}

/// A running server. Dropping this kills it and deletes its temporary files.
pub struct ServerProcess {
    child: Child,
    pub address: SocketAddr,
    _folder: TempDir,
}

impl ServerProcess {
    /// Starts a server, and blocks until it has printed its address.
    pub fn start(kind: &ServerKind) -> Result<Self> {
        let folder = temp_folder_on_disk()?;
        let mut child = kind
            .command(folder.path())?
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot start {kind:?}"))?;
        let stdout = child.stdout.as_mut().context("no pipe")?;
        let address = BufReader::new(stdout)
            .lines()
            .map_while(Result::ok)
            .take(MAX_START_UP_LINES)
            .find_map(|line| parse_address(&line))
            .context("the server did not start")?;
        Ok(Self {
            child,
            address,
            _folder: folder,
        })
    }

    pub fn usage(&self) -> Result<Usage> {
        Usage::of(self.child.id())
    }

    /// Sends the server a signal, such as `TERM`.
    pub fn signal(&self, name: &str) -> Result<()> {
        let status = Command::new("kill")
            .args(["-s", name, &self.child.id().to_string()])
            .status()?;
        ensure!(status.success(), "the signal was not sent");
        Ok(())
    }
}

impl Drop for ServerProcess {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Finds a server's address in a line of its output. workerd prints only its port, in JSON.
fn parse_address(line: &str) -> Option<SocketAddr> {
    if let Ok(event) = serde_json::from_str::<serde_json::Value>(line) {
        let port = u16::try_from(event["port"].as_u64()?).ok()?;
        return Some(SocketAddr::from(([127, 0, 0, 1], port)));
    }
    let (_, address) = line.split_once("listening on ")?;
    address.parse().ok()
}

/// The resources that a process has used since it started, or uses now.
#[derive(Clone, Copy)]
pub struct Usage {
    pub cpu_seconds: f64,
    pub memory_mib: f64,
    pub peak_memory_mib: f64,
    /// The number of `write` and similar system calls, to sockets and to files.
    pub writes: f64,
    pub open_files: usize,
}

impl Usage {
    /// The usage of this process, which generates the load.
    pub fn of_generator() -> Result<Self> {
        Self::of(std::process::id())
    }

    fn of(pid: u32) -> Result<Self> {
        let read = |file: &str| fs::read_to_string(format!("/proc/{pid}/{file}"));
        let stat = read("stat")?;
        let status = read("status")?;
        let io = read("io").unwrap_or_default();
        Ok(Self {
            cpu_seconds: cpu_ticks(&stat) / TICKS_PER_SECOND,
            memory_mib: proc_field(&status, "VmRSS:") / 1_024.0,
            peak_memory_mib: proc_field(&status, "VmHWM:") / 1_024.0,
            writes: proc_field(&io, "syscw:"),
            open_files: fs::read_dir(format!("/proc/{pid}/fd"))?.count(),
        })
    }
}

/// The sum of user and system time in `/proc/PID/stat`. They are the 12th and 13th fields after the
/// command's name, which is in parentheses and may contain spaces.
fn cpu_ticks(stat: &str) -> f64 {
    let after_name = stat.rsplit(')').next().unwrap_or_default();
    let times = after_name.split_whitespace().skip(11).take(2);
    times.flat_map(str::parse::<f64>).sum()
}

/// The number that follows `name` at the start of a line, or NaN if there is none.
fn proc_field(text: &str, name: &str) -> f64 {
    text.lines()
        .filter_map(|line| line.strip_prefix(name))
        .find_map(|rest| rest.split_whitespace().next()?.parse().ok())
        .unwrap_or(f64::NAN)
}
