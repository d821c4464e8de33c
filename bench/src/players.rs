//! Checks that a profile and a page of the ladder stay fast as the number of players grows.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use sweepers_api::{Client, pb};

use crate::in_process;
use crate::scaling::Scaling;
use crate::stats::millis;

const ROUNDS: u32 = 201;
/// How many players a page of the ladder has by default.
const PAGE_SIZE: usize = 100;
/// How many past ratings [`fill`] gives to each player.
const RATINGS_PER_PLAYER: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    /// Players in the smaller database.
    #[arg(long, default_value_t = 100_000)]
    players: u32,
}

/// Makes a database with this many players, all of them on the ladder. Playing so many races would
/// take days, so the rows are written directly.
async fn fill(path: &Path, players: u32) -> Result<()> {
    in_process::create_database(path).await?;
    let sql = format!(
        "PRAGMA cache_size = -1000000;
         WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {players})
         INSERT INTO players (player, name, bot, rating, deviation, games, rated_at, ladder_until)
         SELECT lower(hex(randomblob(16))), 'player-' || n, 0, 1500000000 + random() % 600000000, 70000000, 3,
             unixepoch() * 1000, (unixepoch() + 86400) * 1000 FROM numbers;
         INSERT INTO ratings SELECT player, column1, rating FROM players, (VALUES (1), (2), (3))"
    );
    Ok(rusqlite::Connection::open(path)?.execute_batch(&sql)?)
}

struct Timings {
    ladder_ms: f64,
    profile_ms: f64,
}

/// Times a page from a random place in the ladder, and then the profile of a player on that page.
async fn measure(client: &Client) -> Result<Timings> {
    // This is a rating as the database stores it, and is within the range that `fill` wrote.
    let rating = rand::random_range(1_000_000_000..2_000_000_000);
    let request = pb::ListLadderRequest {
        page_size: 0,
        page_token: format!("0:{rating}:"),
    };
    let began = Instant::now();
    let players = client.call(request).await?.players;
    let ladder_ms = millis(began.elapsed());
    ensure!(players.len() == PAGE_SIZE, "the page is not full");

    let tag = players.last().context("the page is empty")?.tag.clone();
    let request = pb::GetProfileRequest {
        tag,
        ..Default::default()
    };
    let began = Instant::now();
    let profile = client.call(request).await?;
    let profile_ms = millis(began.elapsed());
    ensure!(
        profile.ratings.len() == RATINGS_PER_PLAYER,
        "ratings are missing"
    );
    Ok(Timings {
        ladder_ms,
        profile_ms,
    })
}

pub async fn run(&Args { players }: &Args) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let small_path = folder.path().join("small.db");
    let large_path = folder.path().join("large.db");
    fill(&small_path, players).await?;
    fill(&large_path, 10 * players).await?;
    let (_small_server, small) = in_process::start(&small_path).await?;
    let (_large_server, large) = in_process::start(&large_path).await?;

    let runs = Scaling::measure(ROUNDS, &small, &large, measure).await?;
    runs.print_header(players, "players");
    runs.print_row("A page of the ladder, ms", |run| run.ladder_ms);
    runs.print_row("A profile, ms", |run| run.profile_ms);
    Ok(())
}
