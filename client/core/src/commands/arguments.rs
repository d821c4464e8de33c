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
    /// The server and the room. Start with https:// for TLS. Separate a cluster's nodes with commas.
    #[arg(value_name = "[HOST[:PORT]][/ROOM]")]
    pub target: Option<TypedAddress>,
}

/// A server, or this machine's own games.
#[derive(clap::Args)]
pub struct ArchiveArgs {
    #[command(flatten)]
    pub place: AddressArg,
    /// Uses the games on this machine, even if a server is configured.
    #[arg(long, conflicts_with = "target")]
    pub local: bool,
}

#[derive(clap::Args)]
pub struct ReviewArgs {
    /// A replay's file or id, HOST[:PORT]/ID, or an AVF, RMV or EVF video. Default: your last game.
    #[arg(value_name = "FILE|ID")]
    pub source: Option<PathBuf>,
    /// Reviews the player with this id. Default: you, if you played.
    #[arg(long, value_name = "ID")]
    pub player: Option<u32>,
    /// Plays the same board again, as practice.
    #[arg(long)]
    pub again: bool,
    /// Plays on from just before the mine was hit, as practice.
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
        /// beginner, classic, intermediate, expert, arena, or WIDTHxHEIGHT. Default: beginner.
        #[arg(value_name = "BOARD", conflicts_with_all = ["preset", "size", "width", "height"])]
        shape: Option<BoardShape>,
        #[command(flatten)]
        board: BoardArgs,
        /// Continues your unfinished game, without asking.
        #[arg(long, conflicts_with_all = ["new", "shape", "BoardArgs"])]
        resume: bool,
        /// Starts a new game without asking, and gives up the unfinished one.
        #[arg(long)]
        new: bool,
    },
    /// Finds an opponent for a rated race.
    Match(AddressArg),
    /// Challenges a friend to a race, or accepts a challenge to beat a friend's time.
    Challenge {
        /// The server, and the id of a replay of a solo win. Without an id, it opens a race for two.
        #[arg(value_name = "[HOST[:PORT]][/ID]")]
        challenge: Option<TypedAddress>,
        /// Prints the link and the command that challenge a friend to that game, instead of playing it.
        #[arg(long, requires = "challenge")]
        share: bool,
    },
    /// Plays today's board. You have one try a day.
    Daily {
        #[command(flatten)]
        place: ArchiveArgs,
        /// Only prints today's scores.
        #[arg(long)]
        show: bool,
    },
    /// Plays on the endless board that everybody on a server shares.
    World {
        #[command(flatten)]
        place: ArchiveArgs,
        /// The cell to start at. Default: where you left off.
        #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
        at: Option<WorldCell>,
    },
    /// Joins a room. Default: the lobby.
    Join(AddressArg),
    /// Watches a room without playing.
    Watch(AddressArg),
    /// Shows a room on a projector: how to join, large standings, and the boards.
    Screen(AddressArg),
    /// Creates a room, and prints the command that joins it.
    Create {
        #[command(flatten)]
        place: AddressArg,
        #[command(flatten)]
        rules: RoomArgs,
    },
    /// Runs bots in a room or in the world, until you press Ctrl-C.
    Bots {
        #[command(flatten)]
        place: AddressArg,
        /// The number of bots.
        #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_BOTS)))]
        count: u32,
        /// How well they play: easy, medium or hard. Default: the level nearest to --pace, or medium.
        #[arg(long)]
        level: Option<Level>,
        /// Their speed in 3BV/s. A beginner has 0.3, an expert 2, and a champion 5.5. Default: that of --level.
        #[arg(long, value_name = "N")]
        pace: Option<Pace>,
        /// Sends them into the server's world.
        #[arg(long)]
        world: bool,
        /// The cell of the world to start at. Default: near another player.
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
    /// Shows the high scores.
    Scores {
        #[command(flatten)]
        place: ArchiveArgs,
        /// The table to show, such as lobby or solo-expert. Default: the top of every table.
        #[arg(long)]
        table: Option<String>,
        /// Shows only this week's scores.
        #[arg(long)]
        week: bool,
    },
    /// Lists a server's best rated players.
    Ladder {
        #[command(flatten)]
        place: AddressArg,
        /// Lists all players, not only the first 100.
        #[arg(long)]
        all: bool,
    },
    /// Shows your rating, bests and recent games on a server.
    Profile {
        #[command(flatten)]
        place: AddressArg,
        /// Shows another player's, by their tag (the code after their name) or full id.
        #[arg(long, value_name = "TAG")]
        player: Option<String>,
    },
    /// Lists your replays, or those of a room.
    Replays {
        #[command(flatten)]
        place: ArchiveArgs,
        /// Shows another player's, by their tag (the code after their name) or full id.
        #[arg(long, value_name = "TAG")]
        player: Option<String>,
        /// Lists all replays, not only the last 100.
        #[arg(long)]
        all: bool,
        /// For a room that you made with --board or --seed: lets its players watch the replays so far.
        #[arg(long, conflicts_with_all = ["player", "all", "local"])]
        release: bool,
    },
    /// Shows the statistics of your solo games.
    Stats {
        #[command(flatten)]
        place: ArchiveArgs,
        /// Prints every game as CSV, for a spreadsheet.
        #[arg(long)]
        csv: bool,
    },
    /// Goes through the moves of a game, and explains the mistakes.
    Review(ReviewArgs),
    /// Trains the common patterns, and your own mistakes, with short puzzles.
    Drill {
        /// Trains only this pattern, such as 1-2-1, reduced-1-2 or mine-count.
        #[arg(value_parser = parse_pattern)]
        pattern: Option<Pattern>,
    },
    /// Plays a replay.
    Replay {
        /// A replay's file or id, HOST[:PORT]/ID, or an AVF, RMV or EVF video.
        #[arg(value_name = "FILE|ID")]
        source: PathBuf,
        /// Saves it to this new file instead of playing it.
        #[arg(long, value_name = "FILE")]
        save: Option<PathBuf>,
        /// Shows what the player with this id saw; 0 for a spectator. Default: you, if you played.
        #[arg(long, value_name = "ID")]
        player: Option<u32>,
    },
    /// Shows the secret token that identifies you on a server.
    Identity {
        #[command(flatten)]
        place: AddressArg,
        /// Reads a token from standard input, and uses it on this machine from now on.
        #[arg(long)]
        import: bool,
    },
    /// Erases your name, chat, rating, scores and solo replays from a server, for good.
    Forget {
        #[command(flatten)]
        place: AddressArg,
        /// Does not ask for confirmation.
        #[arg(long)]
        yes: bool,
    },
}
