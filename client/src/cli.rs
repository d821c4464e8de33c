//! The command line.

use std::path::PathBuf;

use anyhow::Context;
use clap::CommandFactory;
use sweepers_api::Address;
use sweepers_game::{Level, PlayerName, RoomName};
use sweepers_play::bots::{self, MAX_BOTS};
use sweepers_play::flags::{BoardArgs, RoomArgs, Shape};
use sweepers_play::games::Party;
use sweepers_tui::ThemeName;

use crate::files::Format;

/// Multiplayer Minesweeper in a terminal. Without a command, it opens the start screen.
#[derive(clap::Parser)]
#[command(name = "sweepers", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub global: Global,
}

const EXAMPLES: &str = "Examples:
  sweepers solo expert                     the classic game
  sweepers solo 40x20 --mines 150          on any board
  sweepers host --stages 3                 a match for friends on your network
  sweepers join 192.0.2.7/party --name ann
  sweepers create games.example/friday --mode co-op --lives 3
  sweepers replay 3f9c2a71d04be856 --server games.example";

#[derive(clap::Args)]
#[command(next_help_heading = "For every command")]
pub struct Global {
    /// Your name in a room. Default: the last one that you used, or your login.
    #[arg(long, global = true, env = "SWEEPERS_NAME", value_parser = PlayerName::new)]
    pub name: Option<PlayerName>,
    /// The server for an address that names none. Default: 127.0.0.1:50051.
    #[arg(long, global = true, env = "SWEEPERS_SERVER", value_name = "HOST[:PORT]")]
    pub server: Option<Address>,
    /// For https://, trusts these PEM certificates in place of the system's.
    #[arg(long, global = true, env = "SWEEPERS_CA", value_name = "FILE")]
    pub ca: Option<PathBuf>,
    /// Plain lines in place of the screen, as without a terminal.
    #[arg(long, global = true)]
    pub plain: bool,
    /// One JSON object a line, in place of the screen or of text.
    #[arg(long, global = true)]
    pub json: bool,
    /// Default: dark, or mono if NO_COLOR is set or the terminal has no colours.
    #[arg(long, global = true, env = "SWEEPERS_THEME", ignore_case = true)]
    pub theme: Option<ThemeName>,
    /// Draws with ASCII only.
    #[arg(long, global = true, env = "SWEEPERS_ASCII", value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = yes_or_no())]
    pub ascii: Option<bool>,
    /// Rings the bell for a start, a mine, an end, chat and pings.
    #[arg(long, global = true, env = "SWEEPERS_BELL", value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = yes_or_no())]
    pub bell: Option<bool>,
    /// Dragging opens every cell on the way.
    #[arg(long, global = true, env = "SWEEPERS_DRAG", value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = yes_or_no())]
    pub drag: Option<bool>,
    /// Default: sweepers/config.toml in the platform's config folder.
    #[arg(long, global = true, env = "SWEEPERS_CONFIG", value_name = "FILE")]
    pub config: Option<PathBuf>,
}

fn yes_or_no() -> clap::builder::BoolishValueParser {
    clap::builder::BoolishValueParser::new()
}

/// A server and a room as typed, so that a missing server can be told from the usual default.
#[derive(Clone, Debug)]
pub struct Target {
    pub address: Address,
    pub names_server: bool,
}

impl std::str::FromStr for Target {
    type Err = sweepers_api::AddressError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self {
            address: text.parse()?,
            names_server: !text.trim().is_empty() && !text.trim().starts_with('/'),
        })
    }
}

#[derive(clap::Args)]
pub struct Place {
    /// The server and the room. Put https:// first for TLS, and commas between a cluster's nodes.
    #[arg(value_name = "[HOST[:PORT]][/ROOM]")]
    pub target: Option<Target>,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Plays the classic game, alone.
    Solo {
        /// A preset (beginner, classic, intermediate, expert, arena) or WIDTHxHEIGHT.
        #[arg(value_name = "BOARD", conflicts_with_all = ["preset", "size", "width", "height"])]
        shape: Option<Shape>,
        #[command(flatten)]
        board: BoardArgs,
        /// Goes on with the unfinished game, without asking.
        #[arg(long, conflicts_with_all = ["new", "shape", "BoardArgs"])]
        resume: bool,
        /// Starts a new game, without asking.
        #[arg(long)]
        new: bool,
    },
    /// Runs a server for your network, with you in its room.
    Host(Host),
    /// Plays in a room; by default the lobby.
    Join(Place),
    /// Watches a room without taking a seat.
    Watch(Place),
    /// Makes a room, and prints the line that joins it. Without a name it gets a made-up one.
    Create {
        #[command(flatten)]
        place: Place,
        #[command(flatten)]
        rules: RoomArgs,
    },
    /// Seats bots in a room, until it is interrupted.
    Bots {
        #[command(flatten)]
        place: Place,
        /// How many.
        #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_BOTS)))]
        count: u32,
        /// easy, medium or hard.
        #[arg(long, default_value = "medium", value_parser = bots::level)]
        level: Level,
    },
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
        /// Plain text, MBF or RAWVF; - for standard input.
        file: PathBuf,
        /// Converts it to this format.
        #[arg(long, value_name = "FORMAT")]
        to: Option<Format>,
        /// Writes it to this new file: as MBF if that ends in .mbf, and otherwise as text.
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Lists a server's rooms.
    Rooms(Place),
    /// Shows a server's high scores, or without one those of your local games.
    Scores {
        #[command(flatten)]
        place: Place,
        /// Such as lobby or solo-expert. Default: the top of every table.
        #[arg(long)]
        table: Option<String>,
        /// This week's, in place of all time.
        #[arg(long)]
        week: bool,
    },
    /// Lists a room's replays, or else your own; without a server, those of your local games.
    Replays {
        #[command(flatten)]
        place: Place,
        /// Those of the player with this tag.
        #[arg(long, value_name = "TAG")]
        player: Option<String>,
    },
    /// Plays a replay from a file, a server, or your local games.
    Replay {
        /// A file, an id, or HOST[:PORT]/ID.
        #[arg(value_name = "FILE|ID")]
        source: String,
        /// Writes it to this new file, in place of playing it.
        #[arg(long, value_name = "FILE")]
        save: Option<PathBuf>,
        /// Shows what the player with this id saw; 0 for a spectator. Default: you, if you played.
        #[arg(long, value_name = "ID")]
        player: Option<u32>,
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
}

pub fn manual(command: Option<&str>) -> anyhow::Result<clap_mangen::Man> {
    let mut all = Cli::command();
    all.build();
    let page = command.map_or(Some(&all), |name| all.find_subcommand(name));
    Ok(clap_mangen::Man::new(page.context("there is no such command; --help lists them")?.clone()))
}

#[derive(clap::Args)]
pub struct Host {
    /// The room's name.
    #[arg(long, default_value = Party::USUAL_ROOM, value_parser = RoomName::new)]
    pub room: RoomName,
    /// Where to listen.
    #[arg(long, default_value_t = Party::USUAL_LISTEN, value_name = "IP:PORT")]
    pub listen: std::net::SocketAddr,
    /// The address to give to friends, if they come through a tunnel or a forwarded port.
    #[arg(long, value_name = "HOST[:PORT]")]
    pub public_address: Option<Address>,
    /// Starts at once. By default the room waits for you to start it.
    #[arg(long, conflicts_with = "wait")]
    pub no_wait: bool,
    #[command(flatten)]
    pub rules: RoomArgs,
}
