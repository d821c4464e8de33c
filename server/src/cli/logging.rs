//! The flags that choose what is logged and in which format, and starting the log.

use std::io::{IsTerminal, stderr};

use anyhow::anyhow;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

/// Added to every filter. At finer levels these crates log headers and database rows, which would
/// reveal tokens and mines.
const SENSITIVE_CRATE_LEVELS: &str = "h2=info,hyper=info,russh=error,tokio_postgres=warn";
/// How the names of the crates that log begin.
const KNOWN_TARGET_PREFIXES: [&str; 7] = [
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
        let filtered = tracing_subscriber::registry().with(parse_filter(&self.log)?);
        let output = tracing_subscriber::fmt::layer().with_writer(stderr);
        let wants_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        if self.log_json {
            filtered.with(output.json()).init();
        } else {
            let uses_colour = wants_colour && stderr().is_terminal();
            filtered.with(output.with_ansi(uses_colour)).init();
        }
        Ok(())
    }
}

fn parse_filter(filter: &str) -> anyhow::Result<Targets> {
    format!("{},{SENSITIVE_CRATE_LEVELS}", normalize_filter(filter)?)
        .parse()
        .map_err(|error| anyhow!("--log is not a valid filter: {error}"))
}

/// Validates the value of `--log`, and accepts "warning" for "warn".
///
/// [`Targets`] takes any word that is not a level for the name of a module, so a typo would
/// silently turn the whole log off.
fn normalize_filter(filter: &str) -> anyhow::Result<String> {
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
            || directive.contains('=')
            || KNOWN_TARGET_PREFIXES
                .iter()
                .any(|target| directive.starts_with(target));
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
    fn crates_that_would_log_tokens_stay_quiet_at_any_level() {
        for typed in ["trace", "h2=trace,sweepers_server=debug"] {
            let filter = parse_filter(typed).unwrap();
            assert!(filter.would_enable("sweepers_server::rpc", &tracing::Level::DEBUG));
            assert!(!filter.would_enable("h2::codec", &tracing::Level::DEBUG));
        }
    }

    #[test]
    fn an_unknown_level_is_refused_instead_of_silencing_the_log() {
        for (typed, meant) in [
            ("WARNING", "warn"),
            ("", "info"),
            ("warn, sweepers_server", "warn,sweepers_server"),
        ] {
            assert_eq!(normalize_filter(typed).unwrap(), meant);
        }
        assert!(
            normalize_filter("info,verbose")
                .unwrap_err()
                .to_string()
                .contains("verbose")
        );
    }
}
