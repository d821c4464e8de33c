//! Checks that start-up and `ListHighScores` stay fast as the database grows.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use sweepers_api::{Client, View, pb};
use sweepers_game::{Options, Preset, RoomName};

use crate::in_process;
use crate::requests::open_cell;
use crate::scaling::Scaling;
use crate::stats::millis;

const ROOMS: u32 = 100;
const ROUNDS: u32 = 21;
/// How many high scores a page has by default.
const PAGE_SIZE: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// Finished stages in the smaller database.
    #[arg(long, default_value_t = 10_000)]
    stages: u32,
}

/// On each stage a new player opens a safe cell and restarts, which stores a replay and a score.
async fn play_stages(room: Client, stages: u32) -> Result<()> {
    for _ in 0..stages {
        let mut player = room.with_token(None);
        let mut view = View::default();
        view.apply(player.join("", false).await?, 0)?;
        let (safe_cells, _mines) = view.position().obvious(true)?;
        let cell = *safe_cells.first().context("nothing is safe")?;
        open_cell(&player, view.size().xy(cell)).await?;
        player.call(pb::RestartRequest::default()).await?;
        player.call(pb::LeaveRequest::default()).await?;
    }
    Ok(())
}

fn room_name(number: u32) -> Result<RoomName> {
    Ok(RoomName::new(&format!("room-{number}"))?)
}

/// Makes a database with this many finished stages, spread over [`ROOMS`] rooms.
async fn fill(path: &Path, stages: u32) -> Result<()> {
    let (server, client) = in_process::start(path).await?;
    let options = Options {
        no_guess: true,
        ..Options::default()
    }
    .on(Preset::BEGINNER);
    let rooms = (0..ROOMS).map(async |number| {
        let mut client = client.clone();
        let request = pb::CreateRoomRequest {
            room: room_name(number)?.to_string(),
            settings: Some(options.into()),
            ..Default::default()
        };
        client.create(request).await?;
        play_stages(client, stages / ROOMS).await
    });
    try_join_all(rooms).await?;
    server.stop().await;
    Ok(())
}

struct Timings {
    /// From starting the server until a room's first snapshot arrives.
    start_up_ms: f64,
    /// For the first page of a high score table.
    high_scores_ms: f64,
}

async fn measure(path: &Path) -> Result<Timings> {
    let began = Instant::now();
    let (server, client) = in_process::start(path).await?;
    client.in_room(room_name(0)?).look().await?;
    let start_up_ms = millis(began.elapsed());

    let request = pb::ListHighScoresRequest {
        table: "versus-beginner-no-guess".into(),
        ..Default::default()
    };
    let began = Instant::now();
    let scores = client.call(request).await?.scores;
    let high_scores_ms = millis(began.elapsed());
    ensure!(scores.len() == PAGE_SIZE, "the table is not full");
    server.stop().await;
    Ok(Timings {
        start_up_ms,
        high_scores_ms,
    })
}

fn file_size_mib(path: &Path) -> Result<u64> {
    Ok(path.metadata()?.len() / (1024 * 1024))
}

pub async fn run(&Args { stages }: &Args) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let small = folder.path().join("small.db");
    let large = folder.path().join("large.db");
    fill(&small, stages).await?;
    fill(&large, 10 * stages).await?;

    let runs = Scaling::measure(ROUNDS, &small, &large, async |path| measure(path).await).await?;
    runs.print_header(stages, "stages");
    runs.print_row("Start-up to a room's first snapshot, ms", |run| {
        run.start_up_ms
    });
    runs.print_row("ListHighScores, ms", |run| run.high_scores_ms);
    println!(
        "| File, MiB | {} | {} | |",
        file_size_mib(&small)?,
        file_size_mib(&large)?
    );
    Ok(())
}
