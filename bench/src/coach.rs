//! Times the review of an expert game, and checks that a player's statistics stay fast as they play
//! more games.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use sweepers_api::{Client, View, pb};
use sweepers_core::coach::GameReview;
use sweepers_core::replay::Replay;
use sweepers_game::{Options, Phase, Preset};

use crate::in_process;
use crate::platform::nobody;
use crate::requests::{create_room, latest_replay_id, open_cell};
use crate::scaling::Scaling;
use crate::stats::{Summary, millis};

/// How many won games are reviewed.
const REVIEWS: usize = 31;
/// How many games the player has in the smaller database.
const GAMES: u32 = 10_000;
/// How often the statistics are opened at each size.
const ROUNDS: u32 = 201;
/// How many recent wins the statistics of one board list.
const RECENT_WINS: usize = 100;

struct FinishedGame {
    replay: Replay,
    is_won: bool,
}

/// Plays a solo expert game to its end, always opening the cell that is least likely to be a mine.
async fn play_expert(client: &Client, no_guess: bool) -> Result<FinishedGame> {
    let mut client = client.clone();
    let options = Options {
        no_guess,
        lives: 1,
        ..Options::solo()
    }
    .on(Preset::EXPERT);
    create_room(&mut client, options).await?;
    let mut view = View::default();
    view.apply(client.join("", false).await?, 0)?;
    while !view.phase().is_over() {
        let odds = view.position().odds()?;
        let (safest, _) = odds
            .iter()
            .min_by(|(_, a), (_, b)| a.total_cmp(b))
            .context("nothing is hidden")?;
        open_cell(&client, view.size().xy(safest)).await?;
        view.apply(client.look().await?, 0)?;
    }
    let id = latest_replay_id(&client).await?;
    let replay = Replay::fetch(&*nobody().platform, &client, &id, None).await?;
    Ok(FinishedGame {
        replay,
        is_won: view.phase() == Phase::Cleared,
    })
}

struct ReviewTimings {
    review_ms: f64,
    /// The baseline: stepping through the same replay without reviewing it.
    read_ms: f64,
}

fn time_review(replay: &Replay) -> Result<ReviewTimings> {
    let began = Instant::now();
    GameReview::of(replay, &Default::default())?;
    let review_ms = millis(began.elapsed());

    let began = Instant::now();
    std::hint::black_box(replay.view_after(usize::MAX));
    let read_ms = millis(began.elapsed());
    Ok(ReviewTimings { review_ms, read_ms })
}

async fn bench_reviews() -> Result<()> {
    let (server, client) = in_process::start(Path::new(":memory:")).await?;
    let mut runs = Vec::new();
    while runs.len() < REVIEWS {
        let game = play_expert(&client, false).await?;
        if game.is_won {
            runs.push(time_review(&game.replay)?);
        }
    }
    let review = Summary::of(&runs, |run| run.review_ms);
    let read = Summary::of(&runs, |run| run.read_ms);
    let ratio = review.median / read.median;
    println!("| | Review | Only reading the replay | Ratio |\n|---|---|---|---|");
    println!("| An expert win, ms | {review} | {read} | {ratio:.0} |\n");
    server.stop().await;
    Ok(())
}

/// Makes a database in which one player has this many games, and returns their token. Only one game
/// is really played, and the others are copies of its row.
async fn fill(path: &Path, games: u32) -> Result<String> {
    let (server, client) = in_process::start(path).await?;
    let token = "ab".repeat(32);
    let player = client.with_token(Some(token.clone()));
    play_expert(&player, true).await?;
    player.call(pb::GetStatisticsRequest::default()).await?;
    server.stop().await;
    rusqlite::Connection::open(path)?.execute_batch(&format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < {games})
         INSERT INTO games (player, kind, number, ranked_win, time, speed, game)
         SELECT player, kind, n, n % 2, iif(n % 2, abs(random()) % 100000, NULL), iif(n % 2, n, NULL), game
         FROM numbers, (SELECT * FROM games)"
    ))?;
    Ok(token)
}

/// Returns the milliseconds taken by the two calls that the statistics screen makes.
async fn time_statistics(player: &Client) -> Result<f64> {
    let began = Instant::now();
    let overall = player.call(pb::GetStatisticsRequest::default()).await?;
    let board = overall
        .tallies
        .first()
        .context("nothing was counted")?
        .board;
    let of_board = player.call(pb::GetStatisticsRequest { board }).await?;
    ensure!(
        of_board.recent_wins.len() == RECENT_WINS,
        "games are missing"
    );
    Ok(millis(began.elapsed()))
}

async fn bench_statistics() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let start_with = async |games: u32| {
        let path = folder.path().join(format!("{games}.db"));
        let token = fill(&path, games).await?;
        let (server, client) = in_process::start(&path).await?;
        anyhow::Ok((server, client.with_token(Some(token))))
    };
    let (_small_server, small) = start_with(GAMES).await?;
    let (_large_server, large) = start_with(10 * GAMES).await?;

    let runs = Scaling::measure(ROUNDS, &small, &large, time_statistics).await?;
    runs.print_header(GAMES, "games");
    runs.print_row("Opening the statistics, ms", |&ms| ms);
    Ok(())
}

pub async fn run() -> Result<()> {
    bench_reviews().await?;
    bench_statistics().await
}
