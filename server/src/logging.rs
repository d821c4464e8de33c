//! Where the log goes, and how much of it.

use std::io::{IsTerminal, stderr};

use anyhow::Context;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;

/// At their finer levels these print headers and rows, and with them tokens and mines.
const QUIETENED: &str = "h2=info,hyper=info,russh=error,tokio_postgres=warn";
/// How the names of the crates that log begin.
const TARGETS: [&str; 7] = [
    "sweepers", "h2", "hyper", "rustls", "tokio", "tonic", "tower",
];

/// The flags for the log.
#[derive(clap::Args)]
pub struct Logging {
    /// What to log, such as "debug" or "warn,sweepers_server=debug".
    #[arg(
        long,
        env = "SWEEPERS_LOG",
        default_value = "info",
        value_name = "FILTER"
    )]
    log: String,
    /// Logs one JSON object a line.
    #[arg(long, env = "SWEEPERS_LOG_JSON", value_parser = clap::builder::BoolishValueParser::new())]
    log_json: bool,
}

impl Logging {
    /// Sends the whole process's log to standard error.
    pub fn start(&self) -> anyhow::Result<()> {
        let filter = format!("{},{QUIETENED}", checked(&self.log)?);
        let filter = EnvFilter::try_new(filter).context("--log is no filter")?;
        let logs = tracing_subscriber::fmt()
            .with_env_filter(filter)
            .with_writer(stderr);
        let wants_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        if self.log_json {
            logs.json().init()
        } else {
            logs.with_ansi(wants_colour && stderr().is_terminal())
                .init()
        }
        Ok(())
    }
}

/// A filter takes any word that is no level for a module's name, and then logs nothing else.
fn checked(filter: &str) -> anyhow::Result<String> {
    let mut directives = Vec::new();
    for directive in filter
        .split(',')
        .map(str::trim)
        .filter(|directive| !directive.is_empty())
    {
        let directive = if directive.eq_ignore_ascii_case("warning") {
            "warn"
        } else {
            directive
        };
        let is_known = directive.parse::<LevelFilter>().is_ok()
            || directive.contains(['=', '['])
            || TARGETS.iter().any(|target| directive.starts_with(target));
        anyhow::ensure!(
            is_known,
            "--log {directive:?} is none of off, error, warn, info, debug and trace"
        );
        directives.push(directive);
    }
    Ok(if directives.is_empty() {
        "info".to_owned()
    } else {
        directives.join(",")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_word_turns_the_log_off_by_accident() {
        for (typed, meant) in [
            ("WARNING", "warn"),
            ("", "info"),
            ("warn, sweepers_server", "warn,sweepers_server"),
        ] {
            assert_eq!(checked(typed).unwrap(), meant);
        }
        assert!(
            checked("info,verbose")
                .unwrap_err()
                .to_string()
                .contains("verbose")
        );
    }
}
