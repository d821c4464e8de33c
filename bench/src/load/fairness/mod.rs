//! What one address that does its worst costs another, at the default limits.

mod attacks;
mod terminal;
mod victim;

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Result, anyhow};
use sweepers_api::Client;
use tokio_util::sync::CancellationToken;

use super::process::{GATEWAY_TOKEN, Kind, Process};
use super::report::Report;
use crate::stats::Spread;
use attacks::Attack;
use victim::{Latencies, Victim};

/// Both are on loopback, and the server and the gateway count them as two addresses.
const VICTIM: Ipv4Addr = Ipv4Addr::new(127, 0, 0, 2);
const ATTACKER: Ipv4Addr = Ipv4Addr::new(127, 0, 0, 3);

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=100))]
    rounds: u32,
    /// How long each attack is measured, from its start.
    #[arg(long, default_value_t = 10)]
    seconds: u64,
    /// Runs only these attacks.
    #[arg(long, value_delimiter = ',')]
    only: Vec<Attack>,
}

/// A server with a gateway before it.
#[derive(Clone, Copy)]
struct Site {
    server: SocketAddr,
    gateway: SocketAddr,
}

impl Site {
    /// A client with a new token, whom the server counts as being at `address`.
    fn client_at(self, address: Ipv4Addr) -> Result<Client> {
        let server = self.server.into();
        let client = Client::new(&server, None)?.for_visitor(
            IpAddr::V4(address),
            &server,
            Some(GATEWAY_TOKEN),
        )?;
        Ok(client.with_token(Some(new_token())))
    }
}

fn new_token() -> String {
    format!(
        "{:032x}{:032x}",
        rand::random::<u128>(),
        rand::random::<u128>()
    )
}

/// One attack on a new server.
struct Round {
    quiet: Latencies,
    attacked: Latencies,
    server_mib: f64,
    gateway_mib: f64,
}

pub async fn run(args: &Args) -> Result<()> {
    let mut report = Report::default();
    report.table("Under attack", &["Quiet"]);
    for &attack in <Attack as clap::ValueEnum>::value_variants() {
        if !args.only.is_empty() && !args.only.contains(&attack) {
            continue;
        }
        let mut rounds = Vec::new();
        for _ in 0..args.rounds {
            rounds.push(measure(attack, Duration::from_secs(args.seconds)).await?);
        }
        let spread = |figure: &dyn Fn(&Round) -> f64| rounds.iter().map(figure).collect::<Spread>();
        let mut compare = |what: &str, p99: fn(&Latencies) -> f64| {
            let figures = [
                spread(&|round| p99(&round.attacked)),
                spread(&|round| p99(&round.quiet)),
            ];
            report.row(&format!("{attack:?}: p99 of {what}, ms"), &figures);
        };
        compare("a move", |latencies| latencies.move_ms);
        compare("a replay", |latencies| latencies.replay_ms);
        compare("an SSH frame", |latencies| latencies.frame_ms);
        report.row(
            &format!("{attack:?}: the server's memory, MiB"),
            &[spread(&|round| round.server_mib)],
        );
        report.row(
            &format!("{attack:?}: the gateway's memory, MiB"),
            &[spread(&|round| round.gateway_mib)],
        );
    }
    Ok(())
}

async fn measure(attack: Attack, time: Duration) -> Result<Round> {
    let server = Process::start(&Kind::LimitedServer)?;
    let gateway = Process::start(&Kind::LimitedGateway(server.address))?;
    let site = Site {
        server: server.address,
        gateway: gateway.address,
    };
    let mut victim = Victim::arrive(site).await?;
    let quiet = victim.measure(time).await?;

    // The attacker has a thread of its own, so that the victim's replies do not wait behind its.
    let stop = CancellationToken::new();
    let stopped = stop.clone();
    let attacker = std::thread::spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        runtime
            .block_on(stopped.run_until_cancelled(attack.run(site)))
            .unwrap_or(Ok(()))
    });
    let attacked = victim.measure(time).await?;
    let server_mib = server.usage()?.peak_memory_mib;
    let gateway_mib = gateway.usage()?.peak_memory_mib;
    stop.cancel();
    attacker
        .join()
        .map_err(|_| anyhow!("the attacker panicked"))??;
    Ok(Round {
        quiet,
        attacked,
        server_mib,
        gateway_mib,
    })
}
