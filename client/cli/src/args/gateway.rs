//! The arguments of `sweepers gateway`. Their doc comments are the text of `--help`.

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::Result;
use sweepers_api::Address;
use sweepers_server::operations::Logging;
use sweepers_ssh::GatewayLimits;

const DEFAULT_SSH_PORT: u16 = 22;

#[derive(clap::Args)]
pub struct GatewayArgs {
    /// The server, or a cluster's nodes with commas between. Default: that of --server.
    #[arg(value_name = "[HOST[:PORT]]")]
    pub address: Option<Address>,
    /// Where to listen. 0.0.0.0:22 lets everybody in, and port 0 picks a free one.
    #[arg(
        long,
        env = "SWEEPERS_GATEWAY_LISTEN",
        default_value = "127.0.0.1:2222",
        value_name = "IP:PORT"
    )]
    pub listen: SocketAddr,
    /// The address that invitations show. Default: the one that the visitor connected to.
    #[arg(long, env = "SWEEPERS_GATEWAY_PUBLIC_ADDRESS", value_name = "HOST[:PORT]", value_parser = parse_ssh_address)]
    pub public_address: Option<Address>,
    /// Where browsers reach the server, such as `https://games.example`. With it, invitations show a link.
    #[arg(long, env = "SWEEPERS_GATEWAY_PAGE_ADDRESS", value_name = "URL")]
    pub page_address: Option<Address>,
    /// The folder of the host key, the secret and visitors' preferences, which several gateways
    /// may share. Default: sweepers/gateway in the platform's state folder.
    #[arg(long, env = "SWEEPERS_GATEWAY_STATE", value_name = "FOLDER")]
    pub state: Option<PathBuf>,
    /// The same secret as the server's. With it, the server's limits and bans apply to each visitor's own address.
    #[arg(
        long,
        env = "SWEEPERS_GATEWAY_TOKEN",
        hide_env_values = true,
        value_name = "TOKEN"
    )]
    pub gateway_token: Option<String>,
    /// Serves /metrics for Prometheus here.
    #[arg(long, env = "SWEEPERS_GATEWAY_METRICS_LISTEN", value_name = "IP:PORT")]
    pub metrics_listen: Option<SocketAddr>,
    #[command(flatten)]
    pub logging: Logging,
    #[command(flatten)]
    pub limits: GatewayLimits,
}

/// Parses an address whose port, unless it names one, is that of SSH and not that of the server.
fn parse_ssh_address(text: &str) -> Result<Address> {
    let address: Address = text.parse()?;
    let names_port = text
        .trim()
        .ends_with(&format!(":{}", address.host_and_port().1));
    Ok(if names_port {
        address
    } else {
        address.with_port(DEFAULT_SSH_PORT)
    })
}
