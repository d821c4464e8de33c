//! `sweepers man` and `sweepers completions`, which are generated from the command line's definition.

use std::io::{self, Write};

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::args::ClientArgs;

/// Prints the manual page of one command, or the overview.
pub fn print_page(command: Option<&str>) -> Result<()> {
    let mut root = ClientArgs::command();
    root.build();
    let page = match command {
        Some(name) => root
            .find_subcommand(name)
            .context("there is no such command; --help lists them")?,
        None => &root,
    };
    Ok(Man::new(page.clone()).render(&mut io::stdout())?)
}

pub fn print_completions(shell: Shell) -> Result<()> {
    // `generate` panics if a write fails, so it writes to memory and not to a pipe that may close.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut ClientArgs::command(), "sweepers", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
