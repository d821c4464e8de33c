//! A server's settings. Nearly every field is also a flag and a `SWEEPERS_` environment variable,
//! and its doc comment is its text in `--help`.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use anyhow::Context as _;
use clap::builder::BoolishValueParser;
use etcetera::BaseStrategy;
use ipnet::IpNet;
use sweepers_api::Address;
use sweepers_game::{Options, Preset, RoomName};

use crate::limits::LimitsConfig;

const DEFAULT_LISTEN: SocketAddr =
    SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), sweepers_api::DEFAULT_PORT);
/// A token of this length cannot be guessed at the rate at which an address may call.
const MIN_TOKEN_LENGTH: usize = 16;
/// Enough sectors for the largest window that can be watched, plus those that a move beside it
/// needs.
const MIN_SECTORS: usize = 100;

/// A server's settings. Start from [`Config::new`], which reads no variables.
#[derive(Clone, clap::Args)]
pub struct Config {
    /// The address to listen on. 0.0.0.0:50051 lets other machines in, and port 0 picks a free one.
    #[arg(long, env = "SWEEPERS_LISTEN", default_value_t = DEFAULT_LISTEN, value_name = "IP:PORT")]
    pub listen: SocketAddr,
    /// Where players reach the server, if that is through a proxy or a tunnel. A server that listens
    /// on loopback serves browsers only under this name and its own.
    #[arg(long, env = "SWEEPERS_PUBLIC_ADDRESS", value_name = "HOST[:PORT]")]
    pub public_address: Option<Address>,
    /// A SQLite file, ":memory:", or a PostgreSQL database that other nodes may share, as a
    /// postgres:// URL or as "host=... dbname=...".
    /// Default: sweepers/server.db in the platform's data folder.
    #[arg(long, env = "SWEEPERS_DB", hide_env_values = true, global = true)]
    pub db: Option<String>,
    /// Deletes replays, and unused rooms, after this many days. Scores stay. Default: never.
    #[arg(long, env = "SWEEPERS_RETENTION_DAYS", value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub retention_days: Option<u32>,
    /// Serves TLS with this PEM certificate chain, which SIGHUP reads again.
    #[arg(
        long,
        env = "SWEEPERS_TLS_CERT",
        value_name = "FILE",
        requires = "tls_key"
    )]
    pub tls_cert: Option<PathBuf>,
    /// The certificate's PEM private key.
    #[arg(
        long,
        env = "SWEEPERS_TLS_KEY",
        value_name = "FILE",
        requires = "tls_cert"
    )]
    pub tls_key: Option<PathBuf>,
    /// Lets pages from these other origins call through gRPC-Web, such as `https://games.example`,
    /// or * for all.
    #[arg(
        long,
        env = "SWEEPERS_WEB_ORIGIN",
        value_name = "ORIGIN",
        value_delimiter = ','
    )]
    pub web_origin: Vec<String>,
    /// Serves Prometheus metrics at /metrics, and /healthz, on this address.
    #[arg(long, env = "SWEEPERS_METRICS_LISTEN", value_name = "IP:PORT")]
    pub metrics_listen: Option<SocketAddr>,
    /// Turns AdminService on, for callers with this token of at least 16 characters.
    #[arg(
        long,
        env = "SWEEPERS_ADMIN_TOKEN",
        hide_env_values = true,
        global = true,
        value_name = "TOKEN"
    )]
    pub admin_token: Option<String>,
    /// Believes a gateway that has this token, of at least 16 characters, about its visitors' addresses.
    #[arg(
        long,
        env = "SWEEPERS_GATEWAY_TOKEN",
        hide_env_values = true,
        value_name = "TOKEN"
    )]
    pub gateway_token: Option<String>,
    /// Takes the client's address from this header's last entry, on connections from this machine and
    /// from those that --trusted-proxy lists.
    #[arg(long, env = "SWEEPERS_CLIENT_IP_HEADER", value_name = "NAME")]
    pub client_ip_header: Option<String>,
    /// The addresses or ranges of your proxies on other machines, such as 10.0.0.7 or 10.0.0.0/24.
    #[arg(
        long,
        env = "SWEEPERS_TRUSTED_PROXY",
        value_name = "RANGE",
        value_delimiter = ','
    )]
    #[arg(value_parser = address_or_range, requires = "client_ip_header")]
    pub trusted_proxy: Vec<IpNet>,
    /// Who may make calls. It has no flag.
    #[arg(skip)]
    pub access: Access,
    /// Whether `sweepers host` runs this server. It then takes over the bots that an older client
    /// left in its rooms.
    #[arg(skip)]
    pub is_hosted: bool,
    /// With PostgreSQL: where other nodes reach this one. Default: the address that it listens on.
    #[arg(long, env = "SWEEPERS_ADVERTISE", value_name = "HOST:PORT")]
    pub advertise: Option<String>,
    /// With PostgreSQL and TLS: trusts these PEM certificates for other nodes, in place of the system's.
    #[arg(long, env = "SWEEPERS_CLUSTER_CA", value_name = "FILE")]
    pub cluster_ca: Option<PathBuf>,
    /// What is turned off.
    #[command(flatten)]
    pub switches: Switches,

    /// The lobby's rules.
    #[command(flatten)]
    pub lobby: LobbyConfig,
    /// The limits.
    #[command(flatten)]
    pub limits: LimitsConfig,
}

impl Config {
    /// Every default, with this address and database.
    pub fn new(listen: SocketAddr, db: impl Into<String>) -> Self {
        Self {
            listen,
            public_address: None,
            db: Some(db.into()),
            retention_days: None,
            tls_cert: None,
            tls_key: None,
            web_origin: Vec::new(),
            metrics_listen: None,
            admin_token: None,
            gateway_token: None,
            client_ip_header: None,
            trusted_proxy: Vec::new(),
            access: Access::Open,
            is_hosted: false,
            advertise: None,
            cluster_ca: None,
            switches: Switches::default(),
            lobby: LobbyConfig::default(),
            limits: LimitsConfig::default(),
        }
    }

    /// The database that was asked for, or the default one.
    pub(crate) fn database(&self) -> anyhow::Result<String> {
        if let Some(db) = &self.db {
            return Ok(db.clone());
        }
        let folders =
            etcetera::choose_base_strategy().context("there is no data folder; give --db")?;
        let path = folders.data_dir().join("sweepers").join("server.db");
        path.to_str()
            .map(str::to_owned)
            .context("the data folder's name is not UTF-8; give --db")
    }

    /// Rejects settings that the argument parser accepts but the server cannot use.
    pub(crate) fn check(&self) -> anyhow::Result<()> {
        for (kind, token) in [
            ("admin", &self.admin_token),
            ("gateway", &self.gateway_token),
        ] {
            let is_too_short = token
                .as_ref()
                .is_some_and(|token| token.len() < MIN_TOKEN_LENGTH);
            anyhow::ensure!(
                !is_too_short,
                "the {kind} token must have at least {MIN_TOKEN_LENGTH} characters"
            );
        }
        anyhow::ensure!(
            self.limits.max_sectors >= MIN_SECTORS,
            "--max-sectors must be at least {MIN_SECTORS}"
        );
        if let Some(header) = &self.client_ip_header {
            let name = tonic::metadata::AsciiMetadataKey::from_bytes(header.as_bytes());
            name.map_err(|_| anyhow::anyhow!("{header:?} is no header's name"))?;
        }
        Ok(())
    }
}

/// Parses a value of `--trusted-proxy`.
fn address_or_range(text: &str) -> anyhow::Result<IpNet> {
    let text = text.trim();
    let range = text
        .parse()
        .or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
    range
        .ok()
        .context("give an IP address, or a range such as 10.0.0.0/24")
}

/// Who may make calls. Only `Open` works in a cluster.
#[derive(Clone, Default)]
pub enum Access {
    /// Anybody.
    #[default]
    Open,
    /// Those who show this invitation, and the tokens that have shown it before. A call shows it in the
    /// invitation header, or as the end of its room's name.
    Invitation(RoomName),
    /// Only the calls that have this secret in the invitation header.
    Secret(RoomName),
}

/// What an operator can turn off.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Switches {
    /// Refuses all chat.
    #[arg(long, env = "SWEEPERS_NO_CHAT", value_parser = BoolishValueParser::new())]
    pub no_chat: bool,

    /// Lets nobody make a room. Those that exist, quick matches and the daily board go on.
    #[arg(long, env = "SWEEPERS_NO_NEW_ROOMS", value_parser = BoolishValueParser::new())]
    pub no_new_rooms: bool,
    /// Turns the world off. What has been dug stays in the database.
    #[arg(long, env = "SWEEPERS_NO_WORLD", value_parser = BoolishValueParser::new())]
    pub no_world: bool,
    /// Does not serve the page for browsers. gRPC-Web is then off too, unless --web-origin is given.
    #[arg(long, env = "SWEEPERS_NO_PAGE", value_parser = BoolishValueParser::new())]
    pub no_page: bool,
}

/// The rules of the versus room that every server has. A change takes effect from its next stage.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "The lobby")]
pub struct LobbyConfig {
    /// Its board's width.
    #[arg(long, env = "SWEEPERS_LOBBY_WIDTH", default_value_t = Self::default().lobby_width, value_name = "N")]
    pub lobby_width: u32,
    /// Its board's height.
    #[arg(long, env = "SWEEPERS_LOBBY_HEIGHT", default_value_t = Self::default().lobby_height, value_name = "N")]
    pub lobby_height: u32,
    /// Its mine count.
    #[arg(long, env = "SWEEPERS_LOBBY_MINES", default_value_t = Self::default().lobby_mines, value_name = "N")]
    pub lobby_mines: u32,
    /// Whether its boards can be cleared without a guess.
    #[arg(long, env = "SWEEPERS_LOBBY_NO_GUESS", default_value_t = Self::default().lobby_no_guess)]
    #[arg(action = clap::ArgAction::Set, value_name = "BOOL")]
    pub lobby_no_guess: bool,
    /// Its wait after a mine.
    #[arg(long, env = "SWEEPERS_LOBBY_REJOIN_MS", default_value_t = Self::default().lobby_rejoin_ms, value_name = "MS")]
    pub lobby_rejoin_ms: u32,
    /// Its pause between stages.
    #[arg(long, env = "SWEEPERS_LOBBY_INTERMISSION_MS", value_name = "MS")]
    #[arg(default_value_t = Self::default().lobby_intermission_ms)]
    pub lobby_intermission_ms: u32,
    /// How many players it holds.
    #[arg(long, env = "SWEEPERS_LOBBY_PLAYERS", default_value_t = Self::default().lobby_players, value_name = "N")]
    pub lobby_players: u32,
}

impl Default for LobbyConfig {
    fn default() -> Self {
        Self {
            lobby_width: Preset::EXPERT.size.width(),
            lobby_height: Preset::EXPERT.size.height(),
            lobby_mines: Preset::EXPERT.mines,
            lobby_no_guess: true,
            lobby_rejoin_ms: 5_000,
            lobby_intermission_ms: 5_000,
            lobby_players: 1_000,
        }
    }
}

impl LobbyConfig {
    pub(crate) fn options(&self) -> Options {
        Options {
            width: self.lobby_width,
            height: self.lobby_height,
            mines: self.lobby_mines,
            no_guess: self.lobby_no_guess,
            rejoin_ms: self.lobby_rejoin_ms,
            intermission_ms: Some(self.lobby_intermission_ms),
            max_players: self.lobby_players,
            ..Options::default()
        }
    }
}
