//! The arguments of the commands that are the same at a player's own terminal and over SSH.
//!
//! The doc comments on the clap types here are the text of `--help`.

use std::path::PathBuf;

use sweepers_api::Address;
use sweepers_game::world::WorldCell;
use sweepers_game::{Level, Pattern};

use crate::bots::MAX_BOTS;
use crate::commands::room_args::{BoardArgs, BoardShape, RoomArgs};
use sweepers_game::Pace;

/// An address as the player typed it.
#[derive(Clone, Debug)]
pub struct TypedAddress {
    pub address: Address,
    /// False for text such as `/room`. `address` then holds a default host, which the configured
    /// server replaces.
    pub names_server: bool,
}

impl std::str::FromStr for TypedAddress {
    type Err = sweepers_api::AddressError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self {
            address: text.parse()?,
            names_server: !text.trim().is_empty() && !text.trim().starts_with('/'),
        })
    }
}

// The optional address that most commands take.
#[derive(clap::Args)]
pub struct AddressArg {
    /// The server and the room. Put https:// first for TLS, and commas between a cluster's nodes.
    #[arg(value_name = "[HOST[:PORT]][/ROOM]")]
    pub target: Option<TypedAddress>,
}

/// A server, or this machine's own games.
#[derive(clap::Args)]
pub struct ArchiveArgs {
    #[command(flatten)]
    pub place: AddressArg,
    /// Your games on this machine, even if a server is configured.
    #[arg(long, conflicts_with = "target")]
    pub local: bool,
}

#[derive(clap::Args)]
pub struct ReviewArgs {
    /// A replay's file, an AVF, RMV or EVF video, an id, or HOST[:PORT]/ID. Default: your last game, on this
    /// machine or on the configured server.
    #[arg(value_name = "FILE|ID")]
    pub source: Option<String>,
    /// Judges the player with this id. Default: you, if you played.
    #[arg(long, value_name = "ID")]
    pub player: Option<u32>,
    /// Plays its board again, unranked.
    #[arg(long)]
    pub again: bool,
    /// Goes on from just before its mine, unranked.
    #[arg(long, conflicts_with = "again")]
    pub before_mine: bool,
}

/// Parses a pattern's name. Case is ignored, and hyphens may stand for spaces.
fn parse_pattern(text: &str) -> Result<Pattern, String> {
    let normalize = |name: &str| name.trim().to_lowercase().replace(' ', "-");
    let wanted = normalize(text);
    let mut names = Vec::new();
    for &pattern in Pattern::ALL.iter() {
        let name = normalize(pattern.name());
        if name == wanted {
            return Ok(pattern);
        }
        names.push(name);
    }
    Err(format!("the patterns are {}", names.join(", ")))
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Plays alone, against the clock.
    Solo {
        /// A preset (beginner, classic, intermediate, expert, arena) or WIDTHxHEIGHT.
        #[arg(value_name = "BOARD", conflicts_with_all = ["preset", "size", "width", "height"])]
        shape: Option<BoardShape>,
        #[command(flatten)]
        board: BoardArgs,
        /// Goes on with the unfinished game, without asking.
        #[arg(long, conflicts_with_all = ["new", "shape", "BoardArgs"])]
        resume: bool,
        /// Starts a new game without asking, and gives up the unfinished one.
        #[arg(long)]
        new: bool,
    },
    /// Finds an opponent for a rated race.
    Match(AddressArg),
    /// Plays your one try at the day's board, on a server or without one on this machine.
    Daily {
        #[command(flatten)]
        place: ArchiveArgs,
        /// Only prints how the day stands.
        #[arg(long)]
        show: bool,
    },
    /// Digs in the endless board that a server's players share; without a server, in your own.
    World {
        #[command(flatten)]
        place: ArchiveArgs,
        /// The cell to begin at. Default: where you left off.
        #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
        at: Option<WorldCell>,
    },
    /// Plays in a room; by default the lobby.
    Join(AddressArg),
    /// Watches a room without taking a seat.
    Watch(AddressArg),
    /// Makes a room, and prints the line that joins it. Without a name it gets a made-up one.
    Create {
        #[command(flatten)]
        place: AddressArg,
        #[command(flatten)]
        rules: RoomArgs,
    },
    /// Seats bots in a room, or sends them into the world, until it is interrupted.
    Bots {
        #[command(flatten)]
        place: AddressArg,
        /// How many.
        #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_BOTS)))]
        count: u32,
        /// How well they play: easy, medium or hard. Default: what suits --pace, or else medium.
        #[arg(long)]
        level: Option<Level>,
        /// How fast, in 3BV/s: 0.3 is a beginner, 2 an expert, 5.5 a champion. Default: their level's.
        #[arg(long, value_name = "N")]
        pace: Option<Pace>,
        /// Digs in the server's world.
        #[arg(long)]
        world: bool,
        /// The cell of the world to begin at. Default: where somebody is digging.
        #[arg(
            long,
            value_name = "X,Y",
            allow_hyphen_values = true,
            requires = "world"
        )]
        at: Option<WorldCell>,
    },
    /// Lists a server's rooms.
    Rooms(AddressArg),
    /// Shows a server's high scores, or without one those of your local games.
    Scores {
        #[command(flatten)]
        place: ArchiveArgs,
        /// Such as lobby or solo-expert. Default: the top of every table.
        #[arg(long)]
        table: Option<String>,
        /// This week's, in place of all time.
        #[arg(long)]
        week: bool,
    },
    /// Lists a server's best rated players.
    Ladder {
        #[command(flatten)]
        place: AddressArg,
        /// Every one, and not only the first 100.
        #[arg(long)]
        all: bool,
    },
    /// Shows your rating, bests and recent games on a server.
    Profile {
        #[command(flatten)]
        place: AddressArg,
        /// Those of the player with this tag or full id.
        #[arg(long, value_name = "TAG")]
        player: Option<String>,
    },
    /// Lists a room's replays, or else your own; without a server, those of your local games.
    Replays {
        #[command(flatten)]
        place: ArchiveArgs,
        /// Those of the player with this tag or full id.
        #[arg(long, value_name = "TAG")]
        player: Option<String>,
        /// Every one, and not only the last 100.
        #[arg(long)]
        all: bool,
        /// Lets the players of your room with a board or a seed watch its replays so far.
        #[arg(long, conflicts_with_all = ["player", "all", "local"])]
        release: bool,
    },
    /// Shows the figures of your solo games on a server, or without one those of your local games.
    Stats {
        #[command(flatten)]
        place: ArchiveArgs,
        /// Prints every game, for a spreadsheet.
        #[arg(long)]
        csv: bool,
    },
    /// Judges every move of a game, and explains the mistakes.
    Review(ReviewArgs),
    /// Asks short positions: those that you have missed, and every pattern in turn.
    Drill {
        /// Only this pattern, such as 1-2-1, reduced-1-2 or mine-count.
        #[arg(value_parser = parse_pattern)]
        pattern: Option<Pattern>,
    },
    /// Plays a replay from a file, a server or your local games, or an AVF, RMV or EVF video.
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
    /// Shows the token that is you on a server, or imports one from another machine or from SSH.
    Identity {
        #[command(flatten)]
        place: AddressArg,
        /// Reads a token from standard input, and becomes that player under your name here.
        #[arg(long)]
        import: bool,
    },
    /// Erases your name, chat, rating, scores and solo replays from a server, for good.
    Forget {
        #[command(flatten)]
        place: AddressArg,
        /// Does not ask first.
        #[arg(long)]
        yes: bool,
    },
}
