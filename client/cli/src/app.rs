//! Carries out each command on this machine.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clap::CommandFactory;
use sweepers_core::commands::room_args::RoomArgs;
use sweepers_core::commands::{self, App};
use sweepers_core::context::ClientContext;
use sweepers_core::frontend::Frontend;
use sweepers_core::games::hosting::{self, Party};
use sweepers_core::games::solo::{self, Unfinished};
use sweepers_core::line::Console;
use sweepers_core::retry::Retry;
use sweepers_core::room::invitation::ListenAddrs;
use sweepers_tui::{Preferences, Ui};

use crate::cli::{self, Cli, Command, Host};
use crate::config::Config;
use crate::machine::{Machine, standard_streams};
use crate::profile::Profile;
use crate::terminal::ThisTerminal;
use crate::{files, gateway, local};

pub async fn run(Cli { command, global }: Cli) -> Result<()> {
    let profile = Profile::find()?;
    // It reads no config, since it serves windows that may each have their own.
    if matches!(command, Some(Command::LocalServer)) {
        return local::serve(&profile).await;
    }
    let Config {
        name,
        server,
        ca,
        look,
    } = Config::load(&global, &profile.config_file)?;
    // The start screen leads to any server, and a token is a secret from all but its own.
    let token = global
        .token
        .as_deref()
        .filter(|token| !token.is_empty() && command.is_some());
    let seats_bots = matches!(
        command,
        Some(Command::Anywhere(commands::Command::Bots { .. }))
    );
    ensure!(
        token.is_none() || !seats_bots,
        "these bots have tokens of their own, so --token cannot apply"
    );
    let token =
        token.map(|it| commands::token_in(it).context("--token takes 64 hexadecimal digits"));
    let machine = Arc::new(Machine::new(profile, ca, token.transpose()?));
    let json = global.common.json;
    let console = || Console::new(standard_streams(), json);
    let context = ClientContext {
        platform: machine.clone(),
        chosen_name: name,
        server,
        retry: Retry::default(),
    };
    let look = look.with(Preferences::of(&context));
    let mut app = App {
        context,
        console: console(),
    };
    let prints_colour = io::stdout().is_terminal() && look.theme.has_colour();
    // With its board on standard input, a game's keys come from the terminal itself.
    let input_is_taken = matches!(&command, Some(Command::Anywhere(commands::Command::Solo { board, .. })) if board.is_piped());
    let has_terminal = (io::stdin().is_terminal() || input_is_taken)
        && io::stdout().is_terminal()
        && std::env::var_os("TERM").is_none_or(|it| it != "dumb");
    let screen = (has_terminal && !global.common.plain && !json)
        .then(|| Ui::new(ThisTerminal::default(), look));
    match (command, screen) {
        (None, Some(mut screen)) => sweepers_tui::start_screen(&mut screen, &mut app.context).await,
        (None, None) => solo::play(&mut app.console, &app.context, None, Unfinished::Ask).await,
        (Some(Command::Anywhere(command)), Some(mut screen)) => app.run(command, &mut screen).await,
        (Some(Command::Anywhere(command)), None) => app.run(command, &mut console()).await,
        (Some(Command::Host(wish)), Some(mut screen)) => {
            host(wish, &app.context, &mut screen).await
        }
        (Some(Command::Host(wish)), None) => host(wish, &app.context, &mut app.console).await,
        (Some(Command::Gateway(arguments)), _) => {
            gateway::serve(arguments, &machine, app.context.server).await
        }
        (Some(Command::Solve { file, mines }), _) => {
            files::solve(&*machine, &file, mines, json, prints_colour)
        }
        (Some(Command::Board { file, to, output }), _) => {
            files::board(&*machine, &file, to, output.as_deref(), json)
        }
        (Some(Command::Completions { shell }), _) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sweepers", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
        (Some(Command::LocalServer), _) => Ok(()),
        (Some(Command::Man { command }), _) => {
            Ok(cli::manual(command.as_deref())?.render(&mut io::stdout())?)
        }
    }
}

async fn host(wish: Host, context: &ClientContext, front: &mut impl Frontend) -> Result<()> {
    let Host {
        room,
        open,
        listen,
        ssh_listen,
        no_ssh,
        public_address,
        no_wait,
        world,
        rules,
    } = wish;
    let ssh_listen = ssh_listen
        .or(ListenAddrs::at(listen).ssh_listen)
        .filter(|_| !no_ssh);
    let listen_addrs = ListenAddrs {
        listen,
        ssh_listen,
        public_address,
        is_open: open,
    };
    if world {
        ensure!(
            rules == RoomArgs::default(),
            "the world has its own rules, so a room's cannot apply"
        );
        return hosting::host_world(front, context, listen_addrs).await;
    }
    let (mut plan, changes_rules) = (
        rules.plan(&*context.platform)?,
        no_wait || rules != RoomArgs::default(),
    );
    plan.options.wait_for_host = !no_wait;
    Party {
        room,
        listen_addrs,
        plan,
        changes_rules,
    }
    .host(front, context)
    .await
}
