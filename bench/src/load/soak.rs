//! Checks for leaks. Players and rooms come and go for many minutes, and the server's memory and
//! file descriptors must stay flat.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::Result;
use futures_util::future::try_join_all;
use sweepers_api::pb;
use tokio::task::JoinSet;
use tokio::time::{Instant, interval, sleep};

use super::board::StripedBoard;
use super::clients::sweepers;
use super::process::{ServerKind, ServerProcess};
use crate::requests::open_cell;

const NEW_ROOM_INTERVAL: Duration = Duration::from_millis(200);
const MOVE_INTERVAL: Duration = Duration::from_millis(400);
const PLAYERS_PER_ROOM: u32 = 4;
const MOVES_PER_PLAYER: u32 = 10;
const BOARD: StripedBoard = StripedBoard::EXPERT;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..=1_440))]
    minutes: u64,
}

/// Creates a room. Its players connect, make their moves with their feeds open, and leave.
async fn play_room(server: SocketAddr) -> Result<()> {
    let room = sweepers::create_striped_room(server, BOARD, PLAYERS_PER_ROOM).await?;
    let players = (0..PLAYERS_PER_ROOM).map(async |seat| {
        let player = sweepers::join(server, &room).await?;
        let mut feed = player.follow();
        for turn in 0..MOVES_PER_PLAYER {
            let cell = BOARD.nth_safe_cell(turn * PLAYERS_PER_ROOM + seat);
            open_cell(&player, cell).await?;
            feed.changed().await?;
            sleep(MOVE_INTERVAL).await;
        }
        player.call(pb::LeaveRequest::default()).await?;
        anyhow::Ok(())
    });
    try_join_all(players).await?;
    Ok(())
}

pub async fn run(&Args { minutes }: &Args) -> Result<()> {
    let server = ServerProcess::start(&ServerKind::Sweepers(None))?;
    let began = Instant::now();
    let mut room_tasks = JoinSet::new();
    let mut ticks = interval(NEW_ROOM_INTERVAL);
    let mut rooms = 0;
    println!("| Minute | Rooms so far | Memory, MiB | File descriptors |\n|---|---|---|---|");
    for minute in 1..=minutes {
        while began.elapsed().as_secs() < 60 * minute {
            ticks.tick().await;
            room_tasks.spawn(play_room(server.address));
            rooms += 1;
            // Stop if any room has panicked or failed.
            while let Some(result) = room_tasks.try_join_next() {
                result??;
            }
        }
        let usage = server.usage()?;
        println!(
            "| {minute} | {rooms} | {:.1} | {} |",
            usage.memory_mib, usage.open_files
        );
    }
    Ok(())
}
