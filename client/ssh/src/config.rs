//! A gateway's configuration: its server, its public address and its limits.

use std::net::Ipv4Addr;
use std::time::Duration;

use anyhow::{Result, bail};
use sweepers_api::{Address, Client, pb, reason};

pub struct GatewayConfig {
    /// A client for the game server that the visitors play on.
    pub server: Client,
    /// A secret shared with the server, which then applies its limits to each visitor's own
    /// address. Without it, all visitors share the limits of the gateway's address.
    pub gateway_token: Option<String>,
    /// The address that visitors pass on to their friends. By default it is the one that each
    /// visitor connected to.
    pub public_address: Option<Address>,
    /// Where browsers reach the game server. Without it, invitations show no link.
    pub page_address: Option<PageAddress>,
    pub limits: GatewayLimits,
}

/// Where the game server's page is, as the visitors' friends see it.
pub enum PageAddress {
    Fixed(Address),
    /// At this port of the host that each visitor connected to.
    SameHost {
        port: u16,
    },
}

impl PageAddress {
    /// The page's address for a visitor who reaches the gateway at `gateway`.
    pub(crate) fn for_visitor(&self, gateway: &Address) -> Address {
        match self {
            Self::Fixed(address) => address.clone(),
            Self::SameHost { port } => gateway.with_port(*port),
        }
    }
}

impl GatewayConfig {
    /// Pings the server, and fails if it rejects the gateway token. A server that does not answer
    /// only causes a warning, because it may still be starting.
    pub async fn check(&self) -> Result<()> {
        let token = self.gateway_token.as_deref();
        if token.is_none() {
            tracing::warn!(
                "without SWEEPERS_GATEWAY_TOKEN, all visitors share one address's limits"
            );
        }
        let client =
            self.server
                .for_visitor(Ipv4Addr::LOCALHOST.into(), self.server.address(), token)?;
        match client.call(pb::PingRequest {}).await {
            Err(refusal) if reason(&refusal).as_deref() == Some("NOT_A_GATEWAY") => {
                bail!("the server has another SWEEPERS_GATEWAY_TOKEN, or none")
            }
            Err(refusal) => {
                tracing::warn!(why = refusal.message(), "the server does not answer yet")
            }
            Ok(_) => {}
        }
        Ok(())
    }
}

/// Defines `GatewayLimits`, with a flag and an environment variable for each limit. A line reads
/// `field = default, "VARIABLE_SUFFIX", allowed range;`, and its doc comment is its `--help` text.
macro_rules! limits {
    ($($(#[doc = $doc:literal])+ $name:ident = $default:literal, $env:literal, $range:expr;)*) => {
        #[derive(Clone, Copy, clap::Args)]
        #[command(next_help_heading = "Limits")]
        pub struct GatewayLimits {
            $(
                $(#[doc = $doc])+
                #[arg(long, env = concat!("SWEEPERS_GATEWAY_", $env), default_value_t = $default, value_name = "N")]
                #[arg(value_parser = clap::value_parser!(u32).range($range))]
                pub $name: u32,
            )*
        }

        impl Default for GatewayLimits {
            fn default() -> Self {
                Self { $($name: $default),* }
            }
        }
    };
}

limits! {
    /// The most connections at once.
    max_connections = 2_000, "MAX_CONNECTIONS", 1..;
    /// The most connections from one address.
    max_connections_per_address = 64, "MAX_CONNECTIONS_PER_ADDRESS", 1..;
    /// How long a visitor may take to log in.
    login_seconds = 60, "LOGIN_SECONDS", 1..;
    /// Disconnects a visitor who types nothing for this long, unless they are watching a room.
    idle_seconds = 3_600, "IDLE_SECONDS", 1..;
    /// Disconnects a visitor who reads nothing for this long.
    unread_seconds = 30, "UNREAD_SECONDS", 1..;
    /// How much output may be queued for one visitor, on top of three frames.
    max_queued_bytes = 65_536, "MAX_QUEUED_BYTES", 32_768..;
    /// The most columns of a window that are drawn.
    max_columns = 500, "MAX_COLUMNS", 1..=2_000;
    /// The most rows of a window that are drawn.
    max_rows = 200, "MAX_ROWS", 1..=2_000;
    /// The largest replay that a visitor can watch, in MiB.
    max_replay_mib = 4, "MAX_REPLAY_MIB", 1..=256;
}

/// Converts one of the `_seconds` limits.
pub(crate) fn seconds(count: u32) -> Duration {
    Duration::from_secs(count.into())
}
