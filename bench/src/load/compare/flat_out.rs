//! Measures the most moves a second that a server accepts. The load is closed-loop: each player has
//! an open feed, and moves again as soon as they have their reply.

use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::future::try_join_all;

use crate::load::board::StripedBoard;
use crate::load::clients::sweepers::{self, Player};
use crate::load::process::{ServerKind, ServerProcess, Usage};

const ROOMS: u32 = 16;
const PLAYERS_PER_ROOM: u32 = 4;
const BOARD: StripedBoard = StripedBoard::LARGEST;

pub struct Throughput {
    pub moves_per_second: f64,
    /// The server's CPU time for one move.
    pub cpu_us_per_move: f64,
    /// The CPU use of this process, as a percentage of one core.
    pub generator_percent: f64,
}

pub async fn run(kind: &ServerKind, duration: Duration) -> Result<Throughput> {
    let server = ServerProcess::start(kind)?;
    let mut players = Vec::new();
    for _ in 0..ROOMS {
        let room = sweepers::create_striped_room(server.address, BOARD, PLAYERS_PER_ROOM).await?;
        for seat in 0..PLAYERS_PER_ROOM {
            let player = Player::connect(server.address, &room, true, BOARD).await?;
            players.push((player, seat));
        }
    }

    let server_before = server.usage()?;
    let generator_before = Usage::of_generator()?;
    let began = Instant::now();
    let tasks = players
        .into_iter()
        .map(|(player, seat)| tokio::spawn(play_until(began + duration, player, seat)));
    let mut moves = 0.0;
    for count in try_join_all(tasks).await? {
        moves += f64::from(count?);
    }
    let seconds = began.elapsed().as_secs_f64();
    let cpu_seconds = server.usage()?.cpu_seconds - server_before.cpu_seconds;
    let generator_seconds = Usage::of_generator()?.cpu_seconds - generator_before.cpu_seconds;
    Ok(Throughput {
        moves_per_second: moves / seconds,
        cpu_us_per_move: 1e6 * cpu_seconds / moves,
        generator_percent: 100.0 * generator_seconds / seconds,
    })
}

/// Opens this seat's share of the safe cells, one after another. Returns how many it opened.
async fn play_until(end: Instant, mut player: Player, seat: u32) -> Result<u32> {
    // The last safe cell is left alone, since opening it would end the stage.
    let last_safe_cell = BOARD.area() / 2 - 1;
    let mut moves = 0;
    for n in (seat..last_safe_cell).step_by(PLAYERS_PER_ROOM as usize) {
        if Instant::now() >= end {
            break;
        }
        player.open_and_wait(BOARD.nth_safe_cell(n)).await?;
        moves += 1;
    }
    Ok(moves)
}
