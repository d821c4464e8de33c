//! Sets the client up from its flags and its config file, and runs the command.
//!
//! The commands that also work over SSH are implemented in `sweepers-core`. Those in this folder
//! need the player's own machine.

mod board_files;
mod gateway;
mod host;
mod manual;

use std::io::{self, IsTerminal};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use sweepers_core::commands::{App, Command, token_in};
use sweepers_core::context::ClientContext;
use sweepers_core::games::solo::{self, Unfinished};
use sweepers_core::line::Console;
use sweepers_core::retry::Retry;
use sweepers_tui::{Preferences, Ui};

use crate::args::{CliCommand, ClientArgs, GlobalArgs};
use crate::config::ClientConfig;
use crate::local;
use crate::machine::{MachinePlatform, standard_streams};
use crate::storage::UserPaths;
use crate::terminal::LocalTerminal;

pub async fn run(ClientArgs { command, global }: ClientArgs) -> Result<()> {
    let paths = UserPaths::find()?;
    // The background server reads no config file, because each of its windows may have its own.
    if matches!(command, Some(CliCommand::LocalServer)) {
        return local::serve(&paths).await;
    }
    let config = ClientConfig::load(&global, &paths.config_file)?;
    let token = token_override(&global, command.as_ref())?;
    let machine = Arc::new(MachinePlatform::new(paths, config.ca, token));
    let context = ClientContext {
        platform: machine.clone(),
        chosen_name: config.name,
        server: config.server,
        retry: Retry::default(),
    };
    let look = config.look.with(Preferences::load(&context));
    let json = global.common.json;
    let new_console = || Console::new(standard_streams(), json);
    let mut app = App {
        context,
        console: new_console(),
    };
    let prints_colour = io::stdout().is_terminal() && look.theme.has_colour();
    let uses_screen = has_terminal(command.as_ref()) && !global.common.plain && !json;
    let screen = uses_screen.then(|| Ui::new(LocalTerminal::default(), look));

    let Some(command) = command else {
        return match screen {
            Some(mut screen) => sweepers_tui::start_screen(&mut screen, &mut app.context).await,
            None => solo::play(&mut app.console, &app.context, None, Unfinished::Ask).await,
        };
    };
    match command {
        CliCommand::Common(command) => match screen {
            Some(mut screen) => app.run(command, &mut screen).await,
            None => app.run(command, &mut new_console()).await,
        },
        CliCommand::Host(args) => match screen {
            Some(mut screen) => host::run(args, &app.context, &mut screen).await,
            None => host::run(args, &app.context, &mut app.console).await,
        },
        CliCommand::Gateway(args) => gateway::run(args, &machine, app.context.server).await,
        CliCommand::Solve { file, mines } => {
            board_files::solve(&*machine, &file, mines, json, prints_colour)
        }
        CliCommand::Board { file, to, output } => {
            board_files::board(&*machine, &file, to, output.as_deref(), json)
        }
        CliCommand::Completions { shell } => manual::print_completions(shell),
        CliCommand::Man { command } => manual::print_page(command.as_deref()),
        // This one has returned above.
        CliCommand::LocalServer => Ok(()),
    }
}

/// Returns the token of `--token`, if one was given and the command may use it.
fn token_override(global: &GlobalArgs, command: Option<&CliCommand>) -> Result<Option<String>> {
    // Without a command the token is ignored. The start screen can lead to any server, and a token
    // must be kept secret from all servers but its own.
    let (Some(text), Some(command)) = (&global.token, command) else {
        return Ok(None);
    };
    if text.is_empty() {
        return Ok(None);
    }
    ensure!(
        !matches!(command, CliCommand::Common(Command::Bots { .. })),
        "these bots have tokens of their own, so --token cannot apply"
    );
    let token = token_in(text).context("--token takes 64 hexadecimal digits")?;
    Ok(Some(token))
}

/// Whether there is a terminal that can show a screen and supply its keys.
fn has_terminal(command: Option<&CliCommand>) -> bool {
    // If standard input holds the board, the keys are read from the terminal device instead.
    let board_is_piped = match command {
        Some(CliCommand::Common(Command::Solo { board, .. })) => board.is_piped(),
        _ => false,
    };
    let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    (io::stdin().is_terminal() || board_is_piped) && io::stdout().is_terminal() && !is_dumb
}
