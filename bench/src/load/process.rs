//! A server's process, and what Linux says that it uses.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use tempfile::TempDir;

/// `/proc` counts CPU time in hundredths of a second on every common Linux.
const TICKS: f64 = 100.0;
pub const GATEWAY_TOKEN: &str = "a token for the benchmark's gateway";
const WORKERD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/peers/workerd");

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// With this database, or by default a new SQLite file.
    Sweepers(Option<String>),
    ColyseusImmediate,
    ColyseusPatches,
    Workerd,
    /// Before the server at this address.
    Gateway(SocketAddr),
    /// With the default limits, and with [`GATEWAY_TOKEN`].
    LimitedServer,
    LimitedGateway(SocketAddr),
}

pub struct Process {
    child: Child,
    pub address: SocketAddr,
    _folder: TempDir,
}

#[derive(Clone, Copy)]
pub struct Usage {
    pub cpu_seconds: f64,
    pub memory_mib: f64,
    pub peak_memory_mib: f64,
    /// Calls of `write` and its kin, to sockets and to files.
    pub writes: f64,
    pub files: usize,
}

impl Process {
    pub fn start(kind: &Kind) -> Result<Self> {
        // Beside the binaries, because the usual temporary folder may be in memory.
        let binaries = std::env::current_exe()?
            .parent()
            .context("no folder")?
            .to_owned();
        let folder = tempfile::tempdir_in(&binaries)?;
        let mut command = Command::new(match kind {
            Kind::Sweepers(_) | Kind::LimitedServer => binaries.join("sweepers-server"),
            Kind::Gateway(_) | Kind::LimitedGateway(_) => binaries.join("sweepers"),
            Kind::ColyseusImmediate | Kind::ColyseusPatches => "node".into(),
            Kind::Workerd => format!("{WORKERD}/node_modules/workerd/bin/workerd").into(),
        });
        let peer = concat!(env!("CARGO_MANIFEST_DIR"), "/peers/colyseus/server.js");
        match kind {
            Kind::Sweepers(db) => {
                command.args([
                    "--listen",
                    "127.0.0.1:0",
                    "--rate-limit",
                    "off",
                    "--log",
                    "error",
                    "--db",
                ]);
                command.arg(
                    db.clone()
                        .map_or(folder.path().join("bench.db"), Into::into),
                )
            }
            Kind::ColyseusImmediate => command
                .args([peer, "immediate"])
                .env("NODE_ENV", "production"),
            Kind::ColyseusPatches => command
                .args([peer, "patches"])
                .env("NODE_ENV", "production"),
            Kind::Gateway(server) => command
                .args([
                    "gateway",
                    &server.to_string(),
                    "--listen",
                    "127.0.0.1:0",
                    "--log",
                    "error",
                ])
                .args(["--max-connections-per-address", "2000", "--state"])
                .arg(folder.path()),
            Kind::LimitedServer => command
                .args([
                    "--listen",
                    "127.0.0.1:0",
                    "--log",
                    "error",
                    "--gateway-token",
                    GATEWAY_TOKEN,
                    "--db",
                ])
                .arg(folder.path().join("bench.db")),
            Kind::LimitedGateway(server) => command
                .args([
                    "gateway",
                    &server.to_string(),
                    "--listen",
                    "127.0.0.1:0",
                    "--log",
                    "error",
                ])
                .args(["--gateway-token", GATEWAY_TOKEN, "--state"])
                .arg(folder.path()),
            Kind::Workerd => command
                .args([
                    "serve",
                    &format!("{WORKERD}/config.capnp"),
                    "--control-fd=1",
                ])
                .arg(format!(
                    "--directory-path=rooms={}",
                    folder.path().display()
                )),
        };
        let mut child = command
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot start {kind:?}"))?;
        let lines = BufReader::new(child.stdout.as_mut().context("no pipe")?)
            .lines()
            .map_while(Result::ok);
        let address = lines.take(20).find_map(|line| address_in(&line));
        Ok(Self {
            address: address.context("the server did not start")?,
            child,
            _folder: folder,
        })
    }

    pub fn usage(&self) -> Result<Usage> {
        usage(self.child.id())
    }

    pub fn signal(&self, name: &str) -> Result<()> {
        let sent = Command::new("kill")
            .args(["-s", name, &self.child.id().to_string()])
            .status()?;
        sent.success()
            .then_some(())
            .context("the signal was not sent")
    }
}

/// workerd names only its port, in JSON.
fn address_in(line: &str) -> Option<SocketAddr> {
    match serde_json::from_str::<serde_json::Value>(line) {
        Ok(event) => Some(([127, 0, 0, 1], event["port"].as_u64()?.try_into().ok()?).into()),
        Err(_) => line.split_once("listening on ")?.1.parse().ok(),
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub fn usage(process: u32) -> Result<Usage> {
    let read = |file: &str| fs::read_to_string(format!("/proc/{process}/{file}"));
    let field = |text: String, name: &str| {
        let value = text.lines().find_map(|line| {
            line.strip_prefix(name)?
                .split_whitespace()
                .next()?
                .parse()
                .ok()
        });
        value.unwrap_or(f64::NAN)
    };
    let stat = read("stat")?;
    let times = stat
        .rsplit(')')
        .next()
        .unwrap_or_default()
        .split_whitespace()
        .skip(11)
        .take(2);
    Ok(Usage {
        cpu_seconds: times.flat_map(str::parse::<f64>).sum::<f64>() / TICKS,
        memory_mib: field(read("status")?, "VmRSS:") / 1_024.0,
        peak_memory_mib: field(read("status")?, "VmHWM:") / 1_024.0,
        writes: field(read("io").unwrap_or_default(), "syscw:"),
        files: fs::read_dir(format!("/proc/{process}/fd"))?.count(),
    })
}
