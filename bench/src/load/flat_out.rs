//! As many moves as a server takes.

use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::future::try_join_all;

use super::process::{self, Kind, Process};
use super::{LARGEST, sweepers};

/// 64 players in 16 rooms, each with a feed, who move again as soon as they have their reply.
/// Returns the moves a second, the server's CPU a move and the generator's share of a core.
pub async fn run(kind: &Kind, time: Duration) -> Result<[f64; 3]> {
    let (server, mut players) = (Process::start(kind)?, Vec::new());
    for _ in 0..16 {
        let room = sweepers::create_striped(server.address, LARGEST, 4).await?;
        for seat in 0..4 {
            players.push((
                seat,
                sweepers::Player::connect(server.address, &room, true, LARGEST.width).await?,
            ));
        }
    }
    let (before, own_before, began) = (
        server.usage()?,
        process::usage(std::process::id())?,
        Instant::now(),
    );
    let playing = players.into_iter().map(|(seat, mut player)| {
        tokio::spawn(async move {
            let mut moves = 0_u32;
            for n in (seat..LARGEST.width * LARGEST.height / 2 - 1)
                .step_by(4)
                .take_while(|_| began.elapsed() < time)
            {
                player.open(LARGEST.nth_safe(n)).await?;
                moves += 1;
            }
            anyhow::Ok(f64::from(moves))
        })
    });
    let moves = try_join_all(playing)
        .await?
        .into_iter()
        .sum::<Result<f64>>()?;
    let (seconds, cpu) = (
        began.elapsed().as_secs_f64(),
        server.usage()?.cpu_seconds - before.cpu_seconds,
    );
    let own_cpu = process::usage(std::process::id())?.cpu_seconds - own_before.cpu_seconds;
    Ok([
        moves / seconds,
        1e6 * cpu / moves,
        100.0 * own_cpu / seconds,
    ])
}
