//! The Sweepers client. It has no interface but the `sweepers` command; to write a client of
//! your own, use `sweepers-api`.
//!
//! The games and the screens are in `sweepers-core` and `sweepers-tui`. This crate adds whatever
//! touches the player's machine. Imports go down this list:
//!
//! - `commands` runs the command that was asked for.
//! - `config` reads the config file, and `args` defines the command line.
//! - `machine` gives the core access to this machine.
//! - `local` and `hosted` run servers, `gateway` starts an SSH gateway, and `videos` reads the
//!   recordings of other programs.
//! - `storage` has the client's own files, and `panic_hook` and `terminal` look after the terminal.

mod args;
mod commands;
mod config;
mod gateway;
mod hosted;
mod local;
mod machine;
mod panic_hook;
mod storage;
mod terminal;
mod videos;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use sweepers_core::text::error_text;
use sweepers_tui::Quit;

use crate::args::ClientArgs;

/// The exit status for a command line that cannot be parsed.
const EXIT_USAGE: u8 = 2;

/// Runs the command that the process's arguments ask for.
pub fn main() -> ExitCode {
    panic_hook::install();
    let args = match ClientArgs::try_parse() {
        Ok(args) => args,
        Err(error) if error.use_stderr() => {
            let message = error_text::usage_error(&error);
            _ = writeln!(io::stderr(), "sweepers: {message} (see --help)");
            return ExitCode::from(EXIT_USAGE);
        }
        Err(help) => help.exit(),
    };
    match run(args) {
        Err(error) if !user_has_left(&error) => {
            _ = writeln!(io::stderr(), "sweepers: {}", error_text::error(&error));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Runs the command on this thread, which therefore is the one that draws the screens.
fn run(args: ClientArgs) -> Result<()> {
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(commands::run(args));
    // Dropping the runtime would wait for its blocking tasks, such as a read of standard input.
    runtime.shutdown_background();
    result
}

/// Whether `error` only says that the user has quit, or that the reader of our output has gone.
fn user_has_left(error: &anyhow::Error) -> bool {
    let is_broken_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    error.is::<Quit>() || error.downcast_ref().is_some_and(is_broken_pipe)
}
