//! A review must come at once, and statistics must not slow down as games are played.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use sweepers_api::{Client, View, pb};
use sweepers_core::coach::GameReview;
use sweepers_core::replay::Replay;
use sweepers_core::room::modes;
use sweepers_game::{Options, Phase, Preset};

use crate::history::start;
use crate::platform::nobody;
use crate::stats::Spread;

const REVIEWS: u64 = 31;
const GAMES: u32 = 10_000;
const ROUNDS: u32 = 201;

/// Plays a solo expert game to its end, guessing where it must, and returns its replay.
async fn play(client: &Client, no_guess: bool) -> Result<(Replay, bool)> {
    let (mut client, mut view) = (client.clone(), View::default());
    let settings = Some(
        Options {
            no_guess,
            lives: 1,
            ..modes::solo()
        }
        .on(Preset::EXPERT)
        .into(),
    );
    client
        .create(pb::CreateRoomRequest {
            settings,
            ..Default::default()
        })
        .await?;
    view.apply(client.join("", false).await?, 0)?;
    while !view.phase().is_over() {
        let odds = view.position().odds()?;
        let (x, y) = view.size().xy(odds
            .iter()
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .context("nothing is hidden")?
            .0);
        client
            .call(pb::OpenCellRequest {
                x,
                y,
                ..Default::default()
            })
            .await?;
        view.apply(client.look().await?, 0)?;
    }
    let room = view.room().to_owned();
    let listed = client
        .call(pb::ListReplaysRequest {
            room,
            ..Default::default()
        })
        .await?
        .replays;
    let id = &listed.first().context("there is no replay")?.id;
    Ok((
        Replay::fetch(&*nobody().platform, &client, id, None).await?,
        view.phase() == Phase::Cleared,
    ))
}

/// Milliseconds for a review, and for folding the same replay without one.
fn time_review(replay: &Replay) -> Result<[f64; 2]> {
    let began = Instant::now();
    GameReview::of(replay, &Default::default())?;
    let reviewed = began.elapsed();
    std::hint::black_box(replay.view_after(usize::MAX));
    Ok([reviewed, began.elapsed() - reviewed].map(|time| time.as_secs_f64() * 1e3))
}

async fn reviews(path: &Path) -> Result<()> {
    let ((server, client), mut times) = (start(path).await?, Vec::new());
    while (times.len() as u64) < REVIEWS {
        if let (replay, true) = play(&client, false).await? {
            times.push(time_review(&replay)?);
        }
    }
    let [review, fold] = [0, 1].map(|at| times.iter().map(|both| both[at]).collect::<Spread>());
    println!("| | Review | Only reading the replay | Ratio |\n|---|---|---|---|");
    println!(
        "| An expert win, ms | {review} | {fold} | {:.0} |\n",
        review.median / fold.median
    );
    server.stop().await;
    Ok(())
}

/// One game is played, and its row is copied. Returns the player's token.
async fn fill(path: &Path, games: u32) -> Result<String> {
    let (server, client) = start(path).await?;
    let token = "ab".repeat(32);
    let player = client.with_token(Some(token.clone()));
    play(&player, true).await?;
    player.call(pb::GetStatisticsRequest::default()).await?;
    server.stop().await;
    rusqlite::Connection::open(path)?.execute_batch(&format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < {games})
         INSERT INTO games SELECT player, kind, n, n % 2, iif(n % 2, abs(random()) % 100000, NULL), game
         FROM numbers, (SELECT * FROM games)"
    ))?;
    Ok(token)
}

/// Milliseconds for the two calls that the screen makes.
async fn open_statistics(player: &Client) -> Result<f64> {
    let began = Instant::now();
    let tallies = player
        .call(pb::GetStatisticsRequest::default())
        .await?
        .tallies;
    let board = tallies.first().context("nothing was counted")?.board;
    ensure!(
        player
            .call(pb::GetStatisticsRequest { board })
            .await?
            .recent_wins
            .len()
            == 100,
        "games are missing"
    );
    Ok(began.elapsed().as_secs_f64() * 1e3)
}

pub async fn run() -> Result<()> {
    let folder = tempfile::tempdir()?;
    reviews(Path::new(":memory:")).await?;
    let open = async |games: u32| {
        let path = folder.path().join(format!("{games}.db"));
        let (token, (server, client)) = (fill(&path, games).await?, start(&path).await?);
        anyhow::Ok((server, client.with_token(Some(token))))
    };
    let (small, large, mut rounds) = (open(GAMES).await?, open(10 * GAMES).await?, Vec::new());
    for _ in 0..ROUNDS {
        rounds.push([
            open_statistics(&small.1).await?,
            open_statistics(&large.1).await?,
        ]);
    }
    let [less, more] =
        [0, 1].map(|size| rounds.iter().map(|round| round[size]).collect::<Spread>());
    println!(
        "| | {GAMES} games | {} games | Ratio |\n|---|---|---|---|",
        10 * GAMES
    );
    println!(
        "| Opening the statistics, ms | {less} | {more} | {:.2} |",
        more.median / less.median
    );
    Ok(())
}
