//! Measures how much one abusive address can slow down another, under the server's default limits.
//!
//! Each round starts a server and an SSH gateway on loopback. It measures an ordinary player's
//! latencies twice: first alone, and then during an attack.

mod attacks;
mod target;
mod terminal;
mod victim;

use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::ValueEnum;
use tokio_util::sync::CancellationToken;

use super::process::{ServerKind, ServerProcess};
use super::report::Report;
use crate::stats::Summary;
use attacks::Attack;
use target::Target;
use victim::{Latencies, Victim};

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

/// The results of one attack on a new server.
struct Round {
    quiet: Latencies,
    attacked: Latencies,
    server_peak_mib: f64,
    gateway_peak_mib: f64,
}

pub async fn run(args: &Args) -> Result<()> {
    let mut report = Report::default();
    report.table("Under attack", &["Quiet"]);
    for &attack in Attack::value_variants() {
        if !args.only.is_empty() && !args.only.contains(&attack) {
            continue;
        }
        let mut rounds = Vec::new();
        for _ in 0..args.rounds {
            rounds.push(measure(attack, Duration::from_secs(args.seconds)).await?);
        }
        print_rows(&mut report, attack, &rounds);
    }
    Ok(())
}

fn print_rows(report: &mut Report, attack: Attack, rounds: &[Round]) {
    let mut latency_row = |what: &str, p99: fn(&Latencies) -> f64| {
        let attacked = Summary::of(rounds, |round| p99(&round.attacked));
        let quiet = Summary::of(rounds, |round| p99(&round.quiet));
        report.row(
            &format!("{attack:?}: p99 of {what}, ms"),
            &[attacked, quiet],
        );
    };
    latency_row("a move", |latencies| latencies.move_ms);
    latency_row("a replay", |latencies| latencies.replay_ms);
    latency_row("an SSH frame", |latencies| latencies.frame_ms);

    let server = Summary::of(rounds, |round| round.server_peak_mib);
    report.row(&format!("{attack:?}: the server's memory, MiB"), &[server]);
    let gateway = Summary::of(rounds, |round| round.gateway_peak_mib);
    report.row(
        &format!("{attack:?}: the gateway's memory, MiB"),
        &[gateway],
    );
}

async fn measure(attack: Attack, duration: Duration) -> Result<Round> {
    let server = ServerProcess::start(&ServerKind::LimitedServer)?;
    let gateway = ServerProcess::start(&ServerKind::LimitedGateway(server.address))?;
    let target = Target {
        server: server.address,
        gateway: gateway.address,
    };
    let mut victim = Victim::connect(target).await?;
    let quiet = victim.measure(duration).await?;

    // The attacker has its own thread, so that the victim's replies do not queue behind its work.
    let stop = CancellationToken::new();
    let attacker = std::thread::spawn({
        let stop = stop.clone();
        move || attack_until(&stop, attack, target)
    });
    let attacked = victim.measure(duration).await?;
    let server_peak_mib = server.usage()?.peak_memory_mib;
    let gateway_peak_mib = gateway.usage()?.peak_memory_mib;
    stop.cancel();
    attacker
        .join()
        .map_err(|_| anyhow!("the attacker panicked"))??;
    Ok(Round {
        quiet,
        attacked,
        server_peak_mib,
        gateway_peak_mib,
    })
}

/// Runs an attack on the calling thread, until `stop` is cancelled.
fn attack_until(stop: &CancellationToken, attack: Attack, target: Target) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let result = runtime.block_on(stop.run_until_cancelled(attack.run(target)));
    result.unwrap_or(Ok(()))
}
