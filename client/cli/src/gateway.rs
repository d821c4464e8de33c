//! The `sweepers gateway` command.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::Result;
use sweepers_api::{Address, DEFAULT_PORT};
use sweepers_core::platform::Platform;
use sweepers_server::operations::{Logging, bind, reload_signals, serve_scrapes};
use sweepers_ssh::{Limits, Setup};

use crate::gateway_folder::{start, usual_folder};
use crate::machine::Machine;

/// A visitor takes two for SSH, and one for the server.
const FILES_A_VISITOR: u64 = 3;
const SPARE_FILES: u64 = 256;

#[derive(clap::Args)]
pub struct GatewayArgs {
    /// The server, or a cluster's nodes with commas between. Default: that of --server.
    #[arg(value_name = "[HOST[:PORT]]")]
    address: Option<Address>,
    /// Where to listen. 0.0.0.0:22 lets everybody in, and port 0 picks a free one.
    #[arg(
        long,
        env = "SWEEPERS_GATEWAY_LISTEN",
        default_value = "127.0.0.1:2222",
        value_name = "IP:PORT"
    )]
    listen: SocketAddr,
    /// What visitors pass on to their friends. Default: the address that they reached.
    #[arg(long, env = "SWEEPERS_GATEWAY_PUBLIC_ADDRESS", value_name = "HOST[:PORT]", value_parser = ssh_address)]
    public_address: Option<Address>,
    /// The folder of the host key, the secret and visitors' preferences, which several gateways
    /// may share. Default: sweepers/gateway in the platform's state folder.
    #[arg(long, env = "SWEEPERS_GATEWAY_STATE", value_name = "FOLDER")]
    state: Option<PathBuf>,
    /// The server's own, so that its limits and bans go by each visitor's address.
    #[arg(
        long,
        env = "SWEEPERS_GATEWAY_TOKEN",
        hide_env_values = true,
        value_name = "TOKEN"
    )]
    gateway_token: Option<String>,
    /// Serves /metrics for Prometheus here.
    #[arg(long, env = "SWEEPERS_GATEWAY_METRICS_LISTEN", value_name = "IP:PORT")]
    metrics_listen: Option<SocketAddr>,
    #[command(flatten)]
    logging: Logging,
    #[command(flatten)]
    limits: Limits,
}

/// Its port is 22 unless it names one.
fn ssh_address(text: &str) -> Result<Address> {
    let address: Address = text.parse()?;
    let names_port = text
        .trim()
        .ends_with(&format!(":{}", address.host_and_port().1));
    Ok(if names_port {
        address
    } else {
        address.with_port(22)
    })
}

pub async fn serve(
    arguments: GatewayArgs,
    machine: &Machine,
    usual_server: Option<Address>,
) -> Result<()> {
    let GatewayArgs {
        address,
        listen,
        public_address,
        state,
        gateway_token,
        metrics_listen,
        logging,
        mut limits,
    } = arguments;
    logging.start()?;
    // There is nothing to reload, but SIGHUP must not cut every visitor off.
    let (stop, _hangups) = (sweepers_server::stop_signal()?, reload_signals()?);
    let wanted = u64::from(limits.max_connections) * FILES_A_VISITOR + SPARE_FILES;
    if let Ok(files) = rlimit::increase_nofile_limit(wanted)
        && files < wanted
    {
        limits.max_connections =
            (files.saturating_sub(SPARE_FILES) / FILES_A_VISITOR).max(1) as u32;
        tracing::warn!(
            max_connections = limits.max_connections,
            "the limit on open files lowers a limit"
        );
    }
    let address = address
        .or(usual_server)
        .unwrap_or(SocketAddr::from(([127, 0, 0, 1], DEFAULT_PORT)).into());
    let setup = Setup {
        server: machine.connect(&address)?,
        gateway_token,
        public_address,
        limits,
    };
    setup.check().await?;

    let scrapes = metrics_listen.map(bind).transpose()?;
    let gateway = start(
        bind(listen)?,
        &state.unwrap_or_else(|| usual_folder(&machine.profile)),
        setup,
    )?;
    if let Some(scrapes) = scrapes {
        tracing::info!(address = %scrapes.local_addr()?, "serving metrics");
        tokio::spawn(serve_scrapes(scrapes, gateway.metrics(), || true));
    }
    _ = writeln!(io::stdout(), "ssh listening on {}", gateway.address());
    stop.await;
    tracing::info!("shutting down");
    gateway
        .stop("the gateway is shutting down; your seat is kept, so come back in a moment")
        .await;
    Ok(())
}
