//! A profile and a page of the ladder must not slow down as players come.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use sweepers_api::{Client, pb};

use crate::history::start;
use crate::stats::Spread;

const ROUNDS: u32 = 201;

#[derive(clap::Args)]
pub struct Args {
    /// Players in the smaller database.
    #[arg(long, default_value_t = 100_000)]
    players: u32,
}

/// Playing so many races would take days, so the rows are written directly. Everybody is on the ladder.
async fn fill(path: &Path, players: u32) -> Result<()> {
    start(path).await?.0.stop().await;
    Ok(rusqlite::Connection::open(path)?.execute_batch(&format!(
        "PRAGMA cache_size = -1000000;
         WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {players})
         INSERT INTO players (player, name, bot, rating, deviation, games, rated_at, ladder_until)
         SELECT lower(hex(randomblob(16))), 'player-' || n, 0, 1500000000 + random() % 600000000, 70000000, 3,
             unixepoch() * 1000, (unixepoch() + 86400) * 1000 FROM numbers;
         INSERT INTO ratings SELECT player, column1, rating FROM players, (VALUES (1), (2), (3))"
    ))?)
}

/// Milliseconds for a page of the ladder from anywhere in it, and for the profile of somebody on that page.
async fn measure(client: &Client) -> Result<[f64; 2]> {
    let page_token = format!("0:{}:", rand::random_range(1_000_000_000..2_000_000_000));
    let began = Instant::now();
    let players = client
        .call(pb::ListLadderRequest {
            page_size: 0,
            page_token,
        })
        .await?
        .players;
    let listed = began.elapsed();
    ensure!(players.len() == 100, "the page is not full");
    let tag = players.last().context("the page is empty")?.tag.clone();
    ensure!(
        client
            .call(pb::GetProfileRequest {
                tag,
                ..Default::default()
            })
            .await?
            .ratings
            .len()
            == 3,
        "ratings are missing"
    );
    Ok([listed, began.elapsed() - listed].map(|time| time.as_secs_f64() * 1e3))
}

pub async fn run(&Args { players }: &Args) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (small, large) = (
        folder.path().join("small.db"),
        folder.path().join("large.db"),
    );
    fill(&small, players).await?;
    fill(&large, 10 * players).await?;
    let (small, large, mut rounds) = (start(&small).await?, start(&large).await?, Vec::new());
    for _ in 0..ROUNDS {
        rounds.push([measure(&small.1).await?, measure(&large.1).await?]);
    }
    println!(
        "| | {players} players | {} players | Ratio |\n|---|---|---|---|",
        10 * players
    );
    for (row, name) in ["A page of the ladder, ms", "A profile, ms"]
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
    Ok(())
}
