//! The command line.

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::Context;
use clap::CommandFactory;
use sweepers_api::{Address, AddressError};
use sweepers_core::commands;
use sweepers_core::commands::room_args::RoomArgs;
use sweepers_core::room::invitation::ListenAddrs;
use sweepers_game::RoomName;
use sweepers_tui::CommonFlags;

use crate::files::Format;
use crate::gateway::GatewayArgs;
use crate::local;

/// Multiplayer Minesweeper in a terminal. Without a command, it opens the start screen.
#[derive(clap::Parser)]
#[command(name = "sweepers", version, after_help = EXAMPLES)]
// A gateway reads the same flags for its visitors, who must not get its variables.
#[command(mut_arg("name", |flag| flag.env("SWEEPERS_NAME")))]
#[command(mut_arg("theme", |flag| flag.env("SWEEPERS_THEME")))]
#[command(mut_arg("ascii", |flag| flag.env("SWEEPERS_ASCII")))]
#[command(mut_arg("bell", |flag| flag.env("SWEEPERS_BELL")))]
#[command(mut_arg("animation", |flag| flag.env("SWEEPERS_ANIMATION")))]
#[command(mut_arg("drag", |flag| flag.env("SWEEPERS_DRAG")))]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub global: Global,
}

const EXAMPLES: &str = "Examples:
  sweepers solo expert                     alone, against the clock
  sweepers solo 40x20 --mines 150          on any board
  sweepers host --stages 3                 a match for friends on your network
  sweepers join games.example/friday --name ann
  sweepers create games.example/friday --mode co-op --lives 3
  sweepers replay 3f9c2a71d04be856 --server games.example";

#[derive(clap::Args)]
#[command(next_help_heading = "For every command")]
pub struct Global {
    #[command(flatten)]
    pub common: CommonFlags,
    /// The server for an address that names none. Default: 127.0.0.1:50051.
    #[arg(
        long,
        global = true,
        env = "SWEEPERS_SERVER",
        value_name = "HOST[:PORT]"
    )]
    pub server: Option<Address>,
    /// Runs the command as this token, and not as your own. Other users can see a flag, but not the variable.
    #[arg(
        long,
        global = true,
        env = "SWEEPERS_TOKEN",
        hide_env_values = true,
        value_name = "TOKEN"
    )]
    pub token: Option<String>,
    /// For https://, trusts these PEM certificates in place of the system's.
    #[arg(long, global = true, env = "SWEEPERS_CA", value_name = "FILE")]
    pub ca: Option<PathBuf>,
    /// Default: sweepers/config.toml in the platform's config folder.
    #[arg(long, global = true, env = "SWEEPERS_CONFIG", value_name = "FILE")]
    pub config: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(flatten)]
    Anywhere(commands::Command),
    /// Runs a server for your network, with you in its room.
    #[command(display_order = 0)]
    Host(Host),
    /// Lets anybody play on a server with nothing but `ssh`.
    Gateway(GatewayArgs),
    /// Prints each hidden cell's chance of a mine. Flags count as hidden cells.
    Solve {
        /// Rows of digits, # and F, or a .mine file; - for standard input.
        file: PathBuf,
        /// How many mines the whole board has, flagged or not. Default: what a .mine file says.
        #[arg(long, value_name = "N")]
        mines: Option<u32>,
    },
    /// Prints a board's size, mines, 3BV and openings, or converts it.
    Board {
        /// Plain text, MBF, RAWVF, or an AVF, RMV or EVF video; - for standard input.
        file: PathBuf,
        /// Converts it to this format.
        #[arg(long, value_name = "FORMAT")]
        to: Option<Format>,
        /// Writes it to this new file: as MBF if that ends in .mbf, and otherwise as text.
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Prints completions for a shell.
    Completions {
        /// The shell.
        shell: clap_complete::Shell,
    },
    /// Prints a manual page, to be read with `| man -l -`.
    Man {
        /// The page of this command. Default: the overview.
        command: Option<String>,
    },
    /// Serves local games in the background. The first window starts it.
    #[command(name = local::COMMAND, hide = true)]
    LocalServer,
}

/// A hosted game has no TLS, so here a bare name does not mean HTTPS.
fn plain_by_default(text: &str) -> Result<Address, AddressError> {
    if text.contains("://") {
        text.parse()
    } else {
        format!("http://{}", text.trim()).parse()
    }
}

pub fn manual(command: Option<&str>) -> anyhow::Result<clap_mangen::Man> {
    let mut all = Cli::command();
    all.build();
    let page = command.map_or(Some(&all), |name| all.find_subcommand(name));
    Ok(clap_mangen::Man::new(
        page.context("there is no such command; --help lists them")?
            .clone(),
    ))
}

#[derive(clap::Args)]
pub struct Host {
    /// A name for the room, to which the invitation is added. Default: the invitation alone, or with
    /// --open "party".
    #[arg(long, value_parser = RoomName::new)]
    pub room: Option<RoomName>,
    /// Lets in everybody who can reach this machine. By default, friends need the invitation.
    #[arg(long)]
    pub open: bool,
    /// Where to listen.
    #[arg(long, default_value_t = ListenAddrs::USUAL_LISTEN, value_name = "IP:PORT")]
    pub listen: SocketAddr,
    /// Where friends come in by SSH. Default: port 2222 of the same interfaces.
    #[arg(long, value_name = "IP:PORT")]
    pub ssh_listen: Option<SocketAddr>,
    /// Opens no port for SSH.
    #[arg(long, conflicts_with = "ssh_listen")]
    pub no_ssh: bool,
    /// The address to give to friends, if they come through a tunnel or a forwarded port.
    #[arg(long, value_name = "HOST[:PORT]", value_parser = plain_by_default)]
    pub public_address: Option<Address>,
    /// Starts at once. By default the room waits for you to start it.
    #[arg(long, conflicts_with = "wait")]
    pub no_wait: bool,
    /// Takes you and your friends into the world, in place of a room.
    #[arg(long, conflicts_with_all = ["room", "no_wait"])]
    pub world: bool,
    #[command(flatten)]
    pub rules: RoomArgs,
}
