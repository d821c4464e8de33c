//! The limits that an operator can set. Each field's doc comment is its text in `--help`.

use std::time::Duration;

use sweepers_limits::Rate;

/// The environment variable to read `--compute-rate` from. `SWEEPERS_DEAL_RATE` is an alias, which
/// counts only if the main name is not set.
fn compute_rate_variable() -> &'static str {
    const OLD: &str = "SWEEPERS_DEAL_RATE";
    const NEW: &str = "SWEEPERS_COMPUTE_RATE";
    if std::env::var_os(OLD).is_some() && std::env::var_os(NEW).is_none() {
        OLD
    } else {
        NEW
    }
}

/// Declares [`LimitsConfig`] and its `Default` from one table, so that each default is written
/// once. A line is `field: Type = default, environment variable, name of the value in --help;`.
macro_rules! limits {
    ($($(#[$attribute:meta])+ $name:ident: $type:ty = $default:expr, $env:expr, $unit:literal;)*) => {
        /// What one client, and all of them together, may use.
        #[derive(Clone, Debug, clap::Args)]
        #[command(next_help_heading = "Limits")]
        pub struct LimitsConfig {
            /// "off" lifts the rates and the limits for an address, but not those on size.
            #[arg(long, env = "SWEEPERS_RATE_LIMIT", default_value = "on", value_name = "on|off")]
            #[arg(action = clap::ArgAction::Set, value_parser = clap::builder::BoolishValueParser::new())]
            #[arg(hide_possible_values = true)]
            pub rate_limit: bool,
            $(
                $(#[$attribute])+
                #[arg(long, env = $env, default_value_t = $default, value_name = $unit)]
                pub $name: $type,
            )*
            /// One address's share of --max-replay-bytes, if it is not to be a quarter.
            #[arg(long, env = "SWEEPERS_MAX_REPLAY_BYTES_PER_ADDRESS", hide = true)]
            pub max_replay_bytes_per_address: Option<u64>,
        }

        impl Default for LimitsConfig {
            fn default() -> Self {
                Self { rate_limit: true, max_replay_bytes_per_address: None, $($name: $default),* }
            }
        }
    };
}

limits! {
    /// Moves and other actions a second, for a token.
    move_rate: Rate = Rate::new(50.0, 200), "SWEEPERS_MOVE_RATE", "RATE/BURST";
    /// Lines of chat a second, for a token.
    chat_rate: Rate = Rate::new(1.0, 5), "SWEEPERS_CHAT_RATE", "RATE/BURST";
    /// Moves a second of all the bots that an address has added. Beyond it, they slow down.
    bot_move_rate: Rate = Rate::new(250.0, 1_000), "SWEEPERS_BOT_MOVE_RATE", "RATE/BURST";
    /// Calls of any kind a second, for an address.
    call_rate: Rate = Rate::new(2_000.0, 5_000), "SWEEPERS_CALL_RATE", "RATE/BURST";
    /// Joins a second, for an address.
    join_rate: Rate = Rate::new(10.0, 200), "SWEEPERS_JOIN_RATE", "RATE/BURST";
    /// New rooms a second, for an address.
    create_rate: Rate = Rate::new(0.2, 50), "SWEEPERS_CREATE_RATE", "RATE/BURST";
    /// CPU time for an address's deals, bots, hints, reviews, replays and statistics, in hundredths
    /// of a second. The rate is thus a percentage of one core.
    #[arg(alias = "deal-rate")]
    compute_rate: Rate = Rate::new(25.0, 1_000), compute_rate_variable(), "RATE/BURST";
    /// What an address may add to the database, in kB a second. The default comes to about 1 GB a day.
    storage_rate: Rate = Rate::new(10.0, 200_000), "SWEEPERS_STORAGE_RATE", "RATE/BURST";
    /// Snapshots, lists and pieces of replays a second, for an address. A snapshot counts once
    /// for each 10,000 cells and 250 players. An address may cause as many again for others.
    snapshot_rate: Rate = Rate::new(200.0, 1_000), "SWEEPERS_SNAPSHOT_RATE", "RATE/BURST";
    /// Open connections.
    max_connections: u64 = 20_000, "SWEEPERS_MAX_CONNECTIONS", "N";
    /// Open connections from one address.
    max_connections_per_address: u64 = 512, "SWEEPERS_MAX_CONNECTIONS_PER_ADDRESS", "N";
    /// Open feeds and replay streams.
    max_feeds: u64 = 20_000, "SWEEPERS_MAX_FEEDS", "N";
    /// Open feeds and replay streams of one address.
    max_feeds_per_address: u64 = 512, "SWEEPERS_MAX_FEEDS_PER_ADDRESS", "N";
    /// Seats in loaded rooms.
    max_seats: u64 = 100_000, "SWEEPERS_MAX_SEATS", "N";
    /// Seats taken from one address. One whose player is away counts as an eighth.
    max_seats_per_address: u64 = 512, "SWEEPERS_MAX_SEATS_PER_ADDRESS", "N";
    /// Bots that the server runs, in loaded rooms.
    max_bots: u64 = 5_000, "SWEEPERS_MAX_BOTS", "N";
    /// Bots added from one address. One that rests counts as an eighth.
    max_bots_per_address: u64 = 64, "SWEEPERS_MAX_BOTS_PER_ADDRESS", "N";
    /// Bots that the server runs in one room.
    max_bots_per_room: usize = 64, "SWEEPERS_MAX_BOTS_PER_ROOM", "N";
    /// Rooms in memory.
    max_rooms: u64 = 10_000, "SWEEPERS_MAX_ROOMS", "N";
    /// Cells of all the rooms in memory.
    max_cells: u64 = 100_000_000, "SWEEPERS_MAX_CELLS", "N";
    /// The world's sectors in memory, of about 750 bytes each. The rest wait in the database.
    max_sectors: usize = 50_000, "SWEEPERS_MAX_SECTORS", "N";
    /// The memory of the replays that are being streamed. One address may hold a quarter of it.
    max_replay_bytes: u64 = 256_000_000, "SWEEPERS_MAX_REPLAY_BYTES", "N";
    /// The size of one request. The largest layout takes 264,000.
    max_request_bytes: usize = 300_000, "SWEEPERS_MAX_REQUEST_BYTES", "N";
    /// How long a new connection may take to make its first call.
    silent_seconds: u32 = 30, "SWEEPERS_SILENT_SECONDS", "N";
    /// How long a feed or a large reply may be left unread before its connection is closed.
    unread_seconds: u32 = 120, "SWEEPERS_UNREAD_SECONDS", "N";
}

impl LimitsConfig {
    pub(crate) fn silent_timeout(&self) -> Duration {
        Duration::from_secs(self.silent_seconds.into())
    }

    pub(crate) fn unread_timeout(&self) -> Duration {
        Duration::from_secs(self.unread_seconds.into())
    }
}
