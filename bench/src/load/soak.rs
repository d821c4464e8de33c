//! Players and rooms come and go. Memory and file descriptors must stay flat.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::Result;
use futures_util::future::try_join_all;
use sweepers_api::pb;
use tokio::task::JoinSet;
use tokio::time::{Instant, interval, sleep};

use super::process::{Kind, Process};
use super::{EXPERT, sweepers};

const NEW_ROOM_EVERY: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..=1_440))]
    minutes: u64,
}

/// Four players connect, play ten moves each with their feeds open, and leave.
async fn one_room(server: SocketAddr) -> Result<()> {
    let room = sweepers::create_striped(server, EXPERT, 4).await?;
    let players = (0..4).map(async |seat| {
        let player = sweepers::visitor(server, &room, true).await?;
        let mut feed = player.follow();
        for n in (seat..40).step_by(4) {
            let (x, y) = EXPERT.nth_safe(n);
            player
                .call(pb::OpenCellRequest {
                    x,
                    y,
                    ..Default::default()
                })
                .await?;
            feed.changed().await?;
            sleep(Duration::from_millis(400)).await;
        }
        anyhow::Ok(player.call(pb::LeaveRequest::default()).await?)
    });
    try_join_all(players).await.map(drop)
}

pub async fn run(&Args { minutes }: &Args) -> Result<()> {
    let (server, began, mut playing) = (
        Process::start(&Kind::Sweepers(None))?,
        Instant::now(),
        JoinSet::new(),
    );
    let (mut ticks, mut rooms) = (interval(NEW_ROOM_EVERY), 0);
    println!("| Minute | Rooms so far | Memory, MiB | File descriptors |\n|---|---|---|---|");
    for minute in 1..=minutes {
        while began.elapsed().as_secs() < 60 * minute {
            ticks.tick().await;
            playing.spawn(one_room(server.address));
            rooms += 1;
            std::iter::from_fn(|| playing.try_join_next()).try_for_each(|played| played?)?;
        }
        let usage = server.usage()?;
        println!(
            "| {minute} | {rooms} | {:.1} | {} |",
            usage.memory_mib, usage.files
        );
    }
    Ok(())
}
