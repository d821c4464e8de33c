//! The `sweepers-server` command.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;
use sweepers_server::{Config, Server};
use tracing_subscriber::EnvFilter;

/// File descriptors beyond those of the connections: the database, listeners and logs.
const SPARE_FILES: u64 = 256;

/// The server of Sweepers, multiplayer Minesweeper.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Cli {
    /// What to log, such as "debug" or "warn,sweepers_server=debug".
    #[arg(long, env = "SWEEPERS_LOG", default_value = "info", value_name = "FILTER")]
    log: String,
    /// Logs one JSON object a line.
    #[arg(long, env = "SWEEPERS_LOG_JSON", value_parser = clap::builder::BoolishValueParser::new())]
    log_json: bool,
    #[command(flatten)]
    config: Config,
    #[command(subcommand)]
    command: Option<Command>,
}

const EXAMPLES: &str = "Examples:
  sweepers-server                                  serve this machine only
  sweepers-server --listen 0.0.0.0:50051           serve the network
  sweepers-server --db games.db backup copy.db     copy a database that is in use";

#[derive(clap::Subcommand)]
enum Command {
    /// Checks the SQLite database and copies it to a new file, also while a server uses it.
    Backup {
        /// It must not exist yet.
        file: PathBuf,
    },
}

fn main() -> ExitCode {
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
        Some(Command::Backup { file }) => {
            let db = cli.config.database()?;
            sweepers_server::backup(Path::new(&db), &file)
                .with_context(|| format!("cannot copy {db} to {}", file.display()))
        }
        None => {
            start_logging(&cli.log, cli.log_json)?;
            let runtime = tokio::runtime::Runtime::new()?;
            let served = runtime.block_on(serve(cli.config));
            // A large board may still be being dealt.
            runtime.shutdown_background();
            served
        }
    }
}

fn start_logging(filter: &str, json: bool) -> anyhow::Result<()> {
    // At its finer levels h2 prints headers, and with them tokens.
    let filter = EnvFilter::try_new(format!("{filter},h2=info,hyper=info")).context("--log is no filter")?;
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    if json {
        logs.json().init()
    } else {
        logs.with_ansi(std::io::stderr().is_terminal()).init()
    }
    Ok(())
}

async fn serve(mut config: Config) -> anyhow::Result<()> {
    let wanted = config.limits.max_connections.saturating_add(SPARE_FILES);
    if let Ok(files) = rlimit::increase_nofile_limit(wanted)
        && files < wanted
    {
        config.limits.max_connections = files.saturating_sub(SPARE_FILES).max(files / 2);
        tracing::warn!(
            max_connections = config.limits.max_connections,
            "the limit on open files lowers a limit"
        );
    }
    let signal = sweepers_server::stop_signal()?;
    let server = Server::start(config).await?;
    if let Some(address) = server.metrics_address() {
        tracing::info!(%address, "serving metrics");
    }
    _ = writeln!(std::io::stdout(), "listening on {}", server.address());
    signal.await;
    tracing::info!("shutting down");
    server.stop().await;
    Ok(())
}
