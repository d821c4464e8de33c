//! The command line. The doc comments on the clap types are the text of `--help`.

mod gateway;
mod host;

use std::path::PathBuf;

use sweepers_api::Address;
use sweepers_core::commands;
use sweepers_tui::CommonFlags;

pub use self::gateway::GatewayArgs;
pub use self::host::HostArgs;
use crate::local;

/// Multiplayer Minesweeper in a terminal. Without a command, it opens the start screen.
#[derive(clap::Parser)]
#[command(name = "sweepers", version, after_help = EXAMPLES)]
// The variables are added here and not in `CommonFlags`, because a gateway parses the same flags
// for its visitors, who must not get the values of the gateway's environment.
#[command(mut_arg("name", |flag| flag.env("SWEEPERS_NAME")))]
#[command(mut_arg("theme", |flag| flag.env("SWEEPERS_THEME")))]
#[command(mut_arg("ascii", |flag| flag.env("SWEEPERS_ASCII")))]
#[command(mut_arg("bell", |flag| flag.env("SWEEPERS_BELL")))]
#[command(mut_arg("animation", |flag| flag.env("SWEEPERS_ANIMATION")))]
#[command(mut_arg("drag", |flag| flag.env("SWEEPERS_DRAG")))]
#[command(mut_arg("cell_size", |flag| flag.env("SWEEPERS_CELL_SIZE")))]
#[command(mut_arg("confirm_restart", |flag| flag.env("SWEEPERS_CONFIRM_RESTART")))]
pub struct ClientArgs {
    #[command(subcommand)]
    pub command: Option<CliCommand>,
    #[command(flatten)]
    pub global: GlobalArgs,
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
pub struct GlobalArgs {
    #[command(flatten)]
    pub common: CommonFlags,
    /// The server to use when a command names none. Default: 127.0.0.1:50051.
    #[arg(
        long,
        global = true,
        env = "SWEEPERS_SERVER",
        value_name = "HOST[:PORT]"
    )]
    pub server: Option<Address>,
    /// Acts as the player with this token. Prefer the variable, since other users of this machine can see flags.
    #[arg(
        long,
        global = true,
        env = "SWEEPERS_TOKEN",
        hide_env_values = true,
        value_name = "TOKEN"
    )]
    pub token: Option<String>,
    /// For https://, trusts the PEM certificates in this file instead of the system's.
    #[arg(long, global = true, env = "SWEEPERS_CA", value_name = "FILE")]
    pub ca: Option<PathBuf>,
    /// The config file. Default: sweepers/config.toml in the platform's config folder.
    #[arg(long, global = true, env = "SWEEPERS_CONFIG", value_name = "FILE")]
    pub config: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
pub enum CliCommand {
    // The commands that visitors have over SSH too.
    #[command(flatten)]
    Common(commands::Command),
    /// Starts a game on this machine that friends on your network can join.
    #[command(display_order = 0)]
    Host(HostArgs),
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
        to: Option<BoardFormat>,
        /// Writes it to this new file: as MBF if that ends in .mbf, and otherwise as text.
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Prints completions for a shell.
    Completions {
        /// The shell to print them for.
        shell: clap_complete::Shell,
    },
    /// Prints a manual page, to be read with `| man -l -`.
    Man {
        /// The command whose page to print. Default: the overview.
        command: Option<String>,
    },
    /// Serves local games in the background. The first window starts it.
    #[command(name = local::SERVER_COMMAND, hide = true)]
    LocalServer,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum BoardFormat {
    Text,
    Mbf,
}
