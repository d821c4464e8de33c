//! Start-up and `ListHighScores` must not slow down as the database grows.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use sweepers_api::{Client, View, pb};
use sweepers_game::{Options, Preset, RoomName};
use sweepers_server::{Config, Server};

use crate::stats::Spread;

const ROOMS: u32 = 100;
const ROUNDS: u32 = 21;

#[derive(clap::Args)]
pub struct Args {
    /// Finished stages in the smaller database.
    #[arg(long, default_value_t = 10_000)]
    stages: u32,
}

pub async fn start(path: &Path) -> Result<(Server, Client)> {
    let mut config = Config::new("127.0.0.1:0".parse()?, path.to_string_lossy());
    config.limits.rate_limit = false;
    let server = Server::start(config).await?;
    let client = Client::new(&server.address().into(), None)?;
    Ok((server, client))
}

/// On each stage a new player opens a cell and restarts, which stores a replay and a score.
async fn play_stages(room: Client, stages: u32) -> Result<()> {
    for _ in 0..stages {
        let (mut player, mut view) = (room.with_token(None), View::default());
        view.apply(player.join("", false).await?, 0)?;
        let (x, y) = view.size().xy(*view
            .position()
            .obvious(true)?
            .0
            .first()
            .context("nothing is safe")?);
        player
            .call(pb::OpenCellRequest {
                x,
                y,
                ..Default::default()
            })
            .await?;
        player.call(pb::RestartRequest::default()).await?;
        player.call(pb::LeaveRequest::default()).await?;
    }
    Ok(())
}

fn room(number: u32) -> Result<RoomName> {
    Ok(RoomName::new(&format!("room-{number}"))?)
}

async fn fill(path: &Path, stages: u32) -> Result<()> {
    let (server, client) = start(path).await?;
    let settings = Some(
        Options {
            no_guess: true,
            ..Options::default()
        }
        .on(Preset::BEGINNER)
        .into(),
    );
    let rooms = (0..ROOMS).map(async |number| {
        let mut client = client.clone();
        client
            .create(pb::CreateRoomRequest {
                room: room(number)?.to_string(),
                settings,
                ..Default::default()
            })
            .await?;
        play_stages(client, stages / ROOMS).await
    });
    try_join_all(rooms).await?;
    server.stop().await;
    Ok(())
}

/// Milliseconds from nothing to a room's first snapshot, and for the first 100 high scores.
async fn measure(path: &Path) -> Result<[f64; 2]> {
    let began = Instant::now();
    let (server, client) = start(path).await?;
    client.in_room(room(0)?).look().await?;
    let started = began.elapsed();
    let request = pb::ListHighScoresRequest {
        table: "versus-beginner-no-guess".into(),
        ..Default::default()
    };
    ensure!(
        client.call(request).await?.scores.len() == 100,
        "the table is not full"
    );
    let listed = began.elapsed() - started;
    server.stop().await;
    Ok([started, listed].map(|time| time.as_secs_f64() * 1e3))
}

pub async fn run(&Args { stages }: &Args) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (small, large) = (
        folder.path().join("small.db"),
        folder.path().join("large.db"),
    );
    fill(&small, stages).await?;
    fill(&large, 10 * stages).await?;
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        rounds.push([measure(&small).await?, measure(&large).await?]);
    }
    println!(
        "| | {stages} stages | {} stages | Ratio |\n|---|---|---|---|",
        10 * stages
    );
    for (row, name) in [
        "Start-up to a room's first snapshot, ms",
        "ListHighScores, ms",
    ]
    .into_iter()
    .enumerate()
    {
        let [less, more] = [0, 1].map(|size| {
            rounds
                .iter()
                .map(|round| round[size][row])
                .collect::<Spread>()
        });
        println!(
            "| {name} | {less} | {more} | {:.2} |",
            more.median / less.median
        );
    }
    println!(
        "| File, MiB | {} | {} | |",
        small.metadata()?.len() >> 20,
        large.metadata()?.len() >> 20
    );
    Ok(())
}
