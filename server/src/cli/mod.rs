//! The `sweepers-server` command: its arguments, its subcommands, and running a server until a
//! signal stops it.

mod admin;
pub(crate) mod logging;
pub(crate) mod signal;

use std::io::Write;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::process::ExitCode;

use anyhow::Context;
use clap::{CommandFactory, Parser};
use futures_util::StreamExt;
use sweepers_api::Address;
use tokio::runtime::{Builder, Runtime};

use crate::config::Config;
use crate::db::{self, Location};
use crate::server::Server;
use admin::AdminArgs;
use logging::Logging;
use signal::{reload_signals, stop_signal};

/// File descriptors that are kept for the database, listeners and logs, on top of those for
/// connections.
const SPARE_FILE_DESCRIPTORS: u64 = 256;

/// The server of Sweepers, multiplayer Minesweeper.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Cli {
    #[command(flatten)]
    logging: Logging,
    /// Threads that serve calls. Default: one fewer than the cores, which leaves one to the store.
    #[arg(long, env = "SWEEPERS_THREADS", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1_024))]
    threads: Option<u16>,
    #[command(flatten)]
    config: Config,
    #[command(subcommand)]
    command: Option<Command>,
}

const EXAMPLES: &str = "Examples:
  sweepers-server                                  serve this machine only
  sweepers-server --listen 0.0.0.0:50051           serve the network
  sweepers-server --db games.db backup copy.db     copy a database that is in use
  sweepers-server admin ban 3f9c2a71 --for 7d      keep a player out for a week";

#[derive(clap::Subcommand)]
enum Command {
    /// Keeps order on a running server. It needs that server's admin token.
    Admin(AdminArgs),
    /// Prints completions for a shell.
    Completions {
        /// The shell.
        shell: clap_complete::Shell,
    },
    /// Prints the manual page, to be read with `| man -l -`.
    Man,
    /// Checks the SQLite database and copies it to a new file, also while a server uses it.
    Backup {
        /// It must not exist yet.
        file: PathBuf,
    },
    /// Copies a SQLite database, whole, into the unused PostgreSQL database that --db names.
    #[cfg(feature = "postgres")]
    Import {
        /// No server may be using it. It is only read.
        file: PathBuf,
    },
}

/// Runs the command that the process's arguments ask for.
pub fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("sweepers-server: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> anyhow::Result<()> {
    match cli.command {
        Some(Command::Admin(admin)) => {
            let runtime = build_runtime(1)?;
            runtime.block_on(admin.run(cli.config.admin_token))
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sweepers-server", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
        Some(Command::Man) => {
            Ok(clap_mangen::Man::new(Cli::command()).render(&mut std::io::stdout())?)
        }
        Some(Command::Backup { file }) => backup(&cli.config, &file),
        #[cfg(feature = "postgres")]
        Some(Command::Import { file }) => {
            let rows = db::import(&file, &cli.config.database()?)
                .with_context(|| format!("cannot import {}", file.display()))?;
            Ok(writeln!(std::io::stdout(), "imported {rows} rows")?)
        }
        None => {
            cli.logging.start()?;
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            let runtime = build_runtime(cli.threads.map_or(cores - 1, usize::from))?;
            let result = runtime.block_on(serve(cli.config));
            // Do not wait for background work, such as dealing a large board.
            runtime.shutdown_background();
            result
        }
    }
}

fn build_runtime(threads: usize) -> std::io::Result<Runtime> {
    match threads {
        // One thread does without a separate worker, because waking another thread costs more
        // than most calls do.
        0 | 1 => Builder::new_current_thread().enable_all().build(),
        _ => Builder::new_multi_thread()
            .worker_threads(threads)
            .enable_all()
            .build(),
    }
}

fn backup(config: &Config, target: &Path) -> anyhow::Result<()> {
    let db = config.database()?;
    let Location::File(source) = Location::of(&db)? else {
        anyhow::bail!("backup is for a SQLite file; for PostgreSQL, use pg_dump");
    };
    db::backup(source, target).with_context(|| format!("cannot copy {db} to {}", target.display()))
}

/// Raises the process's limit on open files to fit `--max-connections`. If the system does not
/// allow that many, it lowers `--max-connections` instead.
fn fit_open_file_limit(config: &mut Config) {
    let wanted = config
        .limits
        .max_connections
        .saturating_add(SPARE_FILE_DESCRIPTORS);
    if let Ok(files) = rlimit::increase_nofile_limit(wanted)
        && files < wanted
    {
        config.limits.max_connections = files.saturating_sub(SPARE_FILE_DESCRIPTORS).max(files / 2);
        tracing::warn!(
            max_connections = config.limits.max_connections,
            "the limit on open files lowers a limit"
        );
    }
}

/// The page's public address if there is one, and otherwise where this machine finds the page.
fn page_url(config: &Config, mut bound: SocketAddr) -> String {
    if let Some(public_address) = &config.public_address {
        return public_address.page_url();
    }
    if bound.ip().is_unspecified() {
        bound.set_ip(match bound {
            SocketAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
            SocketAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
        });
    }
    match config.tls_cert {
        Some(_) => format!("https://{bound}"),
        None => Address::from(bound).page_url(),
    }
}

/// Runs a server until a stop signal arrives, and reloads its certificate at each reload signal.
async fn serve(mut config: Config) -> anyhow::Result<()> {
    fit_open_file_limit(&mut config);
    let mut reloads = pin!(reload_signals()?.take_until(stop_signal()?));
    let server = Server::start(config.clone()).await?;
    if let Some(address) = server.metrics_address() {
        tracing::info!(%address, "serving metrics");
    }
    _ = writeln!(std::io::stdout(), "listening on {}", server.address());
    if !config.switches.no_page {
        let url = page_url(&config, server.address());
        _ = writeln!(std::io::stdout(), "play in a browser at {url}");
    }
    while reloads.next().await.is_some() {
        match server.reload_certificate() {
            Ok(()) => tracing::info!("reloaded"),
            Err(error) => tracing::error!(
                error = format!("{error:#}"),
                "the old certificate stays in use"
            ),
        }
    }
    tracing::info!("shutting down");
    server.stop().await;
    Ok(())
}
