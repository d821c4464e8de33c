//! The Sweepers client. It has no interface but the `sweepers` command; to write a client of
//! your own, use `sweepers-api`.

mod app;
mod cli;
mod config;
mod files;
mod gateway;
mod gateway_folder;
mod hosted;
mod local;
mod machine;
mod profile;
mod terminal;
mod tokens;
mod videos;
mod visitors;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use sweepers_core::text::error_text;
use sweepers_tui::Quit;

/// Runs the command that the process's arguments ask for.
pub fn main() -> ExitCode {
    let cli = match cli::Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() => {
            _ = writeln!(
                io::stderr(),
                "sweepers: {} (see --help)",
                error_text::usage_error(&error)
            );
            return ExitCode::from(2);
        }
        Err(help) => help.exit(),
    };
    let result = tokio::runtime::Runtime::new()
        .map_err(anyhow::Error::from)
        .and_then(|runtime| {
            let result = runtime.block_on(app::run(cli));
            runtime.shutdown_background();
            result
        });
    let is_closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match result {
        Err(error) if !error.is::<Quit>() && !error.downcast_ref().is_some_and(is_closed_pipe) => {
            _ = writeln!(io::stderr(), "sweepers: {}", error_text::error(&error));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
