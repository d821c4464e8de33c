//! What 1,000 playing bots cost when the server runs them, beside the same bots as outside clients.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use sweepers_api::{Client, pb};
use sweepers_core::bots::Bots;
use sweepers_core::platform::compute::Compute;
use sweepers_game::{Level, Mode, Options, Preset, Skill};
use tokio::time::sleep;

use super::process::{ServerKind, ServerProcess, Usage};
use crate::requests::create_room;
use crate::stats::Summary;

const ROOMS: usize = 250;
const BOTS_PER_ROOM: usize = 4;
const ROUNDS: usize = 3;
const WARM_UP: Duration = Duration::from_secs(2);
/// It is short enough that a person who makes no call meanwhile does not count as away.
const DURATION: Duration = Duration::from_secs(10);
const SKILL: Skill = Skill::of(Level::Hard);

/// Which process runs the bots.
#[derive(Clone, Copy)]
enum Runner {
    Server,
    OutsideClient,
}

struct Round {
    moves_per_second: f64,
    /// The server's and the client's CPU time together, as a percentage of one core.
    cpu_percent: f64,
    server_cpu_percent: f64,
    server_memory_mib: f64,
}

impl Round {
    fn cpu_micros_per_move(&self) -> f64 {
        self.cpu_percent * 1e4 / self.moves_per_second
    }
}

pub async fn run() -> Result<()> {
    let mut inside = Vec::new();
    let mut outside = Vec::new();
    for _ in 0..ROUNDS {
        inside.push(measure(Runner::Server).await?);
        outside.push(measure(Runner::OutsideClient).await?);
    }
    println!("| | In the server | As outside clients | Ratio |\n|---|---|---|---|");
    let print_row = |name: &str, figure: fn(&Round) -> f64| {
        let inside = Summary::of(&inside, figure);
        let outside = Summary::of(&outside, figure);
        let ratio = inside.median / outside.median;
        println!("| {name} | {inside} | {outside} | {ratio:.2} |");
    };
    print_row("Moves a second", |round| round.moves_per_second);
    print_row("The server's CPU, % of a core", |round| {
        round.server_cpu_percent
    });
    print_row(
        "CPU a move with the clients', µs",
        Round::cpu_micros_per_move,
    );
    print_row("The server's memory, MiB", |round| round.server_memory_mib);
    Ok(())
}

async fn measure(runner: Runner) -> Result<Round> {
    let server = ServerProcess::start(&ServerKind::Sweepers(None))?;
    let mut people = Vec::new();
    let mut outside_bots = Bots::new(Compute::default());
    for _ in 0..ROOMS {
        let person = open_room(&server).await?;
        for _ in 0..BOTS_PER_ROOM {
            match runner {
                Runner::Server => _ = person.call(pb::AddBotRequest::from(SKILL)).await?,
                Runner::OutsideClient => _ = outside_bots.add(&person, SKILL).await?,
            }
        }
        people.push(person);
    }
    for person in &people {
        person.call(pb::StartRequest::default()).await?;
    }
    sleep(WARM_UP).await;

    let moves_before = count_moves(&people).await?;
    let server_before = server.usage()?;
    let client_before = Usage::of_generator()?;
    let began = Instant::now();
    sleep(DURATION).await;
    let moves = count_moves(&people).await? - moves_before;
    let seconds = began.elapsed().as_secs_f64();
    let server_after = server.usage()?;
    let server_cpu = server_after.cpu_seconds - server_before.cpu_seconds;
    let client_cpu = Usage::of_generator()?.cpu_seconds - client_before.cpu_seconds;
    ensure!(moves > 0, "the bots did not play");
    Ok(Round {
        moves_per_second: moves as f64 / seconds,
        cpu_percent: 100.0 * (server_cpu + client_cpu) / seconds,
        server_cpu_percent: 100.0 * server_cpu / seconds,
        server_memory_mib: server_after.memory_mib,
    })
}

/// Makes a room of endless versus on expert, and returns its host, who has a seat.
async fn open_room(server: &ServerProcess) -> Result<Client> {
    let options = Options {
        intermission_ms: Some(0),
        countdown_ms: Some(0),
        ..Options::suggested(Mode::Versus).with_stages(0)
    };
    let mut person = Client::new(&server.address.into(), None)?;
    create_room(&mut person, options.on(Preset::EXPERT)).await?;
    person.join("", false).await?;
    Ok(person)
}

/// The moves that have opened a cell so far. Each scores 1, and on a no-guess board a hard bot hits
/// no mine that would cost it points.
async fn count_moves(people: &[Client]) -> Result<u64> {
    let mut moves = 0;
    for person in people {
        let players = person.look().await?.players;
        moves += players.iter().map(|player| player.score).sum::<u64>();
    }
    Ok(moves)
}
