//! The `sweepers gateway` command.

use std::io::{self, Write};
use std::net::SocketAddr;

use anyhow::Result;
use sweepers_api::{Address, DEFAULT_PORT};
use sweepers_core::platform::Platform;
use sweepers_server::operations::{bind, reload_signals, serve_scrapes};
use sweepers_ssh::{GatewayConfig, GatewayLimits, PageAddress};

use crate::args::GatewayArgs;
use crate::gateway;
use crate::machine::MachinePlatform;

/// Each visitor takes two file descriptors for SSH, and one for their connection to the server.
const FILES_PER_VISITOR: u64 = 3;
/// The file descriptors that are set aside for everything else.
const SPARE_FILES: u64 = 256;

/// Runs a gateway until a signal stops it. `default_server` is that of `--server` or the config
/// file.
pub async fn run(
    args: GatewayArgs,
    machine: &MachinePlatform,
    default_server: Option<Address>,
) -> Result<()> {
    let GatewayArgs {
        address,
        listen,
        public_address,
        page_address,
        state,
        gateway_token,
        metrics_listen,
        logging,
        mut limits,
    } = args;
    logging.start()?;
    let stop = sweepers_server::stop_signal()?;
    // A gateway has nothing to reload. SIGHUP is caught only so that it does not end the process.
    let _hangups = reload_signals()?;
    fit_connections_to_file_limit(&mut limits);
    let address = address
        .or(default_server)
        .unwrap_or(SocketAddr::from(([127, 0, 0, 1], DEFAULT_PORT)).into());
    let config = GatewayConfig {
        server: machine.connect(&address)?,
        gateway_token,
        public_address,
        page_address: page_address.map(PageAddress::Fixed),
        limits,
    };
    config.check().await?;

    let metrics_listener = metrics_listen.map(bind).transpose()?;
    let folder = state.unwrap_or_else(|| gateway::default_folder(&machine.paths));
    let gateway = gateway::start(bind(listen)?, &folder, config)?;
    if let Some(metrics_listener) = metrics_listener {
        tracing::info!(address = %metrics_listener.local_addr()?, "serving metrics");
        tokio::spawn(serve_scrapes(metrics_listener, gateway.metrics(), || true));
    }
    _ = writeln!(io::stdout(), "ssh listening on {}", gateway.address());
    stop.await;
    tracing::info!("shutting down");
    gateway
        .stop("the gateway is shutting down; your game is saved, so come back in a moment")
        .await;
    Ok(())
}

/// Raises the process's limit on open files to what `max_connections` needs. If the system does not
/// allow that many, it lowers `max_connections` instead.
fn fit_connections_to_file_limit(limits: &mut GatewayLimits) {
    let wanted = u64::from(limits.max_connections) * FILES_PER_VISITOR + SPARE_FILES;
    if let Ok(files) = rlimit::increase_nofile_limit(wanted)
        && files < wanted
    {
        limits.max_connections =
            (files.saturating_sub(SPARE_FILES) / FILES_PER_VISITOR).max(1) as u32;
        tracing::warn!(
            max_connections = limits.max_connections,
            "the limit on open files lowers a limit"
        );
    }
}
